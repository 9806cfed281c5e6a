"""What every use case works with."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Connection

from occupancy.errors import NotFoundError, UnavailableError
from occupancy.settings import Settings
from occupancy.spaces.inference.live import LiveSpaces
from occupancy.spaces.ingest.groups import Groups
from occupancy.spaces.ingest.handovers import Handovers
from occupancy.spaces.layout import lock_placed
from occupancy.store.database import Database
from occupancy.store.homes import top_of
from occupancy.store.spaces import Space, find_space, get_space


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = Database(settings)
        self.live = LiveSpaces(self.database, settings.max_live_spaces)
        self.writers = Groups()
        self.handovers = Handovers()

    @contextmanager
    def reading(self, name: str) -> Iterator[tuple[Connection, Space]]:
        with self.database.read() as connection:
            yield connection, get_space(connection, name)

    @contextmanager
    def changing(
        self, name: str, *, create: bool = False, parent: str | None = None, moving: bool = False
    ) -> Iterator[tuple[Connection, Space]]:
        """One transaction on a locked space, whose home is locked too. This process's next answer reflects it.

        parent: put the space in this one first. moving: the block may itself move or delete spaces.
        """
        with self.database.write() as connection:
            yield connection, lock_placed(connection, name, create=create, parent=parent, moving=moving)
            # The home that it is in now may be held under other names than the one that it was in.
            present = find_space(connection, name)
            top = top_of(connection, present).name if present else name
        for changed in {name, top}:
            self.catch_up(changed)

    @contextmanager
    def reading_top(self, name: str) -> Iterator[tuple[Connection, Space]]:
        """As `reading`, for the top space of its home, which holds the versions, the pin and the jobs."""
        with self.reading(name) as (connection, space):
            yield connection, top_of(connection, space)

    @contextmanager
    def changing_top(self, name: str) -> Iterator[tuple[Connection, Space]]:
        with self.changing(name) as (connection, space):
            yield connection, top_of(connection, space)

    def catch_up(self, name: str) -> None:
        """Bring what is in memory of a space up to date. A failure here must not fail a change that is on disk."""
        if self.live.holds(name):
            with suppress(NotFoundError, UnavailableError):
                self.live.refresh_home(name)

    def close(self) -> None:
        self.writers.close()
        self.database.close()
