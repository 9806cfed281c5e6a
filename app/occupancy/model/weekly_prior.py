"""When in the week a space is usually in use."""

import numpy as np

from occupancy.features.grid import DAY_SLOTS, NO_SLOT, WEEK_SLOTS
from occupancy.model.odds import logit
from occupancy.readings import Times, Values

HOURS = np.arange(WEEK_SLOTS) % DAY_SLOTS / 2 + 0.25
WEEKEND = np.arange(WEEK_SLOTS) >= 5 * DAY_SLOTS

_APART = np.abs(HOURS[:DAY_SLOTS, None] - HOURS[:DAY_SLOTS])
_NEARBY = np.exp(-0.5 * (np.minimum(_APART, 24 - _APART) / 0.75) ** 2)
WEIGHT = 0.8
_MOST_AGAINST, _MOST_FOR = 2.5, 1.5  # log-odds, well below those of a clear state
_NIGHT = np.clip(np.minimum(HOURS + 0.5, 6.5 - HOURS), 0, 1)
ASLEEP = 2.5
# From the night's share of use, over that of all hours, to how far the night counts against the space.
_UNNAMED = (1.1, 1.4), (1, 0)
_NAMED = (0.7, 1.0), (1, -1)


def learn_weekly_prior(slots: Times, occupied: Values, row_hours: float, *, bedroom: bool) -> Values:
    """Log-odds by slot, from the space's own answers.

    People sleep at night. Unless the space is busier then than otherwise, they do so elsewhere, and faint signs in
    the small hours are more likely stale air or a machine. In a bedroom it is the
    other way round, unless its nights are plainly quiet: a spare bedroom may be an office.
    """
    prior, timed = np.zeros(WEEK_SLOTS + 1), slots != NO_SLOT
    if timed.any():
        week, overall = weekly_mean(slots[timed], occupied[timed], row_hours), occupied[timed].mean(keepdims=True)
        elsewhere = np.interp(np.average(week, weights=_NIGHT) / overall, *(_NAMED if bedroom else _UNNAMED))
        odds = WEIGHT * (logit(week) - 0.5 * logit(overall)) - ASLEEP * elsewhere * (_NIGHT - _NIGHT.mean())
        prior[:-1] = odds.clip(-_MOST_AGAINST, _MOST_FOR)
    return prior


def weekly_mean(slots: Times, values: Values, row_hours: float) -> Values:
    """By slot. Each day leans on the days like it, and those on all days, until it has history of its own."""
    sums, counts = (
        np.bincount(slots, weights, WEEK_SLOTS + 1)[:WEEK_SLOTS].reshape(7, DAY_SLOTS) @ _NEARBY
        for weights in (values, np.ones(len(values)))
    )
    day = _NEARBY[0].sum() * 0.5 / row_hours  # what one day adds to `counts`
    mean = (sums.sum(axis=0) + 0.5 * day * values.mean()) / (counts.sum(axis=0) + 0.5 * day)
    week = np.empty((7, DAY_SLOTS))
    for days in (slice(5), slice(5, 7)):
        alike = (sums[days].sum(axis=0) + day * mean) / (counts[days].sum(axis=0) + day)
        week[days] = (sums[days] + 4 * day * alike) / (counts[days] + 4 * day)
    return week.ravel()
