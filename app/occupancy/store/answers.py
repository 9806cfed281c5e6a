"""What a space really answered: a row for each change between occupied, empty and no answer."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from sqlalchemy import Connection, delete, insert, select, update

from occupancy.readings.times import EARLIEST, LATEST
from occupancy.store.tables import answers, overrides, spaces

MAX_ANSWERS = 5000

Witness = Literal["motion", "person"]


@dataclass(frozen=True, slots=True)
class Answer:
    """false_off: what told that somebody was still there, if anything did."""

    at: int
    occupied: bool | None
    summary: str | None
    model_version: int | None
    false_off: Witness | None = None


_COLUMNS = select(*(column for column in answers.c if column.name != "space_id"))


def list_answers(
    connection: Connection, space_id: int, start: int = EARLIEST, end: int = LATEST, limit: int | None = None
) -> list[Answer]:
    """Newest first."""
    query = _COLUMNS.where(answers.c.space_id == space_id, answers.c.at.between(start, end))
    return [Answer(*row) for row in connection.execute(query.order_by(answers.c.at.desc()).limit(limit))]


def last_answer(connection: Connection, space_id: int) -> Answer | None:
    return next(iter(list_answers(connection, space_id, limit=1)), None)


def went_off(connection: Connection, space_id: int, answer: Answer) -> bool:
    """Whether it turned an occupied space empty of its own accord, and not on a person's word."""
    before = list_answers(connection, space_id, end=answer.at - 1, limit=1)
    ordered = select(overrides.c.start_at).where(
        overrides.c.space_id == space_id, overrides.c.start_at <= answer.at, overrides.c.end_at > answer.at
    )
    return answer.occupied is False and bool(before and before[0].occupied) and connection.scalar(ordered) is None


def false_off_times(connection: Connection, space_id: int, start: int) -> list[int]:
    wanted = (answers.c.space_id == space_id) & (answers.c.at >= start) & answers.c.false_off.is_not(None)
    return list(connection.scalars(select(answers.c.at).where(wanted).order_by(answers.c.at)))


def lock_answers(connection: Connection, name: str) -> int | None:
    """Take a turn at the space's record, without making any process reload the space. Returns its id."""
    space_id: int | None = connection.scalar(
        select(spaces.c.id).where(spaces.c.name == name).with_for_update(key_share=True)
    )
    return space_id


def add_answers(connection: Connection, space_id: int, new: Sequence[Answer]) -> None:
    if not new:
        return
    connection.execute(insert(answers), [asdict(answer) | {"space_id": space_id} for answer in new])
    newest_first = select(answers.c.at).where(answers.c.space_id == space_id).order_by(answers.c.at.desc())
    if (newest_spare := connection.scalar(newest_first.offset(MAX_ANSWERS).limit(1))) is not None:
        delete_answers(connection, space_id, end=newest_spare)


def delete_answers(connection: Connection, space_id: int, start: int = EARLIEST, end: int = LATEST) -> None:
    connection.execute(delete(answers).where(answers.c.space_id == space_id, answers.c.at.between(start, end)))


def mark_false_off(connection: Connection, space_id: int, at: int, witness: Witness | None) -> None:
    one = (answers.c.space_id == space_id) & (answers.c.at == at)
    connection.execute(update(answers).where(one).values(false_off=witness))
