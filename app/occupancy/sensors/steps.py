"""Arithmetic on series whose values hold until the next."""

from typing import NamedTuple

import numpy as np

from occupancy.readings import MINUTE, Series, Times, Values
from occupancy.readings.times import LATEST

BRIEF_DROPOUT = 5 * MINUTE


class Spells(NamedTuple):
    """Periods in order that do not overlap, each from its start until just before its end."""

    starts: Times
    ends: Times

    @property
    def lengths(self) -> Times:
        return self.ends - self.starts

    def cover(self, times: Times) -> Values:
        """1 at the times that lie in a spell, and 0 at the others."""
        return (self.starts.searchsorted(times, "right") - self.ends.searchsorted(times, "right")).astype(float)

    def longer_than(self, length: float) -> "Spells":
        """What is left of each once `length` has passed."""
        long = self.lengths > length
        return Spells(self.starts[long] + int(length), self.ends[long])


def span_of(series: Series) -> int:
    return int(series.times[-1] - series.times[0]) if len(series) else 0


def ends_of(series: Series, end: int = LATEST) -> Times:
    """Until when each value holds."""
    return np.append(series.times[1:], end)[: len(series)]


def spells_on(series: Series, end: int = LATEST) -> Spells:
    """Of a series of 1, 0 and NaN. A spell that still lasts is given `end`."""
    runs = series.changes()
    on = runs.values == 1
    return Spells(runs.times[on], ends_of(runs, end)[on])


def union(starts: Times, ends: Times) -> Spells:
    order = np.argsort(starts, kind="stable")
    starts, ends = starts[order], np.maximum.accumulate(ends[order])
    first = np.append(True, starts[1:] > ends[:-1])[: len(starts)]
    return Spells(starts[first], ends[np.roll(first, -1)])


def held(series: Series, times: Times) -> Values:
    return np.append(np.nan, series.values)[series.times.searchsorted(times, side="right")]


def overwritten(series: Series, spells: Spells, value: float) -> Series:
    """With `value` during the spells."""
    if not len(spells.starts):
        return series
    # Each part is in order already, which a stable sort is quick to use and `np.unique` is not.
    times = np.sort(np.concatenate([series.times, spells.starts, spells.ends[spells.ends < LATEST]]), kind="stable")
    times = times[np.append(True, times[1:] != times[:-1])]
    return Series(times, np.where(spells.cover(times) > 0, value, held(series, times)), series.units)


def bridged(series: Series) -> Series:
    """The last value holds through a brief dropout, and through the beginning of a long one."""
    if not np.isnan(series.values).any():
        return series
    runs = series.changes()
    missing = np.isnan(runs.values)
    dropouts = Spells(runs.times[missing], ends_of(runs)[missing])
    return overwritten(series.known(), dropouts.longer_than(BRIEF_DROPOUT), np.nan)


def opposite(states: Series) -> Series:
    return Series(states.times, 1 - states.values)


def even_times(series: Series, count: int = 1000) -> Times:
    return np.linspace(series.times[0], series.times[-1], count).astype(np.int64)


def sampled(series: Series, count: int) -> Values:
    """Known values at even times, so that each counts for as long as it held."""
    if len(series) < 2:
        return series.known().values
    values = held(series, even_times(series, count))
    return values[np.isfinite(values)]
