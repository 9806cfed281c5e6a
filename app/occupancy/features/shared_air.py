"""CO2 sensors in rooms that are used in turn. Someone in any of them is in the space, so the busiest speaks for all.

`weights` has a row for each sensor: the weight of its own features, and zero for the others'.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from occupancy.features.definition import Feature, activity
from occupancy.readings import DAY, Times, Values

_DAILY = 0.15  # the correlation with the same time a day later. A faulty sensor that only wanders stays below it.
_TOGETHER = 0.7
_ENOUGH_PAIRS = 48


def weights_of(sensors: Sequence[int], features: Sequence[Feature]) -> Values:
    return np.array([[feature.weight * (feature.sensor == sensor) for feature in features] for sensor in sensors])


def find_rooms(sensors: Sequence[int], features: Values, weights: Values, times: Times) -> tuple[int, ...]:
    """Those whose days resemble one another, as people's do. None if they all move together, as in one room."""
    later = times.searchsorted(times + DAY)
    today, tomorrow = np.flatnonzero(later < len(times)), later[later < len(times)]
    by_sensor = zip(sensors, _busyness(features, weights), strict=True)
    lived_in = {sensor: busy for sensor, busy in by_sensor if _correlation(busy[today], busy[tomorrow]) > _DAILY}
    in_turn = any(_correlation(*pair) < _TOGETHER for pair in combinations(lived_in.values(), 2))
    return tuple(lived_in) if in_turn else ()


def keep_busiest(features: Values, weights: Values) -> None:
    """Makes the features of all but one sensor unknown, in each row. The rounding keeps a tie from turning on noise."""
    quieter = np.arange(len(weights))[:, None] != _busyness(features, weights).round(9).argmax(axis=0)
    features[weights.T @ quieter > 0] = np.nan


def _busyness(features: Values, weights: Values) -> Values:
    """The mean activity of each sensor's known features, or -1 if it has none."""
    levels = activity(features)
    known = weights @ (levels == levels)
    return np.where(known > 0, weights @ np.fmax(levels, 0.0) / np.maximum(known, 1e-9), -1)


def _correlation(first: Values, second: Values) -> float:
    """NaN where too little is known."""
    both = np.array([first, second])[:, (first >= 0) & (second >= 0)]
    return float(np.corrcoef(both)[0, 1]) if both.shape[1] >= _ENOUGH_PAIRS and both.std(axis=1).all() else np.nan
