"""Set a model's answers against labels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from occupancy.readings import MINUTE, Labels, Times
from occupancy.spaces.review.replay import States

_MOMENTS_A_LABEL = 24


@dataclass(frozen=True, slots=True)
class Truth:
    """Labelled moments in order of time. label: the row of the label that each comes from."""

    times: Times
    occupied: NDArray[np.bool_]
    label: NDArray[np.intp]

    @classmethod
    def of(cls, labels: Labels, start: int, end: int) -> "Truth":
        """A period is sampled evenly. A moment that a later label speaks of is left to that label."""
        starts, ends = np.maximum(labels.starts, start), np.minimum(labels.ends, end)
        counts = np.where(starts <= ends, np.clip((ends - starts) // MINUTE, 1, _MOMENTS_A_LABEL), 0)
        label = np.repeat(np.arange(len(labels)), counts)
        position = np.arange(len(label)) - (np.cumsum(counts) - counts)[label] + 0.5
        times = starts[label] + ((ends - starts)[label] * position / counts[label]).astype(np.int64)
        order = np.argsort(times, kind="stable")
        times, label = times[order], label[order]
        latest = label.copy()
        lows, highs = np.searchsorted(times, starts), np.searchsorted(times, ends, side="right")
        for row in np.flatnonzero(highs - lows > counts).tolist():
            covered = latest[lows[row] : highs[row]]
            np.maximum(covered, row, out=covered)
        return cls(times, labels.occupied[label], label).take(latest == label)

    def take(self, moments: NDArray[np.bool_]) -> "Truth":
        return Truth(self.times[moments], self.occupied[moments], self.label[moments])

    def outside(self, labels: Labels) -> "Truth":
        """Without the moments that any of `labels` covers."""
        begun = np.searchsorted(np.sort(labels.starts), self.times, side="right")
        return self.take(begun == np.searchsorted(np.sort(labels.ends), self.times))

    @property
    def labels(self) -> int:
        return len(np.unique(self.label))

    def accuracy(self, states: States) -> float | None:
        """Each label counts once, however long it is. No answer is a wrong answer."""
        if not len(self.times):
            return None
        return float(np.average(states == self.occupied, weights=1 / np.bincount(self.label)[self.label]))
