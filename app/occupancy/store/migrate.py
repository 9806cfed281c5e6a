"""Bring a database up to this release's schema. Safe to run from several processes at once."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from occupancy.errors import ConflictError, UnavailableError
from occupancy.store.database import Database
from occupancy.store.locks import held, named_lock
from occupancy.store.outages import outages_reported

if TYPE_CHECKING:
    from alembic.config import Config

_IN_WHEEL = Path(__file__).parent / "migrations"
_SCRIPTS = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[3] / "alembic"

log = logging.getLogger(__name__)


def migrate(database: Database) -> None:
    """Where there is nothing to do, this neither writes nor loads Alembic, so a full disk does not stop a start."""
    if _is_current(database):
        return
    with outages_reported(), held(named_lock(database.engine, "migrate")):
        if _is_current(database):
            return
        if database.sqlite_path:
            with database.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
        with database.write() as connection:
            is_upgrade = stored_revision(connection) is not None
            upgrade_tables(connection)
        if is_upgrade and database.sqlite_files:
            try:
                database.sqlite_files.rebuild()  # 0.1.0 left what was deleted in the file
            except UnavailableError as error:
                log.warning("What an earlier release deleted may still be in the database's file. %s", error)
    log.info("The database is now at schema %s", head_revision())


def upgrade_tables(connection: Connection) -> None:
    from alembic import command

    revision = stored_revision(connection)
    if revision is not None and revision not in _revisions():
        raise ConflictError(
            f"A newer release wrote this data: its schema is {revision}, and this release knows up to "
            f"{head_revision()}. Nothing was changed. Run the newer release."
        )
    command.upgrade(alembic_config(connection), "head")


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def head_revision() -> str:
    return max(_revisions())


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_SCRIPTS).replace("%", "%%"))
    return config


def _revisions() -> set[str]:
    """Each script's name starts with its revision."""
    return {script.name.partition("_")[0] for script in _SCRIPTS.glob("versions/[0-9]*.py")}


def _is_current(database: Database) -> bool:
    with database.read() as connection:
        if stored_revision(connection) != head_revision():
            return False
        # A copy made with SQLite's own tools may have lost the mode. A connection learns of it only by reading.
        return not database.sqlite_path or connection.scalar(text("PRAGMA journal_mode")) == "wal"
