"""Whether the database can store what it is sent."""

import secrets
import shutil

from sqlalchemy import text

from occupancy.errors import UnavailableError
from occupancy.store.database import Database
from occupancy.store.metadata import clear_mark, set_mark

MIN_FREE_BYTES = 4 * 2**20
_TRIAL_BYTES = 2**18  # more than a model takes


def check_writable(database: Database) -> None:
    """Raises UnavailableError if not. It writes only after a write has failed, because probes come often."""
    free = free_bytes(database)
    if free is not None and free < MIN_FREE_BYTES:
        raise UnavailableError(f"The database's disk is full: {free // 1024} KiB are left. Free some room on it.")
    if database.sqlite_path:
        with database.read() as connection:
            connection.execute(text("SELECT count(*) FROM alembic_version"))
    elif _is_read_only(database):
        raise UnavailableError("The database is read-only. Is it a standby?")
    if database.write_has_failed:
        name = f"trial_{secrets.token_hex(8)}"
        with database.write() as connection:
            set_mark(connection, name, secrets.token_urlsafe(_TRIAL_BYTES))
            clear_mark(connection, name)
        database.write_has_failed = False


def free_bytes(database: Database) -> int | None:
    """None on PostgreSQL, whose disk cannot be seen from here."""
    return shutil.disk_usage(database.sqlite_path.parent).free if database.sqlite_path else None


def _is_read_only(database: Database) -> bool:
    try:
        with database.read() as connection:
            return bool(connection.scalar(text("SHOW transaction_read_only")) == "on")
    except UnavailableError as error:
        # Anyone may ask whether we are ready, and the driver's own words name the host and the user.
        raise UnavailableError("The database cannot be reached.") from error
