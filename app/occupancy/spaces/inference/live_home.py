"""One home as it is held in memory: as it was when loaded, plus its journals' entries since."""

import threading
import time
from dataclasses import replace

from sqlalchemy import Connection

from occupancy.readings import DAY, MINUTE, Readings, now
from occupancy.readings.times import EARLIEST, MAX_TIME_AHEAD
from occupancy.sensors.kinds import HEARTBEAT
from occupancy.spaces.inference.early import CLOCK_SKEW, EarlyReadings
from occupancy.spaces.inference.served import ServedModel
from occupancy.spaces.inference.tracking import HomeTracker
from occupancy.spaces.inference.trained import Trained
from occupancy.spaces.training.basis import load_home_sensors
from occupancy.store.homes import Home
from occupancy.store.journal import count_journal
from occupancy.store.sensors import Sensor
from occupancy.store.spaces import Space

_FAR_AHEAD = 15 * MINUTE
_STRAY_MOMENTS = 4
_OTHER_VERSIONS_HELD = 2


class LiveSpace:
    """A space's share of it. last_times: of each sensor's newest stored reading."""

    def __init__(self, connection: Connection, space: Space, sensors: dict[str, Sensor]) -> None:
        self.space = space
        self.sensors = sensors
        self.revision = space.revision
        self.last_times = {name: sensor.last_at for name, sensor in sensors.items() if sensor.last_at is not None}
        self._rows_at_load = count_journal(connection, space.id)  # most changes leave the journal as it is

    @property
    def journal_length(self) -> int:
        """At least the number of its entries."""
        return self._rows_at_load + self.revision - self.space.revision


class LiveHome:
    """Any change but an entry in a journal replaces it whole."""

    def __init__(self, connection: Connection, layout: Home, earlier: "LiveHome | None") -> None:
        """earlier: what was held before. Its model is used again if the same version is still active."""
        sensors = load_home_sensors(connection, layout)
        self.layout = layout
        self.spaces = {name: LiveSpace(connection, space, sensors[name]) for name, space in layout.spaces.items()}
        self.newest = max((at for live in self.spaces.values() for at in live.last_times.values()), default=0)
        self.used_at = time.monotonic()
        self.tracking = threading.Lock()  # held briefly, so the event loop may wait on it
        self.is_losing_readings = False  # the last ones that came could not be stored
        self.served = ServedModel.of(layout, sensors, _active(connection, layout.top, earlier)).completed(connection)
        history = self.served.history(connection, self.newest, self.newest) if self.served.models else {}
        self._tracker = HomeTracker(self.served, history)
        self._early = EarlyReadings(connection, self.served, self.newest) if self._is_ahead(now()) else None
        self._behind_until: int = earlier._behind_until if earlier and self._early else EARLIEST
        self._others: dict[int, ServedModel] = {}
        # Priors tell a sensor's kind from its readings, so they are made again whenever it has twice as many.
        self._readings_until_stale = {
            sensor.id: sensor.readings for sensor in self.served.heard if len(self.served.known) < len(self.spaces)
        }
        self._has_outgrown_priors = False
        self._check_clock()
        at, tracker = self.tracker_for(None)
        if tracker:  # the first answer replays hours of readings, which must not fall to the event loop
            tracker.predict(list(self.spaces), at, {}, False)

    @property
    def revisions(self) -> dict[int, int]:
        return {live.space.id: live.revision for live in self.spaces.values()}

    @property
    def is_stale(self) -> bool:
        """Whether it must be loaded again, though nothing but readings and the clock have changed."""
        at, early = now(), self._early
        return self._has_outgrown_priors or (self._is_ahead(at) and not (early and early.covers(at)))

    @property
    def clock_is_behind(self) -> bool:
        """Whether the home's record goes on well into our future. A few stray readings do not make it so."""
        return min(self._behind_until, self.newest) > now() + CLOCK_SKEW

    def tracker_for(self, at: int | None) -> tuple[int, HomeTracker | None]:
        """The moment meant, where None is now, and the tracker that can answer for it. Hold `tracking`."""
        if at is not None:
            return at, self._tracker if at >= self.newest else None
        if not self._is_ahead(at := now()):
            return max(at, self.newest), self._tracker
        if self._early and self._early.covers(at):
            return self._early.advance(at), self._early.tracker
        return at, None

    def version(self, connection: Connection, number: int | None) -> ServedModel:
        """By default what is active."""
        if number is None or number == self.served.number:
            return self.served
        if (served := self._others.get(number)) is None:
            sensors = {name: live.sensors for name, live in self.spaces.items()}
            trained = Trained.load(connection, self.layout.top, number)
            served = ServedModel.of(self.layout, sensors, trained).completed(connection)
            self._others = dict([(number, served), *self._others.items()][:_OTHER_VERSIONS_HELD])
        return served

    def absorb(self, name: str, entries: list[Readings], revision: int) -> None:
        """Take in a space's journal entries. Taking one twice does no harm."""
        live = self.spaces[name]
        with self.tracking:
            for entry in entries:
                for sensor, series in entry.items():
                    live.last_times[sensor] = max(live.last_times[sensor], series.times.item(-1))
                    self._count(live.sensors[sensor], len(series))
                self._track(name, {n: replace(series, units=live.sensors[n].units) for n, series in entry.items()})
            live.revision = max(live.revision, revision)
            self.is_losing_readings = False
            self._check_clock()

    def absorb_unstored(self, name: str, readings: Readings) -> None:
        """Readings that the database would not take still tell who is there."""
        sensors = self.spaces[name].sensors
        known = {
            n: replace(s, units=s.units or sensors[n].units) for n, s in readings.items() if n in sensors and len(s)
        }
        with self.tracking:
            self._track(name, known)
            self.is_losing_readings = True

    def _track(self, name: str, readings: Readings) -> None:
        self.newest = max([self.newest, *(series.times.item(-1) for series in readings.values())])
        self._tracker.add(inputs := self.served.inputs({name: readings}))
        if self._early:
            self._early.add(inputs)

    def _count(self, sensor: Sensor, readings: int) -> None:
        if sensor.id in self._readings_until_stale:
            self._readings_until_stale[sensor.id] -= readings
            self._has_outgrown_priors |= self._readings_until_stale[sensor.id] <= 0

    def _is_ahead(self, at: int) -> bool:
        return self.newest > at + CLOCK_SKEW

    def _check_clock(self) -> None:
        """One device with a wrong clock must not silence the home, so it takes half of the sensors that are in use.

        Heartbeats settle it alone, because our own clock gave them their times.
        """
        if self._early is None or self.newest <= (at := now()) + _FAR_AHEAD:
            return
        lasts = [(name, last) for live in self.spaces.values() for name, last in live.last_times.items()]
        ahead = [name for name, last in lasts if last > at + _FAR_AHEAD]
        outvoted = HEARTBEAT in ahead or 2 * len(ahead) >= sum(last > at - DAY for _, last in lasts)
        is_before_everything = at < min(self.layout.top.created_at, self.newest) - MAX_TIME_AHEAD  # as in 1970
        if outvoted and (self._early.moments_waiting > _STRAY_MOMENTS or is_before_everything):
            self._behind_until = self.newest


def _active(connection: Connection, top: Space, earlier: LiveHome | None) -> Trained | None:
    if earlier and (earlier.layout.top.id, earlier.served.number) == (top.id, top.active_version):
        return earlier.served.trained
    return None if top.active_version is None else Trained.load(connection, top, top.active_version)
