"""Tell a database that is down, full or damaged from a statement that is wrong."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError, InterfaceError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from occupancy.errors import UnavailableError

_READ_ONLY_TRANSACTION, _DISK_FULL = "25006", "53100"  # PostgreSQL's codes


@contextmanager
def outages_reported() -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        if remedy := _remedy(error):
            cause = str(error.orig).partition("\n")[0].rstrip(".")
            raise UnavailableError(f"The database failed: {cause}. {remedy}") from error
        raise
    except PoolTimeoutError as error:
        raise UnavailableError("The database has no free connection. Send the request again shortly.") from error


def _remedy(error: DBAPIError) -> str | None:
    """None if the fault lies with the statement, and not with the database."""
    sqlite_code = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
    state = getattr(error.orig, "sqlstate", None)
    if sqlite_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return "Stop the service, move the damaged file aside, and run `occupancy restore` on a backup."
    if sqlite_code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR) or state == _DISK_FULL:
        return "Its disk is full or failing. Free some room on it, or delete a space or a sensor, then try again."
    if isinstance(error, OperationalError | InterfaceError) or error.connection_invalidated:
        return "Try again when it is back."
    return "Try again when it takes writes." if state == _READ_ONLY_TRANSACTION else None
