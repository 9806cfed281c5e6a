"""Homes held in memory, so that a prediction needs no query, and kept in step with the database."""

import logging
import threading
import time
from collections.abc import Callable, Iterable

from sqlalchemy import Connection

from occupancy.chores import repeat
from occupancy.errors import NotFoundError, UnavailableError
from occupancy.spaces.inference.live_home import LiveHome, LiveSpace
from occupancy.store.database import Database
from occupancy.store.homes import Home, load_home
from occupancy.store.journal import read_journal
from occupancy.store.spaces import find_space, space_revisions, unknown_space

_FOLLOW_SECONDS = 0.4
log = logging.getLogger(__name__)


class LiveSpaces:
    """Any space's name leads to its whole home. limit: how many spaces to hold."""

    def __init__(self, database: Database, limit: int) -> None:
        self._database = database
        self._limit = limit
        self._homes: dict[str, LiveHome] = {}
        self._replacing, self._loading = threading.Lock(), threading.RLock()
        # Called with a space's name, on any thread, whenever its answer may have changed. They must not block.
        self.listeners: list[Callable[[str], None]] = []

    def holds(self, name: str) -> bool:
        return name in self._homes

    def held(self) -> list[str]:
        return list(self._homes)

    def cached_home(self, name: str) -> LiveHome | None:
        if home := self._homes.get(name):
            home.used_at = time.monotonic()
        return home

    def home(self, name: str) -> LiveHome:
        return self.cached_home(name) or self.refresh_home(name)

    def current_home(self, name: str) -> LiveHome:
        """As the database has it now, or while that is down, as it is held."""
        try:
            return self.refresh_home(name)
        except UnavailableError:
            if home := self.cached_home(name):
                return home
            raise

    def cached(self, name: str) -> LiveSpace | None:
        return home.spaces[name] if (home := self.cached_home(name)) else None

    def get(self, name: str) -> LiveSpace:
        return self.home(name).spaces[name]

    def current(self, name: str) -> LiveSpace:
        return self.current_home(name).spaces[name]

    def refresh(self, name: str) -> LiveSpace:
        return self.refresh_home(name).spaces[name]

    def refresh_home(self, name: str) -> LiveHome:
        """The home as the database has it now."""
        if home := self._if_current(name):
            return home
        with self._loading:  # requests that arrive together would each replay the home, and starve one another
            return self._if_current(name) or self._load(name)

    def _if_current(self, name: str) -> LiveHome | None:
        if (held := self.cached_home(name)) is None or held.is_stale:
            return None
        seen = held.revisions
        return held if space_revisions(self._database, seen) == seen else None

    def _load(self, name: str) -> LiveHome:
        held = self.cached_home(name)
        seen = held.revisions if held else {}  # taken before the snapshot, so never ahead of it
        with self._database.read() as connection:
            space = find_space(connection, name)
            if space is None:
                self._drop(held)
                raise unknown_space(name)
            layout = load_home(connection, space)
            home = held if held and _has_only_new_entries(layout, seen) else None
            if home:
                _absorb_entries(connection, home, layout, seen)
            if home is None or home.is_stale:
                earlier = held or self._homes.get(layout.top.name)
                home = self._keep(LiveHome(connection, layout, earlier), name, replacing=held)
        self.announce(home.spaces)
        return home

    def announce(self, names: Iterable[str]) -> None:
        for name in names:
            for listener in self.listeners:
                listener(name)

    def follow(self, stop: threading.Event) -> threading.Thread:
        """Pick up what other processes change, until told to stop. During an outage, what is held keeps serving."""
        return repeat(self._catch_up, _FOLLOW_SECONDS, stop, name="following of spaces")

    def _catch_up(self) -> None:
        if held := set(self._homes.copy().values()):
            revisions = space_revisions(self._database)
            for home in held:
                if not home.revisions.items() <= revisions.items():
                    self._reload(home)

    def _reload(self, home: LiveHome) -> None:
        try:
            self.refresh_home(home.layout.top.name)
        except (NotFoundError, UnavailableError):
            return
        except Exception:
            log.exception("Could not reload a space")
            self._drop(home)  # an error is better than answers that have stopped following

    def _keep(self, loaded: LiveHome, name: str, *, replacing: LiveHome | None) -> LiveHome:
        with self._replacing:
            held = self._homes.get(name)
            if held and held is not replacing and _is_as_new(held, loaded):
                return held  # another thread loaded it meanwhile
            replaced = {self._homes[member] for member in loaded.spaces if member in self._homes}
            self._homes |= dict.fromkeys(loaded.spaces, loaded)
            departed = [member for home in replaced for member in self._forget(home)]
            while len(self._homes) > self._limit and (others := set(self._homes.values()) - {loaded}):
                self._forget(min(others, key=lambda home: home.used_at))
        self.announce(departed)
        return loaded

    def _drop(self, home: LiveHome | None) -> None:
        with self._replacing:
            dropped = self._forget(home) if home else []
        self.announce(dropped)

    def _forget(self, home: LiveHome) -> list[str]:
        names = [name for name in home.spaces if self._homes.get(name) is home]
        for name in names:
            del self._homes[name]
        return names


def _has_only_new_entries(layout: Home, seen: dict[int, int]) -> bool:
    spaces = layout.spaces.values()
    return len(spaces) == len(seen) and all(s.base_revision <= seen.get(s.id, -1) <= s.revision for s in spaces)


def _absorb_entries(connection: Connection, home: LiveHome, layout: Home, seen: dict[int, int]) -> None:
    for name, space in layout.spaces.items():
        if seen[space.id] < space.revision:
            entries, sensors = read_journal(connection, space.id, seen[space.id]), home.spaces[name].sensors
            home.absorb(name, [{n: entries[s.id] for n, s in sensors.items() if s.id in entries}], space.revision)


def _is_as_new(held: LiveHome, loaded: LiveHome) -> bool:
    revisions = held.revisions
    return all(revisions.get(space_id, -1) >= revision for space_id, revision in loaded.revisions.items())
