"""Replay stored readings through two versions, and through a plain motion timeout."""

import numpy as np
from pydantic import Field
from sqlalchemy import Connection

from occupancy.errors import ConflictError
from occupancy.readings import DAY, MINUTE, Labels, Times
from occupancy.readings.times import EARLIEST, LATEST
from occupancy.spaces.fields import Timestamp, View
from occupancy.spaces.inference.served import ServedModel
from occupancy.spaces.label_views import load_column_labels
from occupancy.spaces.review.detectors import MOTION, USUAL_TIMEOUT, activity, motion_timeout
from occupancy.spaces.review.replay import States, minutes_of, pieces, states_at
from occupancy.spaces.service import Service
from occupancy.spaces.training.basis import Basis
from occupancy.spaces.training.scoring import Truth
from occupancy.store.homes import top_of
from occupancy.store.labels import Label, as_columns, list_labels, touching
from occupancy.store.spaces import Space
from occupancy.store.versions import get_version, list_versions

USUAL_DAYS, MAX_DAYS = 7, 366


class Behaviour(View):
    answered_share: float = Field(description="The share of the period that it has an answer for. Only that counts.")
    occupied_share: float
    flips_per_day: float
    accuracy: float | None = Field(description="The share of labels that it gets right. Null if none counts.")


class VersionBehaviour(Behaviour):
    version: int
    held_out_labels: int = Field(description="Labels in the period that it was not trained on. Only these count.")


class TimeoutBehaviour(Behaviour):
    timeout_minutes: int


class Comparison(View):
    start: Timestamp
    end: Timestamp
    compared_share: float = Field(description="The share of the period in which both versions have an answer.")
    agreement: float | None = Field(
        description="The share of that time in which it is the same. Null if there is none."
    )
    versions: list[VersionBehaviour]
    motion_timeout: TimeoutBehaviour | None


def compare(service: Service, name: str, a: int | None, b: int | None, start: int, end: int) -> Comparison:
    """By default the active version and the newest other one, over the last week of readings."""
    with service.reading(name) as (connection, space):
        top = top_of(connection, space)
        numbers = _pair(connection, top, a, b)
        models = [ServedModel.load(connection, top, number) for number in numbers]
        bases = [Basis(**get_version(connection, top, number)[0].summary["basis"]) for number in numbers]
        minutes = minutes_of(models[0], start, end, usual_days=USUAL_DAYS, most_days=MAX_DAYS)
        start, end = minutes.item(0), minutes.item(-1)
        columns = load_column_labels(connection, space, start, end)
        stated = list_labels(connection, space.id, touching(start, end))
    truth = Truth.of(columns.followed_by(as_columns(stated)), start, end)
    times = np.union1d(minutes, truth.times)
    each_minute = times.searchsorted(minutes)

    def behaviour(states: States, judged: Truth) -> dict[str, float | None]:
        return _behaviour(states[each_minute], judged.accuracy(states[times.searchsorted(judged.times)]))

    answers = [states_at(service, served, times, [name])[name] for served in models]
    versions = [
        VersionBehaviour.model_validate(behaviour(states, unseen) | {"version": n, "held_out_labels": unseen.labels})
        for n, states, basis in zip(numbers, answers, bases, strict=True)
        for unseen in [truth.outside(_trained_on(columns, stated, basis))]
    ]
    first, second = (states[each_minute] for states in answers)
    both, timeout = (first >= 0) & (second >= 0), None
    if (plain := _timeout(service, models[0], name, times)) is not None:
        plain[(answers[0] < 0) & (answers[1] < 0)] = -1  # a gap in the record is no credit to it either
        timeout = TimeoutBehaviour.model_validate(
            behaviour(plain, truth) | {"timeout_minutes": USUAL_TIMEOUT // MINUTE}
        )
    return Comparison(
        start=start,
        end=end,
        compared_share=round(float(both.mean()), 4),
        agreement=round(float(np.mean(first[both] == second[both])), 4) if both.any() else None,
        versions=versions,
        motion_timeout=timeout,
    )


def _pair(connection: Connection, top: Space, a: int | None, b: int | None) -> tuple[int, int]:
    if top.active_version is None:
        raise ConflictError(f"The space {top.name!r} has no version yet. Upload its history to train one.")
    first = top.active_version if a is None else a
    others = [version.number for version in list_versions(connection, top.id) if version.number != first]
    return first, max(others, default=first) if b is None else b


def _trained_on(columns: Labels, stated: list[Label], basis: Basis) -> Labels:
    """A column's labels came with the readings, so they count as seen up to the version's newest reading."""
    seen_until = EARLIEST if not basis.label_columns else LATEST if basis.newest is None else basis.newest
    seen = as_columns([label for label in stated if label.teaches_from <= basis.at])
    return columns.take(columns.starts <= seen_until).followed_by(seen)


def _timeout(service: Service, served: ServedModel, name: str, times: Times) -> States | None:
    """Over the detectors of the space and of all the spaces in it. None if there are none."""
    states, watched = np.zeros(len(times), np.int8), False
    for rows, readings in pieces(service, served, times):
        for room in (name, *served.home.descendants(name)):
            if (spells := activity(served, readings, room, MOTION)) is not None:
                states[rows] |= motion_timeout(spells, times[rows])
                watched = True
    return states if watched else None


def _behaviour(states: States, accuracy: float | None) -> dict[str, float | None]:
    answered = states[states >= 0]
    minutes = max(len(answered), 1)
    return {
        "answered_share": round(len(answered) / len(states), 4),
        "occupied_share": round(int(answered.sum()) / minutes, 4),
        "flips_per_day": round(int(np.count_nonzero(np.diff(answered))) * (DAY // MINUTE) / minutes, 2),
        "accuracy": None if accuracy is None else round(accuracy, 4),
    }
