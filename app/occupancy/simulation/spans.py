"""Periods of time, which may overlap, and the series that they make."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from occupancy.readings import Series, Times, Values


@dataclass(frozen=True, slots=True, eq=False)
class Spans:
    starts: Times
    ends: Times

    @classmethod
    def of(cls, starts: ArrayLike, ends: ArrayLike) -> "Spans":
        return cls(np.asarray(starts, dtype=np.int64), np.asarray(ends, dtype=np.int64))

    @classmethod
    def after(cls, starts: ArrayLike, lengths: ArrayLike) -> "Spans":
        return cls.of(starts, np.add(starts, lengths))

    def __len__(self) -> int:
        return len(self.starts)

    def __add__(self, other: "Spans") -> "Spans":
        return Spans(np.append(self.starts, other.starts), np.append(self.ends, other.ends))

    def take(self, rows: NDArray[np.bool_]) -> "Spans":
        return Spans(self.starts[rows], self.ends[rows])

    def extended(self, by: ArrayLike) -> "Spans":
        return Spans.of(self.starts, np.add(self.ends, by))

    def count_at(self, times: Times) -> Values:
        begun, ended = (np.searchsorted(np.sort(edges), times, side="right") for edges in (self.starts, self.ends))
        return (begun - ended).astype(float)

    def count(self) -> Series:
        """How many of them hold, from the epoch on."""
        times = np.sort(np.concatenate([[0], self.starts, self.ends]))
        return Series.of(times, self.count_at(times)).changes()

    def state(self, device_class: str | None = None) -> Series:
        """Whether any of them holds."""
        count = self.count()
        return Series(count.times, np.minimum(count.values, 1), device_class=device_class).changes()

    def merged(self) -> "Spans":
        edges = self.state().times
        return Spans(edges[1::2], edges[2::2])


def value_at(series: Series, times: Times) -> Values:
    """Before its first reading, a series is taken to have its first value."""
    return series.values[np.maximum(np.searchsorted(series.times, times, side="right") - 1, 0)]
