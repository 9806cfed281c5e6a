"""Lets exactly one process hold the connections to hubs. The lock ends with its process, however that ends."""

import fcntl
import threading
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from sqlalchemy import Connection, func, select
from sqlalchemy.exc import DBAPIError

from occupancy.store.database import Database, outages_reported

_ADVISORY_LOCK = 0x6F63635F687562
# So that PostgreSQL frees the lock within half a minute when the holder's machine loses power.
_KEEPALIVES = {"tcp_keepalives_idle": "10", "tcp_keepalives_interval": "5", "tcp_keepalives_count": "3"}


class LinkLock:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._file: TextIO | None = None
        self._session: Connection | None = None
        self._turn = threading.Lock()

    def hold(self) -> bool:
        """Take the lock or check that it is still ours. Does not wait for it. Raises while the database is down."""
        with self._turn, outages_reported():
            return self._hold_file() if self._database.sqlite_path else self._hold_session()

    def release(self) -> None:
        with self._turn:
            if self._file:
                self._file.close()
                self._file = None
            self._end_session()

    def _hold_file(self) -> bool:
        if self._file is None:
            file = Path(f"{self._database.sqlite_path}.links.lock").open("w")  # noqa: SIM115 - open is held
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                file.close()
                return False
            self._file = file
        return True

    def _hold_session(self) -> bool:
        if self._session:
            with suppress(DBAPIError):
                self._session.execute(select(1))
                return True
            self._end_session()
        session = self._database.engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        try:
            if not session.scalar(select(func.pg_try_advisory_lock(_ADVISORY_LOCK))):
                return False
            self._session = session
            session.execute(select(*(func.set_config(name, value, False) for name, value in _KEEPALIVES.items())))
            return True
        finally:
            if self._session is None:
                session.close()

    def _end_session(self) -> None:
        if self._session:
            self._session.invalidate()  # back in the pool, it would keep the lock
            self._session.close()
            self._session = None
