"""What people said was true, and the periods that they excluded from training."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select

from occupancy.readings import Labels, now
from occupancy.store.tables import exclusions, labels

LabelRow = tuple[int, int, bool, float | None, int]  # start, end, occupied, people, when it was stated


@dataclass(frozen=True, slots=True)
class Label:
    id: int
    space_id: int
    start_at: int
    end_at: int
    occupied: bool
    people: float | None
    created_at: int


@dataclass(frozen=True, slots=True)
class Exclusion:
    id: int
    space_id: int
    start_at: int
    end_at: int
    note: str | None


def list_labels(connection: Connection, space_id: int, *only: ColumnElement[bool]) -> list[Label]:
    """Oldest statement first."""
    found = connection.execute(select(labels).where(labels.c.space_id == space_id, *only).order_by(labels.c.id))
    return [Label(*row) for row in found]


def count_labels(connection: Connection, space_id: int) -> int:
    return connection.scalar(select(func.count()).where(labels.c.space_id == space_id)) or 0


def load_labels(connection: Connection, space_id: int) -> Labels:
    stored = list_labels(connection, space_id)
    return Labels.of(*zip(*((x.start_at, x.end_at, x.occupied, x.people) for x in stored), strict=True))


def add_labels(connection: Connection, space_id: int, new: Labels) -> list[Label]:
    """A statement about the very same period replaces the earlier one. Returns the labels as stored."""
    said: dict[tuple[int, int], tuple[bool, float]] = {}
    columns = (new.starts, new.ends, new.occupied, new.counts)
    for start, end, yes, count in zip(*(column.tolist() for column in columns), strict=True):
        said.pop((start, end), None)  # so that it takes the later place too
        said[start, end] = yes, count
    if not said:
        return []
    nearby = labels.c.start_at.between(int(new.starts.min()), int(new.starts.max()))
    replaced = [x for x in list_labels(connection, space_id, nearby) if (x.start_at, x.end_at) in said]
    if replaced:
        connection.execute(delete(labels).where(labels.c.id == bindparam("old")), [{"old": x.id} for x in replaced])
    # Saying the same again keeps the date, which tells whether a version was trained on the label.
    dates, today = {(x.start_at, x.end_at, x.occupied): x.created_at for x in replaced}, now()
    rows = [
        (start, end, yes, None if math.isnan(count) else count, dates.get((start, end, yes), today))
        for (start, end), (yes, count) in said.items()
    ]
    insert_labels(connection, space_id, rows)
    return list_labels(connection, space_id, nearby)[-len(rows) :]


def insert_labels(connection: Connection, space_id: int, rows: Sequence[LabelRow]) -> None:
    if rows:
        keys = ("space_id", "start_at", "end_at", "occupied", "people", "created_at")
        connection.execute(insert(labels), [dict(zip(keys, (space_id, *row), strict=True)) for row in rows])


def delete_label(connection: Connection, space_id: int, label_id: int) -> bool:
    return connection.execute(delete(labels).where(labels.c.space_id == space_id, labels.c.id == label_id)).rowcount > 0


def list_exclusions(connection: Connection, space_id: int) -> list[Exclusion]:
    query = select(exclusions).where(exclusions.c.space_id == space_id).order_by(exclusions.c.start_at)
    return [Exclusion(*row) for row in connection.execute(query)]


def add_exclusion(connection: Connection, space_id: int, start: int, end: int, note: str | None) -> Exclusion:
    row = insert(exclusions).values(space_id=space_id, start_at=start, end_at=end, note=note).returning(exclusions)
    return Exclusion(**connection.execute(row).mappings().one())


def delete_exclusion(connection: Connection, space_id: int, exclusion_id: int) -> bool:
    one = delete(exclusions).where(exclusions.c.space_id == space_id, exclusions.c.id == exclusion_id)
    return connection.execute(one).rowcount > 0
