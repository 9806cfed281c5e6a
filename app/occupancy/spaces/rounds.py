"""Rounds of questions. Each answer is saved at once, and all of a round's answers teach as one change."""

from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field
from sqlalchemy import Connection

from occupancy.errors import ConflictError, NotFoundError
from occupancy.readings import DAY, Labels, now
from occupancy.spaces import teaching
from occupancy.spaces.fields import Timestamp, View
from occupancy.spaces.jobs import JobView, queue_training
from occupancy.spaces.label_views import obstacles
from occupancy.spaces.service import Service
from occupancy.spaces.withdrawal import withdraw_versions
from occupancy.store import labels, rounds
from occupancy.store.homes import top_of
from occupancy.store.label_removals import remove_labels
from occupancy.store.labels import Label
from occupancy.store.rounds import Round
from occupancy.store.spaces import Space, get_space

PATIENCE = DAY  # a round that gets no answer for this long finishes itself


class RoundAnswer(View):
    occupied: bool
    count: float | None


class RoundQuestion(View):
    number: int
    at: Timestamp
    answer: RoundAnswer | None
    skipped: bool
    why_not: str | None = Field(description="Why an answer would not teach, as things stand.")


class RoundView(View):
    id: int
    state: Literal["open", "finished"]
    created_at: Timestamp
    answered: int
    questions: list[RoundQuestion]


class FinishedRound(View):
    round: RoundView
    job: JobView | None


class UndoneRound(View):
    removal: int | None = Field(description="Deleting this removal of labels brings the answers back.")
    active_version: int | None
    job: JobView | None


def start_round(service: Service, name: str, limit: int) -> RoundView:
    """It asks nothing that another open round asks, so two people can each answer their own."""
    with service.reading(name) as (connection, space):
        taken = _open_questions(connection, space)
    wanted = teaching.questions(service, name, limit + len(taken))
    with service.changing(name) as (connection, space):
        taken = _open_questions(connection, space)
        if not (moments := [at for at in wanted if at not in taken][:limit]):
            raise ConflictError(f"There is nothing to ask about {name!r} until it has more readings.")
        last = next((known.number for known in rounds.list_rounds(connection, space.id)), 0)
        rounds.add_round(connection, space.id, new := Round(last + 1, now(), now() + PATIENCE, moments, []))
        return _view(connection, space, new)


def list_rounds(service: Service, name: str) -> list[RoundView]:
    """Newest first. One that is finished and has no answers is left out."""
    with service.reading(name) as (connection, space):
        views = _views(connection, space, rounds.list_rounds(connection, space.id))
    return [view for view in views if view.state == "open" or view.answered]


def get_round(service: Service, name: str, round_id: int) -> RoundView:
    with service.reading(name) as (connection, space):
        return _view(connection, space, _find(connection, space, round_id))


def answer_question(service: Service, name: str, round_id: int, number: int, answer: RoundAnswer | None) -> RoundView:
    """None skips it. The same answer again is harmless, and another never replaces the first."""
    with service.changing(name) as (connection, space):
        current, at, given = _open_question(connection, space, round_id, number)
        if given and RoundAnswer(occupied=given.occupied, count=given.people) != answer:
            raise ConflictError(f"Question {number} has already been answered differently. Undo that answer first.")
        if answer and not given:
            label = Labels.at(at, answer.occupied, answer.count)
            teaching.store_labels(connection, space, label, "round", round_id)
        return _touch(connection, space, current, at, skipped=answer is None)


def undo_answer(service: Service, name: str, round_id: int, number: int) -> RoundView:
    with service.changing(name) as (connection, space):
        current, at, given = _open_question(connection, space, round_id, number)
        labels.delete_labels(connection, [given] if given else [])
        return _touch(connection, space, current, at, skipped=False)


def finish_round(service: Service, name: str, round_id: int) -> FinishedRound:
    with service.changing(name) as (connection, space):
        current = _find(connection, space, round_id)
        view = _view(connection, space, _close(connection, space, current))
        job = queue_training(service, connection, space, "labels") if current.is_open and view.answered else None
    return FinishedRound(round=view, job=job and JobView.model_validate(job))


def undo_round(service: Service, name: str, round_id: int) -> UndoneRound:
    """Its labels go, and so does what was learnt from them."""
    with service.changing(name) as (connection, space):
        current, removal, job = _find(connection, space, round_id), None, None
        _close(connection, space, current)
        if answers := labels.list_labels(connection, space.id, labels.in_rounds(round_id)):
            removal = remove_labels(connection, space.id, answers)
            if not current.is_open:
                job = withdraw_versions(service, connection, space, current.closes_at, "labels")
        active = top_of(connection, get_space(connection, name)).active_version
    return UndoneRound(removal=removal, active_version=active, job=job)


def _open_questions(connection: Connection, space: Space) -> set[int]:
    return {at for known in rounds.list_rounds(connection, space.id) if known.is_open for at in known.questions}


def _find(connection: Connection, space: Space, round_id: int) -> Round:
    for known in rounds.list_rounds(connection, space.id):
        if known.number == round_id:
            return known
    raise NotFoundError(f"The space {space.name!r} has no round {round_id}.")


def _open_question(connection: Connection, space: Space, round_id: int, number: int) -> tuple[Round, int, Label | None]:
    """Its round, its moment, and its answer so far."""
    current = _find(connection, space, round_id)
    if not 0 < number <= len(current.questions):
        raise NotFoundError(f"Round {round_id} has questions 1 to {len(current.questions)}.")
    if not current.is_open:
        raise ConflictError(f"Round {round_id} is finished. Start another to answer more questions.")
    at = current.questions[number - 1]
    given = labels.list_labels(connection, space.id, labels.in_rounds(round_id), labels.touching(at, at))
    return current, at, next(iter(given), None)


def _touch(connection: Connection, space: Space, current: Round, at: int, *, skipped: bool) -> RoundView:
    others = [moment for moment in current.skipped if moment != at]
    current = replace(current, closes_at=now() + PATIENCE, skipped=[*others, at] if skipped else others)
    rounds.save_round(connection, space.id, current)
    return _view(connection, space, current)


def _close(connection: Connection, space: Space, current: Round) -> Round:
    closed = replace(current, closes_at=min(current.closes_at, now()))
    rounds.save_round(connection, space.id, closed)
    return closed


def _view(connection: Connection, space: Space, current: Round) -> RoundView:
    return _views(connection, space, [current])[0]


def _views(connection: Connection, space: Space, listed: list[Round]) -> list[RoundView]:
    given = {
        (label.round, label.start_at): RoundAnswer(occupied=label.occupied, count=label.people)
        for label in labels.list_labels(connection, space.id, labels.in_rounds(*(known.number for known in listed)))
    }
    moments = [at for known in listed if known.is_open for at in known.questions]
    blank = np.zeros(len(moments))
    why_not = dict(zip(moments, obstacles(connection, space, Labels.of(moments, moments, blank, blank)), strict=True))
    return [
        RoundView(
            id=known.number,
            state="open" if known.is_open else "finished",
            created_at=known.created_at,
            answered=sum((known.number, at) in given for at in known.questions),
            questions=[
                RoundQuestion(
                    number=number,
                    at=at,
                    answer=given.get((known.number, at)),
                    skipped=at in known.skipped,
                    why_not=why_not.get(at),
                )
                for number, at in enumerate(known.questions, 1)
            ],
        )
        for known in listed
    ]
