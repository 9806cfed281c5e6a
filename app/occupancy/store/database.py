"""Connections and transactions, alike on SQLite and PostgreSQL."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import orjson
from sqlalchemy import (
    URL,
    Connection,
    Delete,
    Engine,
    Executable,
    StaticPool,
    Update,
    create_engine,
    event,
    make_url,
)
from sqlalchemy.exc import ArgumentError

from occupancy.errors import InvalidInputError, NotFoundError, UnavailableError
from occupancy.settings import Settings
from occupancy.store.outages import outages_reported
from occupancy.store.sqlite_files import BUSY_SECONDS, SqliteFiles
from occupancy.store.tables import api_keys, links, sensors, sign_ins, spaces

# Deleting from these, like revoking a key, must work on a full disk and leave no trace. Signing in deletes, too.
_PRIVATE = (spaces, sensors, links, sign_ins)
# Without these, a server that vanishes from the network leaves a query waiting for a quarter of an hour or more.
_TCP_LIMITS = {
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "25000",
}


class Database:
    def __init__(self, settings: Settings, *, create: bool = True) -> None:
        self.url = _url_of(settings)
        self.sqlite_path = Path(self.url.database or "") if self.url.get_backend_name() == "sqlite" else None
        if self.sqlite_path and not create and not self.sqlite_path.exists():
            raise NotFoundError(f"There is no database at {self.sqlite_path}. Give the service's --data-dir.")
        self.engine = (
            _sqlite_engine(self.url, self.sqlite_path)
            if self.sqlite_path
            else _postgresql_engine(self.url, 2 * settings.worker_timeout_seconds)
        )
        # Set when a write fails, and cleared by the next `check_writable` that passes.
        self.write_has_failed = False
        self.sqlite_files = SqliteFiles(self.engine, self.sqlite_path) if self.sqlite_path else None
        event.listen(self.engine, "before_execute", self._notice_erasing)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A transaction that sees one snapshot."""
        with outages_reported(), self.engine.connect() as connection:
            if self.sqlite_path:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends, or undone if it raises."""
        with self._writing(), outages_reported(), self.engine.begin() as connection:
            if self.sqlite_path:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            erased = connection.info.pop("erased", ())
        if links in erased:
            self._rewrite_links()

    @contextmanager
    def glance(self) -> Iterator[Connection]:
        """For one query that is asked often, and so is spared the cost of a snapshot."""
        with outages_reported(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            with self.sqlite_files.write_turn() if self.sqlite_files else nullcontext():
                yield
        except UnavailableError:
            self.write_has_failed = True
            raise

    def _notice_erasing(self, connection: Connection, statement: object, *_: object) -> None:
        if not isinstance(statement, Delete | Update):
            return
        if statement.table in (_PRIVATE if isinstance(statement, Delete) else (api_keys,)):
            if self.sqlite_files:
                self.sqlite_files.begin_erasing()
            else:
                connection.info.setdefault("erased", set()).add(statement.table)

    def _rewrite_links(self) -> None:
        """PostgreSQL leaves a deleted row in its table's file. This table is small enough to write anew at once."""
        with suppress(UnavailableError), self.glance() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            connection.exec_driver_sql("VACUUM (FULL, SKIP_LOCKED) links")

    def close(self) -> None:
        if self.sqlite_files:
            self.sqlite_files.close()
        self.engine.dispose()


def row_batches(connection: Connection, query: Executable) -> Iterator[list[dict[str, Any]]]:
    """A few rows at a time, ready to insert elsewhere."""
    for batch in connection.execute(query.execution_options(yield_per=100)).mappings().partitions():
        yield [dict(row) for row in batch]


def scratch_engine(connection: sqlite3.Connection) -> Engine:
    """For a SQLite database that is of no use after a crash, and so needs no journal file and no wait for the disk."""
    engine = _engine(URL.create("sqlite"), creator=lambda: connection, poolclass=StaticPool)
    event.listen(
        engine, "connect", lambda *_: connection.executescript("PRAGMA journal_mode=MEMORY; PRAGMA synchronous=OFF")
    )
    return engine


def _url_of(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.data_dir.absolute() / "occupancy.db"))
    try:
        url = make_url(settings.database_url.get_secret_value())
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return URL.create("sqlite", database=str(Path(str(url.database)).absolute()))
    raise InvalidInputError(
        "OCCUPANCY_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/NAME or sqlite:///PATH."
    )


def _engine(url: URL, **options: Any) -> Engine:
    return create_engine(
        url,
        hide_parameters=True,  # errors are logged, and readings must not be
        json_serializer=lambda value: orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode(),
        json_deserializer=orjson.loads,
        **options,
    )


def _postgresql_engine(url: URL, idle_seconds: int) -> Engine:
    engine = _engine(url.set(query=_TCP_LIMITS | dict(url.query)), pool_pre_ping=True, pool_size=12, max_overflow=3)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # A process that freezes in a transaction would keep its space locked for good.
        connection.execute(f"SET idle_in_transaction_session_timeout = '{idle_seconds}s'")
        connection.commit()

    return engine


def _sqlite_engine(url: URL, path: Path) -> Engine:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():  # closing a file drops this process's SQLite locks on it
            path.touch(mode=0o600)  # it tells when a home is empty; SQLite gives its side files the same mode
    except OSError as error:
        raise UnavailableError(f"Cannot create {path}: {error.strerror}. Give another --data-dir.") from error
    engine = _engine(url, pool_size=8, max_overflow=64, connect_args={"timeout": BUSY_SECONDS})

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        # FULL, because with less a power cut loses readings that were acknowledged.
        for pragma in ("synchronous=FULL", "foreign_keys=ON", "secure_delete=ON", "journal_size_limit=8388608"):
            connection.execute(f"PRAGMA {pragma}")

    return engine
