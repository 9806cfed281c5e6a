"""The model of a home: a mixture for each room, and how people move between the rooms."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from occupancy.errors import InvalidInputError
from occupancy.features.grid import DAY_SLOTS
from occupancy.features.quality import Flag
from occupancy.model.forecast import Forecaster
from occupancy.model.hyperparameters import Hyperparameters
from occupancy.model.layout import TOP, Flags, Layout
from occupancy.model.parameters import Parameters
from occupancy.model.room import LEVELS, Room
from occupancy.model.state_descriptions import describe_state
from occupancy.model.stored_types import Array
from occupancy.model.transitions import Dynamics
from occupancy.model.upgrade import from_format_1
from occupancy.sensors.channels import Channel
from occupancy.sensors.kinds import Kind

FORMAT = 2
_LEAST_NEIGHBOUR = 0.08  # of the moves out of a room


@dataclass(frozen=True, eq=False)
class Model:
    """Spaces go by key. numeric: the channels that are not on/off. rooms: of the spaces that have features.

    occupied: by space and state of its mixture, how often it is occupied then, labels included.
    """

    layout: Layout
    parameters: Parameters
    numeric: tuple[Channel, ...]
    rooms: dict[str, Room]
    doubts: dict[str, tuple[Flag, ...]]
    forecasters: dict[str, Forecaster]
    window: tuple[int, int] | None
    occupied: dict[str, Array] = field(default_factory=dict)
    settings: Hyperparameters = field(default_factory=Hyperparameters)

    @property
    def keys(self) -> list[str]:
        return self.layout.keys

    @property
    def timezone(self) -> str:
        return self.layout.clock.timezone

    @cached_property
    def channels(self) -> list[Channel]:
        return [*self.numeric, *self.layout.channels]

    @cached_property
    def raw(self) -> bool:
        return any(room.feature_set.raw for room in self.rooms.values())

    @cached_property
    def dynamics(self) -> Dynamics:
        return Dynamics(self.layout, self.parameters.movement, self.settings)

    @cached_property
    def sources(self) -> dict[str, list[str]]:
        """By space, those whose sensors must be heard for an answer: its own, or else those that follow walkers."""
        sensed = {channel.room for channel in self.layout.channels} | {
            key for key, room in self.rooms.items() if room.named
        }
        within = {key: [inner for inner in self.layout.within(key) if inner in sensed] for key in self.keys}
        return {key: own or (within[TOP] if self.layout.channels else []) or [key] for key, own in within.items()}

    def sensors(self, key: str) -> dict[str, Kind]:
        """Those that the model uses, among the ones that are stored in a space."""
        return self._sensors.get(key, {})

    @cached_property
    def is_source(self) -> Flags:
        """(spaces, spaces): whether the row's space is among the column's `sources`."""
        return np.array([[source in self.sources[key] for key in self.keys] for source in self.keys])

    def rooms_behind(self, keys: Iterable[str]) -> list[str]:
        """The spaces with a mixture that these spaces' answers rest on."""
        return list(dict.fromkeys(room for key in keys for room in self._rooms_behind[key]))

    def flags(self, key: str) -> tuple[Flag, ...]:
        return self.doubts.get(key, ())

    def untaught(self) -> "Model":
        return replace(self, rooms={key: replace(room, calibration=None) for key, room in self.rooms.items()})

    def describe(self, key: str) -> dict[str, Any]:
        """rhythm: for each weekday from Monday and each half hour, the probability that the clock alone gives."""
        usual = np.roll(self.forecasters[key].usual, -self.layout.clock.forward * DAY_SLOTS // 24)
        described: dict[str, Any] = {
            "components": [],
            "features": [],
            "diagnostics": {},
            "rhythm": usual.round(3).reshape(7, DAY_SLOTS).tolist(),
            "neighbours": self._neighbours(key),
        }
        if (room := self.rooms.get(key)) is None:
            return described
        states, fitted = room.states, room.states.mixture.to_dict()
        components = [
            {
                "weight": float(states.mixture.weights[state]),
                "alpha": states.mixture.alpha[state].tolist(),
                "probability": None if np.isnan(occupied) else round(occupied, 4),
                "level": None if np.isnan(occupied) else LEVELS[int(states.levels[state]) * (occupied >= 0.5)],
                "description": describe_state(room.feature_set, states.profiles[state], states.pooling.importance),
            }
            for state, occupied in enumerate(self.occupied.get(key, states.occupied).tolist())
        ]
        return described | {
            "components": components,
            "features": list(dict.fromkeys(room.feature_set.topics)),
            "diagnostics": {name: fitted[name] for name in ("converged", "bound_trace", "splits")},
        }

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT, **_codec().dump_python(self, mode="json")}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Model":
        if stored.get("format") == 1:
            return cls(**from_format_1(stored))
        if stored.get("format") != FORMAT:
            raise InvalidInputError(
                f"This model is in format {stored.get('format')}, and this release reads up to {FORMAT}. Upgrade it."
            )
        return _codec().validate_python(stored)

    @cached_property
    def _rooms_behind(self) -> dict[str, list[str]]:
        behind = {key: (*self.layout.within(key), *self.sources[key]) for key in self.keys}
        return {key: [room for room in own if room in self.rooms] for key, own in behind.items()}

    @cached_property
    def _sensors(self) -> dict[str, dict[str, Kind]]:
        return {key: {c.sensor: c.kind for c in self.channels if c.space == key} for key in self.keys}

    def _neighbours(self, key: str) -> dict[str, float]:
        """The rooms that people go to from this one, with the share of its moves."""
        layout = self.layout
        if key not in layout.places or len(layout.within(key)) > 1 or self.window is None:
            return {}
        shares = zip(layout.places, self.parameters.movement.route[layout.places.index(key)].tolist(), strict=True)
        rooms = {place: round(share, 3) for place, share in shares if len(layout.within(place)) == 1}
        return {
            room: rooms[room] for room in sorted(rooms, key=rooms.__getitem__)[::-1] if rooms[room] >= _LEAST_NEIGHBOUR
        }


@cache
def _codec() -> TypeAdapter[Model]:
    return TypeAdapter(Model)
