"""Spaces held in memory, so that a prediction needs no query, and kept in step with the database."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import replace

from sqlalchemy import Connection

from occupancy.chores import repeat
from occupancy.errors import NotFoundError, UnavailableError
from occupancy.estimator import Tracker
from occupancy.readings import Readings, now
from occupancy.spaces.inference.early import CLOCK_SKEW, EarlyReadings
from occupancy.spaces.inference.served import ServedModel
from occupancy.store.database import Database
from occupancy.store.journal import count_journal, read_journal
from occupancy.store.sensors import load_sensors, newest_time
from occupancy.store.spaces import Space, find_space, space_revisions, unknown_space

_FOLLOW_SECONDS = 0.4
log = logging.getLogger(__name__)


class LiveSpace:
    """A space as it was when loaded, plus the journal's entries since. Any other change replaces it whole."""

    def __init__(self, connection: Connection, space: Space) -> None:
        self.space = space
        self.revision = space.revision
        self._rows_at_load = count_journal(connection, space.id)  # most changes leave the journal as it is
        self.sensors = load_sensors(connection, space.id)
        self.newest = newest_time(self.sensors) or 0
        self.last_times = {name: sensor.last_at for name, sensor in self.sensors.items() if sensor.last_at is not None}
        self.used_at = time.monotonic()
        self.tracking = threading.Lock()  # held for microseconds only, so the event loop may wait on it
        self.served: ServedModel | None = None
        self._tracker: Tracker | None = None
        self._early: EarlyReadings | None = None
        if space.active_version is not None:
            self.served = served = ServedModel.load(connection, space, self.sensors, space.active_version)
            self._tracker = Tracker(served.model, served.inputs(served.history(connection, self.newest, self.newest)))
            if self.has_lost_the_present:
                self._early = EarlyReadings(connection, served, self.newest)

    @property
    def has_lost_the_present(self) -> bool:
        """Whether readings have got ahead of the clock since it was loaded. Loading it again mends that."""
        at, early = now(), self._early
        return bool(self.served) and self.newest > at + CLOCK_SKEW and not (early and early.covers(at))

    def tracker_for(self, at: int | None) -> tuple[int, Tracker | None]:
        """The moment meant, where None is now, and the tracker that can answer for it. Hold `tracking`."""
        if at is not None:
            return at, self._tracker if at >= self.newest else None
        if self.newest <= (at := now()) + CLOCK_SKEW:
            return max(at, self.newest), self._tracker
        if self._early and self._early.covers(at):
            return self._early.advance(at), self._early.tracker
        return at, None

    @property
    def journal_length(self) -> int:
        """At least the number of its entries."""
        return self._rows_at_load + self.revision - self.space.revision

    def absorb(self, entries: list[Readings], revision: int) -> None:
        """Take in journal entries. Taking one twice does no harm."""
        with self.tracking:
            for entry in entries:
                readings = {name: replace(series, units=self.sensors[name].units) for name, series in entry.items()}
                for name, series in readings.items():
                    self.last_times[name] = max(self.last_times[name], series.times.item(-1))
                    self.newest = max(self.newest, self.last_times[name])
                if self.served and self._tracker:
                    self._tracker.add(inputs := self.served.inputs(readings))
                    if self._early:
                        self._early.add(inputs)
            self.revision = max(self.revision, revision)


class LiveSpaces:
    def __init__(self, database: Database, limit: int) -> None:
        self._database = database
        self._limit = limit
        self._spaces: dict[str, LiveSpace] = {}
        self._replacing = threading.Lock()
        # Called with a space's name, on any thread, whenever what is held of it changes. They must not block.
        self.listeners: list[Callable[[str], None]] = []

    def cached(self, name: str) -> LiveSpace | None:
        if live := self._spaces.get(name):
            live.used_at = time.monotonic()
        return live

    def get(self, name: str) -> LiveSpace:
        return self.cached(name) or self.refresh(name)

    def current(self, name: str) -> LiveSpace:
        """As the database has it now, or while that is down, as it is held."""
        try:
            return self.refresh(name)
        except UnavailableError:
            if live := self.cached(name):
                return live
            raise

    def refresh(self, name: str) -> LiveSpace:
        """The space as the database has it now."""
        live = self._spaces.get(name)
        seen = live.revision if live else 0  # taken before the snapshot, so never ahead of it
        with self._database.read() as connection:
            space = find_space(connection, name)
            if space is None:
                if self._spaces.pop(name, None):
                    self.announce(name)
                raise unknown_space(name)
            if live is None or live.space.id != space.id or not space.base_revision <= seen <= space.revision:
                live = self._keep(LiveSpace(connection, space), replacing=live)
            elif seen < space.revision:
                entries = read_journal(connection, space.id, seen)
                live.absorb([{n: entries[s.id] for n, s in live.sensors.items() if s.id in entries}], space.revision)
            elif not live.has_lost_the_present:
                return live
            if live.has_lost_the_present:
                live = self._keep(LiveSpace(connection, space), replacing=live)
        self.announce(name)
        return live

    def announce(self, name: str) -> None:
        for listener in self.listeners:
            listener(name)

    def follow(self, stop: threading.Event) -> threading.Thread:
        """Pick up what other processes change, until told to stop. During an outage, what is held keeps serving."""
        return repeat(self._catch_up, _FOLLOW_SECONDS, stop, name="following of spaces")

    def _catch_up(self) -> None:
        if held := list(self._spaces.items()):
            revisions = space_revisions(self._database)
            for name, live in held:
                if revisions.get(live.space.id) != live.revision:
                    self._reload(name)

    def _reload(self, name: str) -> None:
        try:
            self.refresh(name)
        except (NotFoundError, UnavailableError):
            return
        except Exception:
            log.exception("Could not reload a space")
            self._spaces.pop(name, None)  # an error is better than answers that have stopped following

    def _keep(self, loaded: LiveSpace, *, replacing: LiveSpace | None) -> LiveSpace:
        name = loaded.space.name
        with self._replacing:
            held = self._spaces.get(name)
            if held and held is not replacing and (held.space.id, held.revision) >= (loaded.space.id, loaded.revision):
                return held  # another thread loaded it meanwhile
            self._spaces[name] = loaded
            if len(self._spaces) > self._limit:
                self._spaces.pop(min(self._spaces.copy().values(), key=lambda live: live.used_at).space.name, None)
        return loaded
