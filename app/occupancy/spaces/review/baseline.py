"""The rule that most homes use today, to compare a model with."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from occupancy.readings import MINUTE, Readings, Times
from occupancy.sensors.kinds import Kind

TIMEOUT_MINUTES = 15


def motion_timeout(readings: Readings, kinds: Mapping[str, str], times: Times) -> NDArray[np.bool_] | None:
    """Occupied while a motion or presence sensor is on, and for a while after. None if there is no such sensor."""
    watched = [s for name, s in readings.items() if kinds.get(name) in (Kind.MOTION, Kind.PRESENCE) and len(s)]
    if not watched:
        return None
    occupied = np.zeros(len(times), dtype=bool)
    for series in watched:
        ons_before = np.concatenate([[0], np.cumsum(series.values > 0)])
        holding = np.maximum(np.searchsorted(series.times, times - TIMEOUT_MINUTES * MINUTE, side="right") - 1, 0)
        occupied |= ons_before[np.searchsorted(series.times, times, side="right")] > ons_before[holding]
    return occupied
