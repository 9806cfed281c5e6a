"""A version's model, with what it knew of each space."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from occupancy.model import TOP, Model
from occupancy.store.spaces import Space
from occupancy.store.versions import get_version


@dataclass(frozen=True, slots=True)
class Trained:
    """units: by key, those that it was trained in. parents: the parent's key, for each key but the top's.

    empty: the keys of the spaces that had no sensor.
    """

    number: int
    model: Model
    units: dict[str, dict[str, str]]
    parents: dict[str, str]
    empty: frozenset[str]

    @classmethod
    def load(cls, connection: Connection, top: Space, number: int) -> "Trained":
        version, model = get_version(connection, top, number)
        return cls.of(number, Model.from_dict(model), version.units, version.summary.get("rooms", {}))

    @classmethod
    def of(cls, number: int, model: Model, units: dict[str, str], rooms: dict[str, dict[str, Any]]) -> "Trained":
        """units: the top space's. rooms: as in a version's summary."""
        return cls(
            number,
            model,
            {TOP: units} | {key: room["units"] for key, room in rooms.items()},
            {key: room["parent"] for key, room in rooms.items()},
            frozenset(key for key, room in rooms.items() if not room["had_sensors"]),
        )

    def counted_in(self, room: str, key: str) -> bool:
        """Whether the room had sensors, and was this space or lay below it."""
        if room not in self.parents or room in self.empty:
            return False
        while room != key and room in self.parents:
            room = self.parents[room]
        return room == key
