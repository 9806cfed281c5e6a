"""CO2 sensors in rooms that are used in turn. Someone in any of them is in the space, so the busiest speaks for all.

`weights` has a row for each sensor: the trust of its own signs, and zero for the others'.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from occupancy.estimator.signs import Sign, activity
from occupancy.readings import DAY, Times, Values

_DAILY = 0.15  # the correlation with the same time a day later. A faulty sensor that only wanders stays below it.
_TOGETHER = 0.7
_ENOUGH_PAIRS = 48


def weights_of(gauges: Sequence[int], signs: Sequence[Sign]) -> Values:
    return np.array([[sign.trust * (sign.gauge == gauge) for sign in signs] for gauge in gauges])


def find_rooms(gauges: Sequence[int], signs: Values, weights: Values, times: Times) -> tuple[int, ...]:
    """Those whose days resemble one another, as people's do. None if they all move together, as in one room."""
    later = times.searchsorted(times + DAY)
    today, tomorrow = np.flatnonzero(later < len(times)), later[later < len(times)]
    by_gauge = zip(gauges, _busyness(signs, weights), strict=True)
    lived_in = {gauge: busy for gauge, busy in by_gauge if _correlation(busy[today], busy[tomorrow]) > _DAILY}
    in_turn = any(_correlation(*pair) < _TOGETHER for pair in combinations(lived_in.values(), 2))
    return tuple(lived_in) if in_turn else ()


def keep_busiest(signs: Values, weights: Values) -> None:
    """Makes the signs of all but one sensor unknown, in each row. The rounding keeps a tie from turning on noise."""
    quieter = np.arange(len(weights))[:, None] != _busyness(signs, weights).round(9).argmax(axis=0)
    signs[weights.T @ quieter > 0] = np.nan


def _busyness(signs: Values, weights: Values) -> Values:
    """The mean activity of each sensor's known signs, or -1 if it has none."""
    levels = activity(signs)
    known = weights @ (levels == levels)
    return np.where(known > 0, weights @ np.fmax(levels, 0.0) / np.maximum(known, 1e-9), -1)


def _correlation(first: Values, second: Values) -> float:
    """NaN where too little is known."""
    both = np.array([first, second])[:, (first >= 0) & (second >= 0)]
    return float(np.corrcoef(both)[0, 1]) if both.shape[1] >= _ENOUGH_PAIRS and both.std(axis=1).all() else np.nan
