"""Locks among the processes that share a database. A lock ends with its holder, however that ends."""

import math
import os
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Protocol

import portalocker
from sqlalchemy import Connection, Engine, func, select, text
from sqlalchemy.exc import DBAPIError

from occupancy.errors import UnavailableError
from occupancy.store.outages import outages_reported

_NAMED_LOCKS = 0x6F636300
_HOLDERS = text(
    "SELECT objid FROM pg_locks WHERE locktype = 'advisory' AND granted AND objsubid = 2 "
    "AND classid = :family AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
)
# So that PostgreSQL frees a lock within half a minute when the holder's machine loses power.
_KEEPALIVES = {"tcp_keepalives_idle": "10", "tcp_keepalives_interval": "5", "tcp_keepalives_count": "3"}


class Lock(Protocol):
    def hold(self) -> bool:
        """Take the lock, or check that it is still ours. Does not wait for it. Raises while the database is down."""

    def release(self) -> None: ...


def named_lock(engine: Engine, name: str) -> Lock:
    if engine.dialect.name == "sqlite":
        return FileLock(Path(f"{engine.url.database}.{name}.lock"))
    return AdvisoryLock(engine, _NAMED_LOCKS, zlib.crc32(name.encode()) >> 1)


@contextmanager
def held(lock: Lock, patience_seconds: float = math.inf) -> Iterator[None]:
    """Wait for the lock."""
    started = time.monotonic()
    while not lock.hold():
        waited = time.monotonic() - started
        if waited > patience_seconds:
            raise UnavailableError(f"Another process has kept the database locked for {patience_seconds} s.")
        time.sleep(min(0.001 + waited / 10, 0.02))
    try:
        yield
    finally:
        lock.release()


class FileLock:
    """The file is made once and never written, so taking the lock works on a full disk and wears no SD card."""

    def __init__(self, path: Path, *, shared: bool = False) -> None:
        self._path = path
        self._flags = portalocker.LOCK_NB | (portalocker.LOCK_SH if shared else portalocker.LOCK_EX)
        self._file: IO[bytes] | None = None

    def hold(self) -> bool:
        if self._file is None:
            try:
                file = open(self._path, "ab", buffering=0, opener=partial(os.open, mode=0o600))  # noqa: SIM115
            except OSError as error:
                raise UnavailableError(f"The file {self._path} cannot be opened: {error.strerror}.") from error
            try:
                portalocker.lock(file, self._flags)
            except portalocker.AlreadyLocked:
                file.close()
                return False
            self._file = file
        return True

    def release(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()


class AdvisoryLock:
    """PostgreSQL's, on a session of its own. `settings` are for that session."""

    def __init__(self, engine: Engine, family: int, number: int, **settings: str) -> None:
        self._engine = engine
        self._take = select(func.pg_try_advisory_lock(family, number))
        self._configure = select(*(func.set_config(*pair, False) for pair in (_KEEPALIVES | settings).items()))
        self._session: Connection | None = None
        self._turn = threading.RLock()

    def hold(self) -> bool:
        with self._turn, outages_reported():
            if self._session:
                with suppress(DBAPIError):
                    self._session.execute(select(1))
                    return True
                self.release()
            session = self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
            try:
                if session.scalar(self._take):
                    self._session = session
                    session.execute(self._configure)
                return self._session is not None
            finally:
                if self._session is None:
                    session.close()

    def release(self) -> None:
        with self._turn:
            if self._session:
                self._session.invalidate()  # back in the pool, it would keep the lock
                self._session.close()
                self._session = None


def advisory_locks_held(connection: Connection, family: int) -> set[int]:
    """Their numbers."""
    return set(connection.scalars(_HOLDERS, {"family": family}))
