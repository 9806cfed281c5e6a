"""What training is given."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from occupancy.readings import Labels, Readings, Values, Vectors
from occupancy.sensors.kinds import Kind


@dataclass(frozen=True, slots=True)
class TrainingOptions:
    """features: "activity" or "raw". kinds: the user's overrides, by sensor name."""

    timezone: str = "UTC"
    features: str = "activity"
    max_components: int = 16
    seed: int = 0
    kinds: dict[str, Kind] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class TrainingData:
    """vector_labels: for each vector, NaN, 0, or a number of people (1 for "someone", unless any is above 1).

    excluded: (start, end) periods not to learn from.
    start: readings before it only give context to later ones and to labels.
    """

    readings: Readings
    vectors: Vectors | None = None
    labels: Labels = field(default_factory=Labels.of)
    vector_labels: Values | None = None
    excluded: Sequence[tuple[int, int]] = ()
    start: int | None = None
