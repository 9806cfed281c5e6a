"""Look over a space's history for faults and holidays, which bear on whether a new version takes over."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from occupancy.model import TrainingData
from occupancy.readings import DAY, Series, Values
from occupancy.readings.times import LATEST
from occupancy.sensors.daily_activity import daily_life
from occupancy.sensors.faults import Fault, find_faults, frozen_spells
from occupancy.sensors.kinds import Kind
from occupancy.sensors.verdicts import SpaceSensors, judge_sensors
from occupancy.spaces.training.basis import Basis
from occupancy.spaces.training.dataset import Dataset

_MAX_DAYS = 3660


@dataclass(frozen=True, slots=True)
class Screening:
    """data: with each number unavailable while it was stuck. spells: when sensors were. faults: those that last."""

    data: TrainingData
    kinds: dict[str, Kind]
    spells: dict[str, list[tuple[int, int]]]
    faults: dict[str, Fault]
    life: Values


def screen(dataset: Dataset, basis: Basis, rooms: Collection[str]) -> Screening:
    """It depends on the readings alone, so the same history gives the same model whichever version is active."""
    data, newest = dataset.data, basis.newest
    if newest is None or not data.readings:
        return Screening(data, {}, {}, {}, np.empty((0, 1)))
    verdicts = judge_sensors(SpaceSensors(data.name, data.readings, data.kinds), dataset.options.timezone, rooms)
    kinds = {name: verdict.kind for name, verdict in verdicts.items()}
    faults = find_faults(data.readings, verdicts, newest)
    spells = {name: frozen_spells(series, verdicts[name]) for name, series in data.readings.items()}
    for name, fault in faults.items():
        if np.isfinite(data.readings[name].values[-1]):
            spells[name].append((fault.since, LATEST))
    readings = {name: _without(series, spells[name]) for name, series in data.readings.items()}
    days = min(max(min(basis.span, newest - (data.start or -LATEST)) // DAY, 0) + 1, _MAX_DAYS)
    life = daily_life({name: verdicts[name].read(series) for name, series in readings.items()}, kinds, newest, days)
    # A channel doubts an on/off sensor by itself, and learns from its past faults how soon to do so.
    readings |= {name: series for name, series in data.readings.items() if verdicts[name].coding}
    return Screening(replace(data, readings=readings), kinds, spells, faults, life)


def _without(series: Series, spells: list[tuple[int, int]]) -> Series:
    for start, end in spells:
        series = series.take((series.times < start) | (series.times >= end)).merged(Series.of([start], [np.nan]))
    return series
