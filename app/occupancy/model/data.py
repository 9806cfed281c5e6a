"""What training is given."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from occupancy.readings import Labels, Readings, Times, Values, Vectors
from occupancy.sensors.kinds import Kind


@dataclass(frozen=True, slots=True)
class TrainingOptions:
    """features: "activity" or "raw"."""

    timezone: str = "UTC"
    features: str = "activity"
    max_components: int = 16
    seed: int = 0


@dataclass(frozen=True, slots=True)
class TrainingData:
    """One space's.

    vector_labels: for each vector, NaN, 0, or a number of people (1 for "someone", unless any is above 1).
    excluded: (start, end) periods not to learn from.
    start: readings before it only give context to later ones and to labels.
    kinds: those that the user has set, by sensor. parent: a key, and None for the top space.
    """

    readings: Readings
    vectors: Vectors | None = None
    labels: Labels = field(default_factory=Labels.of)
    vector_labels: Values | None = None
    excluded: Sequence[tuple[int, int]] = ()
    start: int | None = None
    kinds: dict[str, Kind] = field(default_factory=dict)
    name: str = ""
    parent: str | None = None

    def allows(self, times: Times) -> NDArray[np.bool_]:
        """Which times lie in no excluded period."""
        kept = np.ones(len(times), dtype=bool)
        for start, end in self.excluded:
            kept &= (times < start) | (times > end)
        return kept
