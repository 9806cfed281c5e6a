"""Each space as a hub's entities, whichever way they are published."""

import asyncio
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

from occupancy.hubs.connection import Duty
from occupancy.hubs.names import Entities, slug
from occupancy.spaces.inference.predictions import Row
from occupancy.store.entity_names import add_entity_name, delete_entity_name, load_entity_names
from occupancy.store.spaces import space_names


@dataclass(frozen=True, slots=True)
class Answer:
    occupied: bool
    percent: int
    details: dict[str, Any]

    @classmethod
    def of(cls, row: Row) -> "Answer | None":
        if row["occupied"] is None:
            return None
        details = {key: row[key] for key in ("level", "count", "model_version", "missing")}
        return cls(row["occupied"], round(100 * row["probability"]), details)


class Publisher(Duty):
    """Turns changes into calls of `show` and `remove`."""

    publishes = True
    _slugs: dict[str, str]

    @abstractmethod
    async def show(self, entities: Entities, answer: Answer | None) -> None: ...

    @abstractmethod
    async def remove(self, entities: Entities) -> None: ...

    async def all_shown(self) -> None:
        """Called once a connection, when nothing is left of what an earlier one published."""

    @property
    def published(self) -> list[Entities]:
        return [Entities(*pair) for pair in self._slugs.items()]

    async def load_names(self) -> None:
        self._slugs, self._deleted_meanwhile = await asyncio.to_thread(self._stored_names)

    async def publish_changes(self) -> None:
        """Call `load_names` first."""
        for space in self._deleted_meanwhile:
            await self._forget(space)
        with self.changes.watch(for_entities=True) as watcher:
            had_all = False
            while True:
                batch, has_all = await watcher.take(), watcher.has_all
                for space, row in batch.items():
                    if row is None:
                        await self._forget(space)
                    else:
                        await self.show(await self._entities(space), Answer.of(row))
                if has_all and not had_all:
                    had_all = True
                    await self.all_shown()

    async def _entities(self, space: str) -> Entities:
        if space not in self._slugs:
            free = slug(space, self._slugs.values())
            await asyncio.to_thread(self._store_name, space, free)
            self._slugs[space] = free
        return Entities(space, self._slugs[space])

    async def _forget(self, space: str) -> None:
        if space in self._slugs:
            await self.remove(Entities(space, self._slugs[space]))
            await asyncio.to_thread(self._store_name, space, None)
            del self._slugs[space]

    def _stored_names(self) -> tuple[dict[str, str], set[str]]:
        with self.service.database.read() as connection:
            slugs = load_entity_names(connection)
            return slugs, slugs.keys() - space_names(connection)

    def _store_name(self, space: str, free: str | None) -> None:
        with self.service.database.write() as connection:
            delete_entity_name(connection, space)
            if free:
                add_entity_name(connection, space, free)
