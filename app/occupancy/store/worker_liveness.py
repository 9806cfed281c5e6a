"""Which workers are alive. Each holds a lock, which it loses when it dies and which lapses when it freezes."""

import os
import secrets
import time
from contextlib import suppress
from pathlib import Path

from occupancy.store.database import Database
from occupancy.store.locks import AdvisoryLock, FileLock, advisory_locks_held

_WORKER_LOCKS = 0x6F636301


class Presence:
    """One worker's lock. SQLite has one such lock, so it takes one worker at a time."""

    def __init__(self, database: Database, timeout_seconds: int) -> None:
        self.id = secrets.randbits(31)
        self._database = database
        self._lock = (
            FileLock(_lock_file(database))
            if database.sqlite_path
            else AdvisoryLock(database.engine, _WORKER_LOCKS, self.id, idle_session_timeout=f"{timeout_seconds}s")
        )
        self._touch_seconds = timeout_seconds / 3  # seldom, to spare an SD card
        self._touch_due = 0.0

    def renew(self) -> bool:
        """Call it every second. False while another worker has the database to itself."""
        if not self._lock.hold():
            return False
        if self._database.sqlite_path and time.monotonic() >= self._touch_due:
            self._touch_due = time.monotonic() + self._touch_seconds
            with suppress(OSError):  # some file systems refuse even this when full
                os.utime(_lock_file(self._database))  # the file's time tells that the worker is not frozen
        return True

    def peers(self) -> set[int]:
        """The ids of the other workers that are alive."""
        return set() if self._database.sqlite_path else _workers_on_postgresql(self._database) - {self.id}

    def close(self) -> None:
        self._lock.release()


def count_workers(database: Database, timeout_seconds: int) -> int:
    if not database.sqlite_path:
        return len(_workers_on_postgresql(database))
    path = _lock_file(database)
    if not path.exists() or time.time() - path.stat().st_mtime > timeout_seconds:
        return 0
    probe = FileLock(path, shared=True)
    is_free = probe.hold()
    probe.release()
    return 0 if is_free else 1


def _workers_on_postgresql(database: Database) -> set[int]:
    with database.read() as connection:
        return advisory_locks_held(connection, _WORKER_LOCKS)


def _lock_file(database: Database) -> Path:
    return Path(f"{database.sqlite_path}.worker.lock")
