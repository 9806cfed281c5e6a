"""One sensor's history, and a space's histories by sensor name."""

from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Times: TypeAlias = NDArray[np.int64]
Values: TypeAlias = NDArray[np.float64]
UnitSpans: TypeAlias = tuple[tuple[int, str], ...]


@dataclass(frozen=True, slots=True, eq=False)
class Series:
    """Each value holds until the next. On, open and playing are 1, their opposites 0, and unavailable is NaN.

    times: (n,) strictly ascending.
    values: (n,) as reported, each in the unit that held at its time.
    units: (from when, unit) at each change of unit. The first unit also covers all earlier readings.
    """

    times: Times
    values: Values
    units: UnitSpans = ()
    device_class: str | None = None

    @classmethod
    def of(
        cls, times: ArrayLike, values: ArrayLike, units: UnitSpans = (), device_class: str | None = None
    ) -> "Series":
        """Take readings in any order. Of several with one time, the last given is kept."""
        at, value = np.asarray(times, dtype=np.int64), np.asarray(values, dtype=np.float64)
        if (at[1:] <= at[:-1]).any():
            order = np.argsort(at, kind="stable")
            at, value = at[order], value[order]
            last = np.append(at[1:] != at[:-1], True)
            at, value = at[last], value[last]
        return cls(at, value, merge_units(units), device_class)

    def __len__(self) -> int:
        return len(self.times)

    @property
    def unit(self) -> str | None:
        """The newest unit."""
        return self.units[-1][1] if self.units else None

    def take(self, rows: slice | NDArray[np.bool_] | NDArray[np.intp]) -> "Series":
        return replace(self, times=self.times[rows], values=self.values[rows])

    def known(self) -> "Series":
        """Without the readings that say it is unavailable."""
        return self.take(np.isfinite(self.values))

    def changes(self) -> "Series":
        """Without the readings that repeat the one before."""
        before, after = self.values[:-1], self.values[1:]
        changed = np.ones(len(self), dtype=bool)
        changed[1:] = (before != after) & ~(np.isnan(before) & np.isnan(after))
        return self.take(changed)

    def between(self, start: int, end: int) -> "Series":
        """Readings from `start` to `end` inclusive, and the one before that still holds at `start`."""
        first, stop = np.searchsorted(self.times, [start, end], side="right")
        return self.take(slice(max(first - 1, 0), stop))

    def merged(self, *newer: "Series") -> "Series":
        """All these histories. Where they share a time, the last given wins."""
        parts = (self, *newer)
        return Series.of(
            np.concatenate([part.times for part in parts]),
            np.concatenate([part.values for part in parts]),
            tuple(span for part in parts for span in part.units),
            next((part.device_class for part in reversed(parts) if part.device_class), None),
        )


Readings: TypeAlias = dict[str, Series]


def merge_readings(older: Readings, newer: Readings) -> Readings:
    return older | {name: older[name].merged(series) if name in older else series for name, series in newer.items()}


def merge_units(units: UnitSpans) -> UnitSpans:
    """Order by time, and keep only real changes."""
    spans: list[tuple[int, str]] = []
    for start, unit in sorted(dict(units).items()):
        if not spans or spans[-1][1] != unit:
            spans.append((start, unit))
    return tuple(spans)
