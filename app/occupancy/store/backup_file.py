"""A backup is a gzipped SQLite database, whichever database it came from.

So it carries its schema's version and a checksum, and the ordinary migrations bring an old one up to date.
"""

import gzip
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import Connection
from sqlalchemy.exc import DatabaseError

from occupancy.errors import InvalidInputError
from occupancy.store.database import scratch_engine
from occupancy.store.migrate import stored_revision, upgrade_tables


@contextmanager
def writing_backup(target: BinaryIO, scratch_dir: Path) -> Iterator[Connection]:
    """Empty tables to fill. They go to `target` when the block ends."""
    with _scratch_file(scratch_dir) as path:
        with _opened(path) as connection:
            upgrade_tables(connection)
            yield connection
        with path.open("rb") as plain, gzip.GzipFile("", "wb", compresslevel=1, fileobj=target) as packed:
            shutil.copyfileobj(plain, packed)


@contextmanager
def reading_backup(source: BinaryIO, scratch_dir: Path) -> Iterator[Connection]:
    """The backup's tables, checked whole, at this release's schema."""
    with _scratch_file(scratch_dir) as path:
        try:
            with gzip.GzipFile(fileobj=source, mode="rb") as packed, path.open("wb") as plain:
                shutil.copyfileobj(packed, plain)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise _not_a_backup(str(error)) from error
        if not _has_our_schema(path):
            raise _not_a_backup("it holds something else")
        with _opened(path) as connection:
            upgrade_tables(connection)
            yield connection


@contextmanager
def _scratch_file(folder: Path) -> Iterator[Path]:
    """The caller names the folder, because /tmp is often in memory and small."""
    with tempfile.TemporaryDirectory(prefix=".occupancy-scratch-", dir=folder) as scratch:
        yield Path(scratch) / "backup.db"


@contextmanager
def _opened(path: Path) -> Iterator[Connection]:
    with scratch_engine(path).begin() as connection:
        yield connection


def _has_our_schema(path: Path) -> bool:
    with suppress(DatabaseError), _opened(path) as connection:
        return stored_revision(connection) is not None
    return False


def _not_a_backup(cause: str) -> InvalidInputError:
    return InvalidInputError(
        f"The file is damaged, or `occupancy backup` did not write it ({cause}). Nothing was changed."
    )
