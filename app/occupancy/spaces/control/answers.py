"""Read the record of what was really answered, and correct it."""

from itertools import pairwise

from pydantic import Field
from sqlalchemy import Connection

from occupancy.errors import NotFoundError
from occupancy.readings import Labels, iso_time
from occupancy.spaces.fields import Timestamp, View
from occupancy.spaces.service import Service
from occupancy.store import answers, labels
from occupancy.store.answers import Answer, Witness
from occupancy.store.spaces import Space


class AnswerView(View):
    at: Timestamp
    until: Timestamp | None = Field(description="When the next answer came. Null for the latest.")
    occupied: bool | None
    summary: str | None = Field(description="The reason that was given at the time.")
    model_version: int | None
    false_off: Witness | None = Field(description="What told that somebody was still there: motion, or a person.")


def list_answers(
    service: Service, name: str, start: int, end: int, occupied: bool | None, limit: int
) -> list[AnswerView]:
    """Newest first, down to the one that held at `start`."""
    with service.reading(name) as (connection, space):
        views = _views(answers.list_answers(connection, space.id))
    within = (view for view in views if view.at <= end and (view.until is None or view.until > start))
    return [view for view in within if occupied in (None, view.occupied)][:limit]


def confirm_false_off(service: Service, name: str, at: int | None = None) -> AnswerView:
    """ "I was still there", said of the off at that time, or by default of the latest."""
    with service.changing(name) as (connection, space):
        off = _find_off(connection, space, at)
        answers.mark_false_off(connection, space.id, off.at, "person")
        labels.add_labels(connection, space.id, Labels.at(off.at, True), "still_there")
    return off.model_copy(update={"false_off": "person"})


def retract_false_off(service: Service, name: str, at: int) -> None:
    with service.changing(name) as (connection, space):
        answers.mark_false_off(connection, space.id, _find_off(connection, space, at).at, None)
        its_label = labels.from_source("still_there") & labels.touching(at, at)
        labels.delete_labels(connection, labels.list_labels(connection, space.id, its_label))


def _find_off(connection: Connection, space: Space, at: int | None) -> AnswerView:
    for view in _views(answers.list_answers(connection, space.id)):
        if view.occupied is False and at in (None, view.at):
            return view
    when = "" if at is None else f" at {iso_time(at)}"
    raise NotFoundError(f"There is no record that {space.name!r} went off{when}.")


def _views(newest_first: list[Answer]) -> list[AnswerView]:
    return [
        AnswerView(
            at=answer.at,
            until=later.at if later else None,
            occupied=answer.occupied,
            summary=answer.summary,
            model_version=answer.model_version,
            false_off=answer.false_off,
        )
        for later, answer in pairwise([None, *newest_first])
        if answer
    ]
