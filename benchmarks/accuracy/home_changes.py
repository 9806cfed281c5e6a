"""The recorded homes as other hubs and sensors would have given them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchmarks.accuracy.homes import Home
from occupancy.model import TOP
from occupancy.readings import SECOND, Series


def _each_sensor(home: Home, change: Callable[[Series, np.random.Generator], Series]) -> Home:
    rng = np.random.default_rng(0)
    return replace(
        home, readings={key: {n: change(s, rng) for n, s in own.items()} for key, own in home.readings.items()}
    )


def _thinned(series: Series, rng: np.random.Generator) -> Series:
    """One in four short spells is lost."""
    lost = (series.values == 1) & (np.diff(series.times, append=series.times[-1]) < 120 * SECOND)
    return series.take(~(lost & (rng.random(len(series)) < 0.25))).changes()


def _late(series: Series, rng: np.random.Generator) -> Series:
    return replace(series, times=series.times + int(rng.integers(0, 10 * SECOND)))


def renamed(home: Home) -> Home:
    """The rooms are numbered, and their names are taken out of their sensors'."""
    keys = {key: f"area_{index}" for index, key in enumerate(home.readings)} | {TOP: TOP}
    readings = {
        keys[key]: {name.replace(key, keys[key]).replace("bed_", ""): series for name, series in own.items()}
        for key, own in home.readings.items()
    }
    parents = {keys[key]: parent for key, parent in home.parents.items()}
    return replace(home, parents=parents, readings=readings, rooms={keys[key]: own for key, own in home.rooms.items()})


def _without_front_door(home: Home) -> Home:
    return replace(
        home, readings={k: {n: s for n, s in own.items() if "front" not in n} for k, own in home.readings.items()}
    )


CHANGES: dict[str, Callable[[Home], Home]] = {
    "Rooms with meaningless names": renamed,
    "One in four short detections lost": lambda home: _each_sensor(home, _thinned),
    "Each sensor up to 10 s late": lambda home: _each_sensor(home, _late),
    "No sensor on the front door": _without_front_door,
}
