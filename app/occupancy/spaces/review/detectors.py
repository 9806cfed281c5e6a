"""What the on/off sensors themselves show, with no model in between."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from occupancy.model import HomeReadings
from occupancy.readings import MINUTE, Series, Times
from occupancy.sensors.kinds import Kind
from occupancy.sensors.steps import Spells, spells_on, union
from occupancy.spaces.inference.served import ServedModel

MOTION = (Kind.MOTION, Kind.PRESENCE)
USUAL_TIMEOUT = 15 * MINUTE


def states(served: ServedModel, readings: HomeReadings, name: str, kinds: Collection[Kind]) -> list[Series]:
    """Of the space's sensors of these kinds that the model uses: changes between 1, 0 and NaN."""
    model, key = served.model_for(name), served.key(name)
    channels = [c for c in model.channels if c.room == key and c.binary and c.kind in kinds] if model else []
    return [c.clean(series) for c in channels if (series := readings.get(c.space, {}).get(c.sensor))]


def activity(served: ServedModel, readings: HomeReadings, name: str, kinds: Collection[Kind]) -> Spells | None:
    """When any of them was on. None if the space has none."""
    spells = [spells_on(series) for series in states(served, readings, name, kinds)]
    return union(*map(np.concatenate, zip(*spells, strict=True))) if spells else None


def active_within(spells: Spells, starts: Times, ends: Times) -> NDArray[np.bool_]:
    """For each period, whether a spell reaches into it."""
    return spells.starts.searchsorted(ends, "right") > spells.ends.searchsorted(starts, "right")


def motion_timeout(spells: Spells, times: Times, timeout: int = USUAL_TIMEOUT) -> NDArray[np.bool_]:
    """The rule that most homes use: occupied while a detector is on, and for a fixed time after."""
    return active_within(spells, times - timeout, times)
