"""Live readings, a row each, until they are folded into chunks. They are always newer than their sensor's chunks."""

from collections import defaultdict

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from occupancy.readings import Series
from occupancy.store.database import Database
from occupancy.store.tables import journal, spaces

_AS_SEEN = (spaces.c.id == bindparam("space"), spaces.c.revision == bindparam("seen"))
_ADVANCE = update(spaces).where(*_AS_SEEN).values(revision=bindparam("raised"))
_INSERT = insert(journal)
_SINCE = select(journal.c.sensor_id, journal.c.at, journal.c.value).where(
    journal.c.space_id == bindparam("space"), journal.c.revision > bindparam("seen"), journal.c.at <= bindparam("until")
)


def append_journal(
    database: Database, space_id: int, seen: int, revision: int, entries: list[tuple[int, Series]]
) -> bool:
    """Raise the space's revision and store the entries, durably. False, with nothing done, unless it was at `seen`."""
    rows = [
        {"space_id": space_id, "revision": revision, "sensor_id": sensor_id, "at": at, "value": value}
        for sensor_id, series in entries
        for at, value in zip(series.times.tolist(), series.values.tolist(), strict=True)
    ]
    with database.write() as connection:
        if connection.execute(_ADVANCE, {"space": space_id, "seen": seen, "raised": revision}).rowcount != 1:
            return False
        if rows:
            connection.execute(_INSERT, rows)
    return True


def read_journal(
    connection: Connection, space_id: int, after_revision: int = 0, until: int = 2**63 - 1
) -> dict[int, Series]:
    """By sensor id. SQLite gives NaN back as NULL, and numpy turns that into NaN again."""
    rows = defaultdict(list)
    for sensor_id, at, value in connection.execute(_SINCE, {"space": space_id, "seen": after_revision, "until": until}):
        rows[sensor_id].append((at, value))
    return {id_: Series.of([at for at, _ in pairs], [value for _, value in pairs]) for id_, pairs in rows.items()}


def count_journal(connection: Connection, space_id: int) -> int:
    return connection.scalar(select(func.count()).where(journal.c.space_id == space_id)) or 0


def clear_journal(connection: Connection, space_id: int) -> None:
    connection.execute(delete(journal).where(journal.c.space_id == space_id))
