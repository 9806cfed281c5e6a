"""The on/off sensors of a home as one table, in which all can be looked up at many times in one search."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from occupancy.readings import Series, Times, Values

NEVER = -(2**46)
AGAIN = 2.0  # on, but the filter is not to hear of it
_ROW = 2**48


class Signal(NamedTuple):
    """The changes of one on/off value. It starts unknown, at NEVER. rose, fell: the latest of each so far."""

    times: Times
    values: Values
    rose: Times
    fell: Times

    @classmethod
    def of(cls, series: Series) -> "Signal":
        series = Series(np.append(NEVER, series.times), np.append(np.nan, series.values)).changes()
        times, on = series.times, series.values == 1
        fell = np.append(False, on[:-1]) & ~on
        return cls(times, series.values, *(np.maximum.accumulate(np.where(at, times, NEVER)) for at in (on, fell)))


class Snapshot(NamedTuple):
    """Each is (times, rows). since: when the present value began."""

    values: Values
    since: Times
    rose: Times
    fell: Times

    def rows(self, wanted: slice) -> "Snapshot":
        return Snapshot._make(column[:, wanted] for column in self)

    def last_on(self, at: Times) -> Times:
        return np.where(self.values >= 1, at[:, None], self.fell)


class Edges(NamedTuple):
    """Changes in order of time."""

    times: Times
    rows: Times
    before: Values
    after: Values


@dataclass(frozen=True, slots=True)
class Signals:
    keys: Times
    table: Signal
    offsets: Times

    @classmethod
    def of(cls, signals: Sequence[Signal]) -> "Signals":
        table = Signal._make(np.concatenate(column) for column in zip(*signals, strict=True))
        offsets = np.arange(len(signals)) * _ROW
        return cls(table.times + offsets.repeat([len(signal.times) for signal in signals]), table, offsets)

    def at(self, times: Times) -> Snapshot:
        found = (self.keys.searchsorted(self.offsets[:, None] + times, side="right") - 1).T
        return Snapshot(
            self.table.values[found], self.table.times[found], self.table.rose[found], self.table.fell[found]
        )

    def count_until(self, at: int) -> int:
        return int(np.count_nonzero(self.table.times <= at))

    def edges(self, start: int, end: int) -> Edges:
        """After `start`, up to `end`."""
        times, values = self.table.times, self.table.values
        found = np.flatnonzero((times > start) & (times <= end))
        found = found[np.argsort(times[found], kind="stable")]
        return Edges(times[found], (self.keys[found] - times[found]) // _ROW, values[found - 1], values[found])


def prolonged(series: Series, hold: int) -> Series:
    """On for `hold` longer each time, which closes the shorter gaps."""
    series = series.changes()
    ends = np.append(False, series.values[:-1] == 1) & (series.values == 0)
    times = series.times + ends * hold
    return Series(times, series.values).take(times < np.append(series.times[1:], times[-1:] + 1)).changes()


def pulses(series: Series, hold: int, revivals: Times) -> Series:
    """On for `hold` after each change between on and off. One that a feed brings as it revives happened earlier."""
    changed = series.times[1:][np.abs(np.diff(series.values)) == 1]
    changed = changed[revivals.searchsorted(changed, side="right") == revivals.searchsorted(changed - hold)]
    times = np.union1d(series.times, changed + hold)
    known = np.isfinite(series.values[series.times.searchsorted(times, side="right") - 1])
    recent = changed.searchsorted(times, side="right") > changed.searchsorted(times - hold, side="right")
    return Series(times, np.where(known, recent, np.nan)).changes()
