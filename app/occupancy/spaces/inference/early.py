"""Readings that lie ahead of our clock wait here for their time, so that the present is still answered from memory."""

from sqlalchemy import Connection

from occupancy.estimator import Tracker
from occupancy.readings import MINUTE, Readings, merge_readings, now
from occupancy.readings.times import EARLIEST, LATEST, MAX_TIME_AHEAD
from occupancy.spaces.inference.served import ServedModel

CLOCK_SKEW = MINUTE  # a hub's clock may run this far ahead of ours, and its newest reading counts all the same


class EarlyReadings:
    """Not thread-safe. `tracker` has the readings that were due at the last `advance`."""

    def __init__(self, connection: Connection, served: ServedModel, newest: int) -> None:
        at = now()
        horizon = at + MAX_TIME_AHEAD + CLOCK_SKEW  # a clock that starts in 1970 must not load every reading
        self.tracker = Tracker(served.model, {})
        self._span = (at - CLOCK_SKEW, horizon if newest > horizon else LATEST)
        self._newest, self._next = EARLIEST, EARLIEST
        self._waiting = served.inputs(served.history(connection, at, horizon))

    def covers(self, at: int) -> bool:
        """Not once the clock has been set back, or has passed what was loaded."""
        return max(self._span[0], self._newest - CLOCK_SKEW) <= at <= self._span[1] - CLOCK_SKEW

    def add(self, inputs: Readings) -> None:
        self._waiting, self._next = merge_readings(self._waiting, inputs), EARLIEST
        self.advance(now())

    def advance(self, at: int) -> int:
        """Take in what is due. Returns the moment to answer for."""
        if self._next <= (until := at + CLOCK_SKEW):
            due = {name: s.take(s.times <= until) for name, s in self._waiting.items() if s.times[0] <= until}
            self._waiting = {name: s.take(s.times > until) for name, s in self._waiting.items() if s.times[-1] > until}
            self.tracker.add(due)
            self._newest = max([self._newest, *(series.times.item(-1) for series in due.values())])
            self._next = min((series.times.item(0) for series in self._waiting.values()), default=LATEST)
        return max(at, self._newest)
