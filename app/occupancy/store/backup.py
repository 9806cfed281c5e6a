"""Copy everything out of a database, and into one, while the service runs on it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import Connection, Table, delete, func, insert, select, text, update

from occupancy.errors import ConflictError
from occupancy.store.backup_file import reading_backup, writing_backup
from occupancy.store.database import Database, row_batches
from occupancy.store.jobs import AS_QUEUED, UNFINISHED
from occupancy.store.migrate import head_revision, migrate, stored_revision
from occupancy.store.outages import outages_reported
from occupancy.store.revocations import revoked_digests
from occupancy.store.statistics import survey_spaces
from occupancy.store.tables import api_keys, jobs, links, marks, metadata, sign_ins, spaces, versions
from occupancy.store.whole_file import whole_file

_TABLES = [table for table in metadata.sorted_tables if table not in (marks, sign_ins)]
_CONTENT = [spaces, *(table for table in _TABLES if table not in (spaces, api_keys))]


@dataclass(frozen=True, slots=True)
class Contents:
    spaces: int
    readings: int
    versions: int
    keys_left_out: tuple[str, ...]


def back_up(database: Database, target: BinaryIO, scratch_dir: Path) -> Contents:
    """From one snapshot. Writers do not wait for it."""
    with database.read() as connection:
        revision = stored_revision(connection)
        if revision is None:
            raise ConflictError("The service has never run on this database. Check --data-dir or the database's URL.")
        if revision != head_revision():
            raise ConflictError(
                f"The database has schema {revision}, and this release has {head_revision()}. "
                "Back it up with the release that wrote it."
            )
        return _write(connection, target, scratch_dir)


def restore(database: Database, source: BinaryIO, data_dir: Path, *, replace: bool) -> tuple[Contents, Path | None]:
    """All or nothing. Also returns the backup that it made of what it replaced, if there was anything."""
    with outages_reported(), reading_backup(source, data_dir) as backup:
        migrate(database)
        with database.write() as connection:
            if not database.sqlite_path:
                # Spaces first, as every change locks them. Readers go on.
                connection.execute(text("LOCK TABLE spaces IN EXCLUSIVE MODE"))
                connection.execute(text(f"LOCK TABLE {', '.join(table.name for table in _TABLES)} IN EXCLUSIVE MODE"))
            replaced = _set_aside(connection, data_dir, replace)
            linked = connection.execute(select(links.c.hub, links.c.url, links.c.secret)).all()
            for table in reversed(_CONTENT):
                connection.execute(delete(table))
            _fill(connection, backup)
            left_out = _restore_keys(connection, backup, revoked_digests(data_dir))
            for hub, url, secret in linked:  # a backup has no secrets, and these must go to no other address
                connection.execute(update(links).where(links.c.hub == hub, links.c.url == url).values(secret=secret))
        return _contents(backup, left_out), replaced


def _write(connection: Connection, target: BinaryIO, scratch_dir: Path) -> Contents:
    if connection.dialect.name == "postgresql":  # packing may take minutes, with no statement sent
        connection.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
    with writing_backup(target, scratch_dir) as backup:
        for table in _TABLES:
            _copy(table, connection, backup)
        return _contents(backup)


def _set_aside(connection: Connection, data_dir: Path, replace: bool) -> Path | None:
    if not any(_count(connection, table) for table in _CONTENT):
        return None
    if not replace:
        present = _contents(connection)
        raise ConflictError(
            f"The database is not empty (spaces: {present.spaces}, readings: {present.readings:,}). Nothing was "
            "changed. With --replace, what it holds is saved to a file and then replaced."
        )
    path = data_dir.absolute() / f"before-restore-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}.db.gz"
    with whole_file(path) as file:
        _write(connection, file, data_dir)
    return path


def _fill(connection: Connection, backup: Connection) -> None:
    # Each space gets an id that this database has never used. That makes running processes drop what they hold.
    space_ids = {}
    for row in backup.execute(select(spaces).order_by(spaces.c.id)).mappings():
        columns = {name: value for name, value in row.items() if name not in ("id", "parent")}
        space_ids[row["id"]] = connection.execute(insert(spaces).values(columns).returning(spaces.c.id)).scalar_one()
    for name, parent in backup.execute(select(spaces.c.name, spaces.c.parent).where(spaces.c.parent.is_not(None))):
        connection.execute(update(spaces).where(spaces.c.name == name).values(parent=parent))  # it exists by now
    for table in _CONTENT[1:]:
        _copy(table, backup, connection, space_ids)
        _advance_sequence(connection, table)
    connection.execute(update(jobs).where(jobs.c.status.in_(UNFINISHED)).values(**AS_QUEUED, attempts=0))


def _restore_keys(connection: Connection, backup: Connection, revoked: set[str]) -> tuple[str, ...]:
    """Returns the names of the admin keys that it left out."""
    # Taking the backup's keys would bring revoked ones back, and drop those that hubs now use.
    if _count(connection, api_keys):
        return ()
    left_out = []
    for key in backup.execute(select(api_keys)).mappings():
        if key["digest"] in revoked:
            continue
        # The list of revoked keys may have been lost with the database, and an admin's is too much to risk.
        if key["role"] == "admin" and key["revoked_at"] is None:
            left_out.append(key["name"])
        else:
            connection.execute(insert(api_keys).values(dict(key)))
    return tuple(left_out)


def _copy(table: Table, source: Connection, target: Connection, space_ids: dict[int, int] | None = None) -> None:
    references = [key.parent.name for key in table.foreign_keys if key.column is spaces.c.id]
    for rows in row_batches(source, select(table)):
        if table is links:  # a hub's token opens the whole home, and backups travel
            rows = [row | {"secret": None} for row in rows]
        if space_ids:
            rows = [row | {name: space_ids.get(row[name]) for name in references} for row in rows]
        target.execute(insert(table), rows)


def _advance_sequence(connection: Connection, table: Table) -> None:
    """Past the ids that were copied in. SQLite does this by itself."""
    column = table.autoincrement_column
    if connection.dialect.name == "postgresql" and column is not None:
        sequence = func.pg_get_serial_sequence(table.name, column.name)
        highest = select(func.max(column)).scalar_subquery()
        connection.execute(select(func.setval(sequence, func.greatest(highest, func.nextval(sequence)))))


def _contents(connection: Connection, keys_left_out: tuple[str, ...] = ()) -> Contents:
    found = survey_spaces(connection)
    return Contents(len(found), sum(space.readings for space in found), _count(connection, versions), keys_left_out)


def _count(connection: Connection, table: Table) -> int:
    return connection.scalar(select(func.count()).select_from(table)) or 0
