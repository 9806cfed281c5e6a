"""The part of a home's history that a model learns from."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias

import numpy as np

from occupancy.model import LOOKBACK
from occupancy.preparation.columns import Described, input_sensors
from occupancy.readings import DAY, Labels, Readings, Series, Times, merge_readings
from occupancy.readings.times import EARLIEST, LATEST

_MAX_OLD_LABELS = 100
_ENOUGH_DAYS = 14

# Is given a space's name and the starts and ends of periods. Gives its fed sensors' readings that hold in them.
Loader: TypeAlias = Callable[[str, Times, Times], Readings]


def load_window(
    load: Loader,
    sensors: Mapping[str, Mapping[str, Described]],
    stated: Iterable[Labels],
    newest: int | None,
    days: int | None,
) -> tuple[dict[str, Readings], int | None]:
    """The readings by space, and the window's start. newest: the time of the home's last input.

    It is the last `days` before that time, or before a long gap. With None it is everything.
    """

    def load_from(start: int) -> dict[str, Readings]:
        return {name: load(name, np.array([start]), np.array([LATEST])) for name in sensors}

    if newest is None or days is None:
        return load_from(EARLIEST), None
    start = newest - days * DAY
    readings = load_from(start - LOOKBACK)
    inputs = [own[n] for name, own in readings.items() for n in input_sensors(sensors[name]) if n in own]
    if (resumed_after := _before_gap(inputs, start, days)) is not None:
        start = resumed_after - days * DAY
        readings = load_from(start - LOOKBACK)
    # Answers that a user gave must go on teaching after the training window has moved past them.
    starts, ends = _periods_before(stated, start)
    return {name: merge_readings(load(name, starts - LOOKBACK, ends), own) for name, own in readings.items()}, start


def _before_gap(inputs: list[Series], start: int, days: int) -> int | None:
    """The last reading before a window that is nearly blank, as it is when a hub comes back after months."""
    days_heard = {day for s in inputs for day in np.unique(s.times[s.times > start] // DAY).tolist()}
    if len(days_heard) >= min(_ENOUGH_DAYS, days / 2):
        return None
    return max((s.between(start, start).times.item(0) for s in inputs if s.times[0] <= start), default=None)


def _periods_before(stated: Iterable[Labels], start: int) -> tuple[Times, Times]:
    """The starts and ends of the labels before `start`, up to an equal share for each space that has some."""
    old = [labels.take(labels.starts < start) for labels in stated]
    newest = slice(-(_MAX_OLD_LABELS // max(sum(len(labels) > 0 for labels in old), 1)), None)
    return np.concatenate([x.starts[newest] for x in old]), np.concatenate([x.ends[newest] for x in old])
