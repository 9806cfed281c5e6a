"""CO2 sensors in rooms that are used in turn. Someone in any of them is in the space, so the busiest speaks for all.

`weights` has a row for each sensor: the trust of its own signs, and zero for the others'.
"""

from collections.abc import Sequence

import numpy as np

from app.estimator.signs import Sign, activity
from app.readings import DAY, Times, Values

_DAILY = 0.15  # the correlation with the same time a day later. A faulty sensor that only wanders stays below it.
_ENOUGH_PAIRS = 48


def weights_of(gauges: Sequence[int], signs: Sequence[Sign]) -> Values:
    return np.array([[sign.trust * (sign.gauge == gauge) for sign in signs] for gauge in gauges])


def lived_in(signs: Values, weights: Values, times: Times) -> list[bool]:
    """For each sensor, whether its days resemble one another, as those of people do."""
    later = times.searchsorted(times + DAY)
    paired = np.flatnonzero(later < len(times))
    found = []
    for busyness in _busyness(signs, weights):
        days = np.array([busyness[paired], busyness[later[paired]]])
        days = days[:, (days >= 0).all(axis=0)]
        found.append(days.shape[1] >= _ENOUGH_PAIRS and bool(np.cov(days)[0, 1] > _DAILY * days.var(ddof=1)))
    return found


def keep_busiest(signs: Values, weights: Values) -> None:
    """Makes the signs of all but one sensor unknown, in each row. The rounding keeps a tie from turning on noise."""
    quieter = np.arange(len(weights))[:, None] != _busyness(signs, weights).round(9).argmax(axis=0)
    signs[weights.T @ quieter > 0] = np.nan


def _busyness(signs: Values, weights: Values) -> Values:
    """The mean activity of each sensor's known signs, or -1 if it has none."""
    levels = activity(signs)
    known = weights @ (levels == levels)
    return np.where(known > 0, weights @ np.fmax(levels, 0.0) / np.maximum(known, 1e-9), -1)
