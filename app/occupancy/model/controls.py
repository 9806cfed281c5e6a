"""How users steer a space's answers. None of it needs a training."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


class Preference(StrEnum):
    COMFORT = "comfort"  # never leave me in the dark
    BALANCED = "balanced"
    ENERGY = "energy"  # save energy


class SensorRole(StrEnum):
    START = "start"  # turns the room on, and does not keep it on
    HOLD = "hold"  # keeps the room on, and does not turn it on
    MASK = "mask"  # while it is active, motion is not a person


class Override(NamedTuple):
    """A person's word, which holds from `start` until just before `end`."""

    start: int
    end: int
    occupied: bool


@dataclass(frozen=True, slots=True)
class Controls:
    """Times and holds are in milliseconds.

    min_hold, max_hold: the least and most time that a room stays occupied after its last detector went off.
    roles: by the model's name for a sensor.
    overrides: oldest first. Where two overlap, the later holds.
    false_offs: when the room went off on someone, ascending. It is then held longer at that time of day.
    """

    min_hold: int | None = None
    max_hold: int | None = None
    preference: Preference = Preference.BALANCED
    roles: dict[str, SensorRole] = field(default_factory=dict)
    overrides: tuple[Override, ...] = ()
    false_offs: tuple[int, ...] = ()
