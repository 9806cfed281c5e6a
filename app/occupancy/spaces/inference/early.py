"""Readings that lie ahead of our clock wait here for their time, so that the present is still answered from memory."""

import numpy as np
from sqlalchemy import Connection

from occupancy.model import HomeReadings
from occupancy.readings import MINUTE, Readings, merge_readings, now
from occupancy.readings.times import EARLIEST, LATEST, MAX_TIME_AHEAD
from occupancy.spaces.inference.served import ServedModel
from occupancy.spaces.inference.tracking import HomeTracker

CLOCK_SKEW = MINUTE  # a hub's clock may run this far ahead of ours, and its newest reading counts all the same


class EarlyReadings:
    """Not thread-safe. `tracker` has the readings that were due at the last `advance`."""

    def __init__(self, connection: Connection, served: ServedModel, newest: int) -> None:
        at = now()
        horizon = at + MAX_TIME_AHEAD + CLOCK_SKEW  # a clock that starts in 1970 must not load every reading
        self._span = (at - CLOCK_SKEW, horizon if newest > horizon else LATEST)
        self._newest, self._next = EARLIEST, EARLIEST
        self._waiting = served.history(connection, at, horizon)
        self.tracker = HomeTracker(served, self._take_due(at))

    def covers(self, at: int) -> bool:
        """Not once the clock has been set back, or has passed what was loaded."""
        return max(self._span[0], self._newest - CLOCK_SKEW) <= at <= self._span[1] - CLOCK_SKEW

    def add(self, inputs: HomeReadings) -> None:
        self._waiting |= {key: merge_readings(self._waiting.get(key, {}), own) for key, own in inputs.items()}
        self._next = EARLIEST
        self.advance(now())

    def advance(self, at: int) -> int:
        """Take in what is due. Returns the moment to answer for."""
        if self._next <= at + CLOCK_SKEW:
            self.tracker.add(self._take_due(at))
        return max(at, self._newest)

    @property
    def moments_waiting(self) -> int:
        times = [series.times for own in self._waiting.values() for series in own.values()]
        return len(np.unique(np.concatenate(times))) if times else 0

    def _take_due(self, at: int) -> HomeReadings:
        due = {key: _within(own, EARLIEST, at + CLOCK_SKEW) for key, own in self._waiting.items()}
        self._waiting = {key: _within(own, at + CLOCK_SKEW, LATEST) for key, own in self._waiting.items()}
        self._newest = max([self._newest, *(s.times.item(-1) for own in due.values() for s in own.values())])
        self._next = min((s.times.item(0) for own in self._waiting.values() for s in own.values()), default=LATEST)
        return due


def _within(readings: Readings, after: int, until: int) -> Readings:
    parts = {name: series.take((series.times > after) & (series.times <= until)) for name, series in readings.items()}
    return {name: series for name, series in parts.items() if len(series)}
