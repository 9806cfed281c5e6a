"""A backup is a gzipped SQLite database, whichever database it came from.

So it carries its schema's version and a checksum, and the ordinary migrations bring an old one up to date.
"""

import gzip
import os
import shutil
import sqlite3
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DatabaseError

from occupancy.errors import InvalidInputError
from occupancy.store.database import scratch_engine
from occupancy.store.migrate import stored_revision, upgrade_tables


@contextmanager
def writing_backup(target: BinaryIO, scratch_dir: Path) -> Iterator[Connection]:
    """Empty tables to fill. They go to `target` when the block ends."""
    with _scratch(scratch_dir) as (plain, engine):
        with engine.begin() as connection:
            upgrade_tables(connection)
            yield connection
        with gzip.GzipFile("", "wb", compresslevel=1, fileobj=target) as packed:
            shutil.copyfileobj(plain, packed)


@contextmanager
def reading_backup(source: BinaryIO, scratch_dir: Path) -> Iterator[Connection]:
    """The backup's tables, checked whole, at this release's schema."""
    with _scratch(scratch_dir) as (plain, engine):
        try:
            with gzip.GzipFile(fileobj=source, mode="rb") as packed:
                shutil.copyfileobj(packed, plain)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise _not_a_backup(str(error)) from error
        plain.flush()
        if not _has_our_schema(engine):
            raise _not_a_backup("it holds something else")
        with engine.begin() as connection:
            upgrade_tables(connection)
            yield connection


@contextmanager
def _scratch(folder: Path) -> Iterator[tuple[BinaryIO, Engine]]:
    """An empty database, as a file and as an engine. It loses its name at once, so no crash leaves it behind.

    The caller names the folder, because /tmp is often in memory and small.
    """
    descriptor, name = tempfile.mkstemp(prefix="occupancy-", dir=folder)
    with os.fdopen(descriptor, "r+b") as file, closing(sqlite3.connect(name)) as connection:
        Path(name).unlink()
        yield file, scratch_engine(connection)


def _has_our_schema(engine: Engine) -> bool:
    with suppress(DatabaseError), engine.connect() as connection:
        return stored_revision(connection) is not None
    return False


def _not_a_backup(cause: str) -> InvalidInputError:
    return InvalidInputError(
        f"The file is damaged, or `occupancy backup` did not write it ({cause}). Nothing was changed."
    )
