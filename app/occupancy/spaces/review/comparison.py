"""Replay stored readings through two versions, and through a plain motion timeout."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from sqlalchemy import Connection

from occupancy.errors import ConflictError, InvalidInputError, TooLargeError
from occupancy.model import LOOKBACK
from occupancy.readings import DAY, MINUTE, Labels, Readings, Times, iso_time
from occupancy.readings.times import EARLIEST, LATEST
from occupancy.spaces.fields import Timestamp, View
from occupancy.spaces.inference.served import ServedModel
from occupancy.spaces.ingest.report import LABEL, kind_of
from occupancy.spaces.review.baseline import TIMEOUT_MINUTES, motion_timeout
from occupancy.spaces.service import Service
from occupancy.spaces.training.basis import Basis, input_sensors
from occupancy.spaces.training.dataset import labels_from
from occupancy.spaces.training.scoring import States, Truth, states_of
from occupancy.store.homes import top_of
from occupancy.store.labels import list_labels, load_labels
from occupancy.store.readings import load_readings
from occupancy.store.sensors import Sensor, load_sensors
from occupancy.store.spaces import Space
from occupancy.store.versions import get_version, list_versions

MAX_DAYS = 366


class Behaviour(View):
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
    agreement: float = Field(description="The share of the period in which both give the same answer.")
    versions: list[VersionBehaviour]
    motion_timeout: TimeoutBehaviour | None


def compare(service: Service, name: str, a: int | None, b: int | None, start: int, end: int) -> Comparison:
    """By default the active version and the newest other one, over the last week of readings."""
    with service.reading(name) as (connection, space):
        sensors = load_sensors(connection, space.id)
        start, end = _period(Basis.of_home(connection, space), start, end)
        top = top_of(connection, space)
        numbers = _pair(connection, top, a, b)
        models = [ServedModel.load(connection, top, number) for number in numbers]
        histories = [served.history(connection, start, end) for served in models]
        readings = load_readings(connection, input_sensors(sensors).values(), start - LOOKBACK, end)
        labels, stated_at = _labels(connection, space, sensors, start, end)
        bases = [Basis(**get_version(connection, top, number)[0].summary["basis"]) for number in numbers]
    times, truth = np.arange(start, end + 1, MINUTE), Truth.of(labels, start, end)
    answers = [states_of(served, name, history, times) for served, history in zip(models, histories, strict=True)]
    versions = []
    for number, served, history, states, basis in zip(numbers, models, histories, answers, bases, strict=True):
        held_out = truth.outside(labels.take(_trained_on(labels, stated_at, basis)))
        accuracy = held_out.accuracy(states_of(served, name, history, held_out.times))
        behaviour = _behaviour(states, accuracy)
        versions.append(VersionBehaviour(version=number, held_out_labels=held_out.labels, **dict(behaviour)))
    return Comparison(
        start=start,
        end=end,
        agreement=round(float(np.mean(answers[0] == answers[1])), 4),
        versions=versions,
        motion_timeout=_timeout(readings, sensors, times, truth),
    )


def _pair(connection: Connection, space: Space, a: int | None, b: int | None) -> tuple[int, int]:
    if space.active_version is None:
        raise ConflictError(f"The space {space.name!r} has no model yet. Send its history to POST /fit.")
    first = space.active_version if a is None else a
    others = [version.number for version in list_versions(connection, space.id) if version.number != first]
    return first, max(others, default=first) if b is None else b


def _period(basis: Basis, start: int, end: int) -> tuple[int, int]:
    if basis.first is None or basis.newest is None:
        raise ConflictError("Versions are compared on stored readings with times, and this space has none.")
    end = min(end, basis.newest)
    start = max(end - 7 * DAY if start == EARLIEST else start, basis.first)
    if start > end:
        raise InvalidInputError(
            f"That period holds no readings. They run from {iso_time(basis.first)} to {iso_time(basis.newest)}."
        )
    if end - start > MAX_DAYS * DAY:
        raise TooLargeError(f"A comparison can cover {MAX_DAYS} days. Give a later start.")
    return start, end


def _labels(
    connection: Connection, space: Space, sensors: dict[str, Sensor], start: int, end: int
) -> tuple[Labels, Times]:
    """Those of label columns, then the stated ones, and when each of the latter was stated."""
    columns = [sensor for sensor in sensors.values() if sensor.device_class == LABEL and not sensor.excluded]
    labels = Labels.of()
    for series in load_readings(connection, columns, start, end).values():
        labels = labels.followed_by(labels_from(series))
    stated_at = np.array([label.created_at for label in list_labels(connection, space.id)], dtype=np.int64)
    return labels.followed_by(load_labels(connection, space.id)), stated_at


def _trained_on(labels: Labels, stated_at: Times, basis: Basis) -> NDArray[np.bool_]:
    """A column's labels came with the readings, so they count as seen up to the version's newest reading."""
    seen_until = EARLIEST if not basis.label_columns else LATEST if basis.newest is None else basis.newest
    return np.concatenate([labels.starts[: len(labels) - len(stated_at)] <= seen_until, stated_at <= basis.at])


def _timeout(readings: Readings, sensors: dict[str, Sensor], times: Times, truth: Truth) -> TimeoutBehaviour | None:
    kinds = {name: kind_of(sensors[name], series) for name, series in readings.items()}
    occupied = motion_timeout(readings, kinds, np.concatenate([times, truth.times]))
    if occupied is None:
        return None
    behaviour = _behaviour(occupied[: len(times)].astype(np.int8), truth.accuracy(occupied[len(times) :]))
    return TimeoutBehaviour(timeout_minutes=TIMEOUT_MINUTES, **dict(behaviour))


def _behaviour(states: States, accuracy: float | None) -> Behaviour:
    """Of the minutes that have an answer."""
    answered = states[states >= 0]
    minutes = max(len(answered), 1)
    return Behaviour(
        occupied_share=round(int(answered.sum()) / minutes, 4),
        flips_per_day=round(int(np.count_nonzero(np.diff(answered))) * (DAY // MINUTE) / minutes, 2),
        accuracy=None if accuracy is None else round(accuracy, 4),
    )
