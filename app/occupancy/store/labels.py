"""What people said was true, and the periods that they excluded from training."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select

from occupancy.readings import Labels, now
from occupancy.store.tables import exclusions, labels, rounds

LabelRow = tuple[int, int, bool, float | None, int]  # start, end, occupied, people, when it was stated
Source = Literal["stated", "round", "override", "still_there", "upload"]

_PLACE = func.coalesce(labels.c.origin, labels.c.id)
_ROUND_CLOSES = (
    select(rounds.c.closes_at)
    .where(rounds.c.space_id == labels.c.space_id, rounds.c.number == labels.c.round)
    .scalar_subquery()
)
_TEACHES_FROM = func.coalesce(_ROUND_CLOSES, labels.c.created_at)


@dataclass(frozen=True, slots=True)
class Label:
    """teaches_from: when it was stated, or when its round of questions closes."""

    id: int
    space_id: int
    start_at: int
    end_at: int
    occupied: bool
    people: float | None
    created_at: int
    source: Source
    round: int | None
    origin: int | None
    teaches_from: int

    @property
    def place(self) -> int:
        """In the order of statements."""
        return self.origin or self.id


@dataclass(frozen=True, slots=True)
class Exclusion:
    id: int
    space_id: int
    start_at: int
    end_at: int
    note: str | None


def list_labels(connection: Connection, space_id: int, *only: ColumnElement[bool]) -> list[Label]:
    """Oldest statement first."""
    query = select(labels, _TEACHES_FROM).where(labels.c.space_id == space_id, *only)
    return [Label(*row) for row in connection.execute(query.order_by(_PLACE, labels.c.start_at))]


def ready() -> ColumnElement[bool]:
    """Those that a training may learn.

    The answers of a round wait until it closes, so that they are one change. An override's label waits for its moment.
    """
    return (func.coalesce(_ROUND_CLOSES, 0) <= now()) & ~(from_source("override") & (labels.c.end_at > now()))


def touching(start: int, end: int) -> ColumnElement[bool]:
    return (labels.c.start_at <= end) & (labels.c.end_at >= start)


def from_source(source: Source) -> ColumnElement[bool]:
    return labels.c.source == source


def in_rounds(*numbers: int) -> ColumnElement[bool]:
    return labels.c.round.in_(numbers)


def count_labels(connection: Connection, space_id: int) -> int:
    return connection.scalar(select(func.count()).where(labels.c.space_id == space_id)) or 0


def load_labels(connection: Connection, space_id: int, *only: ColumnElement[bool]) -> Labels:
    return as_columns(list_labels(connection, space_id, *only))


def as_columns(stored: Sequence[Label]) -> Labels:
    return Labels.of(*zip(*((x.start_at, x.end_at, x.occupied, x.people) for x in stored), strict=True))


def add_labels(
    connection: Connection, space_id: int, new: Labels, source: Source = "stated", round_number: int | None = None
) -> list[Label]:
    """A statement about the very same period replaces the earlier one, unless another round made that one.

    Returns the labels as stored.
    """
    said: dict[tuple[int, int], tuple[bool, float]] = {}
    columns = (new.starts, new.ends, new.occupied, new.counts)
    for start, end, yes, count in zip(*(column.tolist() for column in columns), strict=True):
        said.pop((start, end), None)  # so that it takes the later place too
        said[start, end] = yes, count
    if not said:
        return []
    nearby = labels.c.start_at.between(int(new.starts.min()), int(new.starts.max())) & (labels.c.round == round_number)
    replaced = [x for x in list_labels(connection, space_id, nearby) if (x.start_at, x.end_at) in said]
    delete_labels(connection, replaced)
    # Saying the same again keeps the date, which tells whether a version was trained on the label.
    dates, today = {(x.start_at, x.end_at, x.occupied): x.created_at for x in replaced}, now()
    rows = [
        (start, end, yes, None if math.isnan(count) else count, dates.get((start, end, yes), today))
        for (start, end), (yes, count) in said.items()
    ]
    insert_labels(connection, space_id, rows, source=source, round=round_number)
    return list_labels(connection, space_id, nearby)[-len(rows) :]


def insert_labels(connection: Connection, space_id: int, rows: Sequence[LabelRow], **shared: object) -> None:
    if rows:
        keys = ("space_id", "start_at", "end_at", "occupied", "people", "created_at")
        connection.execute(insert(labels), [dict(zip(keys, (space_id, *row), strict=True)) | shared for row in rows])


def delete_label(connection: Connection, space_id: int, label_id: int) -> bool:
    return connection.execute(delete(labels).where(labels.c.space_id == space_id, labels.c.id == label_id)).rowcount > 0


def delete_labels(connection: Connection, old: Sequence[Label]) -> None:
    if old:
        connection.execute(delete(labels).where(labels.c.id == bindparam("old")), [{"old": x.id} for x in old])


def list_exclusions(connection: Connection, space_id: int) -> list[Exclusion]:
    query = select(exclusions).where(exclusions.c.space_id == space_id).order_by(exclusions.c.start_at)
    return [Exclusion(*row) for row in connection.execute(query)]


def add_exclusion(connection: Connection, space_id: int, start: int, end: int, note: str | None) -> Exclusion:
    """The same period again gives the one that is stored."""
    same = (exclusions.c.space_id == space_id) & (exclusions.c.start_at == start) & (exclusions.c.end_at == end)
    if stored := connection.execute(select(exclusions).where(same)).first():
        return Exclusion(*stored)
    row = insert(exclusions).values(space_id=space_id, start_at=start, end_at=end, note=note).returning(exclusions)
    return Exclusion(**connection.execute(row).mappings().one())


def delete_exclusion(connection: Connection, space_id: int, exclusion_id: int) -> bool:
    one = delete(exclusions).where(exclusions.c.space_id == space_id, exclusions.c.id == exclusion_id)
    return connection.execute(one).rowcount > 0
