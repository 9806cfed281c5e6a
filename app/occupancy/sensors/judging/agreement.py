"""Whether a sensor agrees with the others of its room about when people are there."""

from dataclasses import dataclass

import numpy as np

from occupancy.readings import DAY, MINUTE, Series, Times
from occupancy.sensors.steps import Spells, held, spells_on, union

_NEAR, _STILL = 3 * MINUTE, 20 * MINUTE
_ENOUGH_CHANGES = 6
_SAMPLES = 5000


@dataclass(frozen=True, slots=True)
class Agreement:
    """Each is 0 for what chance would give, 1 at best, and below 0 for a sensor that shuns people.

    changes: how many of its changes come while the others are active. on: how much of its time on is near that.
    """

    changes: float
    on: float

    @property
    def is_close(self) -> bool:
        return self.changes > 0.6 and self.on > 0.4


def agreement(states: Series, witnesses: list[Series]) -> Agreement | None:
    """All are series of 1, 0 and NaN. None if they have too little history in common to tell."""
    witnesses = [witness for witness in witnesses if len(witness.changes()) >= _ENOUGH_CHANGES]
    if not witnesses or not len(states):
        return None
    start = max(int(states.times[0]), min(int(witness.times[0]) for witness in witnesses))
    end = max(int(witness.times[-1]) for witness in witnesses)
    changes = states.known().changes().times[1:]
    changes = changes[(changes >= start) & (changes <= end)]
    if len(changes) < _ENOUGH_CHANGES or end - start < DAY // 2:
        return None
    starts, ends = map(np.concatenate, zip(*(spells_on(witness, end) for witness in witnesses), strict=True))
    times = np.linspace(start, end, _SAMPLES).astype(np.int64)
    on = times[held(states, times) == 1]
    return Agreement(
        _beyond_chance(union(starts - _NEAR, ends + _NEAR), changes, times),
        _beyond_chance(union(starts - _STILL, ends + _STILL), on if len(on) >= _ENOUGH_CHANGES else changes, times),
    )


def agrees(states: Series, witnesses: list[Series]) -> bool:
    found = agreement(states, witnesses)
    return found is not None and found.is_close


def _beyond_chance(active: Spells, moments: Times, all_times: Times) -> float:
    chance = float(active.cover(all_times).mean())
    return (float(active.cover(moments).mean()) - chance) / max(1 - chance, 0.05)
