"""Look over a space's history for stuck sensors, which must not be learnt from, and for holidays."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from occupancy.model import TrainingData
from occupancy.readings import DAY, Series, Values
from occupancy.readings.times import LATEST
from occupancy.sensors.daily_activity import daily_life
from occupancy.sensors.faults import find_faults, frozen_spells
from occupancy.sensors.verdicts import SpaceSensors, judge_sensors

_MAX_DAYS = 3660


@dataclass(frozen=True, slots=True)
class Screening:
    """data: with each number unavailable while it was stuck. life: how much went on, day by day."""

    data: TrainingData
    life: Values


def screen(
    data: TrainingData, timezone: str, rooms: Collection[str], first: int | None, newest: int | None
) -> Screening:
    """rooms: the names of the home's other spaces. first, newest: the times of the home's first and last input.

    It depends on the readings alone, so the same history gives the same model whichever version is active.
    """
    if first is None or newest is None or not data.readings:
        return Screening(data, np.empty((0, 1)))
    verdicts = judge_sensors(SpaceSensors(data.name, data.readings, data.kinds), timezone, rooms)
    kinds = {name: verdict.kind for name, verdict in verdicts.items()}
    spells = {name: frozen_spells(series, verdicts[name]) for name, series in data.readings.items()}
    for name, fault in find_faults(data.readings, verdicts, newest).items():
        if np.isfinite(data.readings[name].values[-1]):
            spells[name].append((fault.since, LATEST))
    readings = {name: _without(series, spells[name]) for name, series in data.readings.items()}
    days = min(max(newest - max(first, data.start or first), 0) // DAY + 1, _MAX_DAYS)
    life = daily_life({name: verdicts[name].read(series) for name, series in readings.items()}, kinds, newest, days)
    # A channel doubts an on/off sensor by itself, and learns from its past faults how soon to do so.
    readings |= {name: series for name, series in data.readings.items() if verdicts[name].coding}
    return Screening(replace(data, readings=readings), life)


def _without(series: Series, spells: list[tuple[int, int]]) -> Series:
    for start, end in spells:
        series = series.take((series.times < start) | (series.times >= end)).merged(Series.of([start], [np.nan]))
    return series
