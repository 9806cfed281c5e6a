"""Which workers are alive. Each holds a lock, which it loses when it dies and which lapses when it freezes."""

import fcntl
import os
import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from sqlalchemy import Connection, func, select, text

from occupancy.errors import UnavailableError
from occupancy.store.database import Database, outages_reported

_WORKER_LOCKS, _LEADER_LOCKS = 0x6F636301, 0x6F636302
_HOLDERS = text(
    "SELECT objid FROM pg_locks WHERE locktype = 'advisory' AND granted AND objsubid = 2 "
    f"AND classid = {_WORKER_LOCKS} AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
)
_REGROUP_SECONDS = 5


class Presence(Protocol):
    """One worker's standing. Of all the workers, one `leads`."""

    id: str
    leads: bool

    def renew(self) -> bool:
        """Call it every second. False while another worker has the database to itself."""

    def dead_among(self, ids: set[str]) -> set[str]: ...


def presence_in(database: Database, timeout_seconds: int) -> Presence:
    if database.sqlite_path:
        return _FileLock(_lock_file(database.sqlite_path), timeout_seconds)
    return _AdvisoryLock(database, timeout_seconds)


def count_workers(database: Database, timeout_seconds: int) -> int:
    if not database.sqlite_path:
        return len(_lock_holders(database))
    path = _lock_file(database.sqlite_path)
    try:
        with path.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return int(time.time() - path.stat().st_mtime < timeout_seconds)
    except FileNotFoundError:
        pass
    return 0


class _FileLock:
    """SQLite has one worker at a time. The file's time tells that it is not frozen."""

    def __init__(self, path: Path, timeout_seconds: int) -> None:
        self.id = _new_id()
        self.leads = False
        self._file = os.open(path, os.O_CREAT | os.O_WRONLY, 0o600)  # open for as long as the process lives
        self._interval = timeout_seconds / 3  # seldom, to spare an SD card
        self._due = 0.0

    def renew(self) -> bool:
        if not self.leads:
            with suppress(BlockingIOError):
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                self.leads = True
        if self.leads and time.monotonic() >= self._due:
            self._due = time.monotonic() + self._interval
            with suppress(OSError):  # some file systems refuse even this when full
                os.utime(self._file)
        return self.leads

    def dead_among(self, ids: set[str]) -> set[str]:
        return ids - {self.id}


class _AdvisoryLock:
    """PostgreSQL frees the lock when its session ends, and ends the session when it falls silent."""

    def __init__(self, database: Database, timeout_seconds: int) -> None:
        self.id = _new_id()
        self.leads = False
        self._database = database
        self._timeout_seconds = timeout_seconds
        self._session: Connection | None = None
        # A restart of the server frees every lock at once. The others get time to take theirs again.
        self._regroup_until = 0.0

    def renew(self) -> bool:
        try:
            with outages_reported():
                self._session = session = self._session or self._connect()
                if self.leads or time.monotonic() < self._regroup_until:
                    session.execute(select(1))
                else:
                    self.leads = bool(session.scalar(select(func.pg_try_advisory_lock(_LEADER_LOCKS, 0))))
        except UnavailableError:
            self.leads, self._regroup_until = False, float("inf")
            if self._session:
                _discard(self._session)
            self._session = None
            raise
        return True

    def dead_among(self, ids: set[str]) -> set[str]:
        holders = _lock_holders(self._database)
        if self.id not in holders or time.monotonic() < self._regroup_until:
            return set()
        return ids - holders

    def _connect(self) -> Connection:
        session = self._database.engine.connect()
        try:
            session.execution_options(isolation_level="AUTOCOMMIT")
            session.exec_driver_sql(f"SET idle_session_timeout = '{self._timeout_seconds}s'")
            # Shared, because the server may not yet have noticed that this worker's last session is gone.
            session.execute(select(func.pg_advisory_lock_shared(_WORKER_LOCKS, int(self.id))))
        except BaseException:
            _discard(session)
            raise
        self._regroup_until = min(self._regroup_until, time.monotonic() + _REGROUP_SECONDS)
        return session


def _discard(session: Connection) -> None:
    session.invalidate()
    session.close()


def _lock_holders(database: Database) -> set[str]:
    with database.read() as connection:
        return {str(id_) for id_ in connection.scalars(_HOLDERS)}


def _lock_file(database_file: Path) -> Path:
    return Path(f"{database_file}.worker.lock")


def _new_id() -> str:
    return str(secrets.randbits(31))
