"""The places of a home, and the hidden states of the people who walk between them.

A walker is moving, still or resting in one place, or away. States go by place, and the last is away.
Walkers are followed in pairs, whose joint state is exact.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from occupancy.features.grid import Clock
from occupancy.readings import Times
from occupancy.sensors.channels import Channel
from occupancy.sensors.kinds import CONTACTS, Kind

TOP = ""
MOVING, STILL, RESTING, NOBODY = range(4)
ACTIVITIES = 3

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]

_NOT_DETECTORS = (Kind.PERSON, Kind.VACUUM)


@dataclass(frozen=True)
class Layout:
    """parents: of every space, by key.

    places: the spaces that a walker can be in. For a parent, that is any part of it which no room covers.
    bedrooms: the places where rest is sleep at any hour.
    whole: it is a whole home, which people leave only by going out. Otherwise it is one room of a larger building.
    channels: the on/off sensors. exits: the detectors that people pass on their way out, by index.
    sticky: those that have been on for longer than anyone stays. residents: the first walkers; the others are guests.
    measured: it has numeric sensors. sleeps_shut: people rest only behind a shut door.
    clock: by which its hours and weekdays are told.
    """

    parents: dict[str, str | None]
    places: tuple[str, ...]
    bedrooms: tuple[str, ...]
    whole: bool
    walkers: int
    channels: tuple[Channel, ...]
    exits: tuple[int, ...] = ()
    sticky: tuple[int, ...] = ()
    residents: int = 1
    measured: bool = False
    sleeps_shut: bool = False
    clock: Clock = field(default_factory=Clock)

    @cached_property
    def keys(self) -> list[str]:
        return list(self.parents)

    @property
    def pairs(self) -> int:
        return (self.walkers + 1) // 2

    @property
    def states(self) -> int:
        return ACTIVITIES * len(self.places) + 1

    @cached_property
    def detectors(self) -> list[Channel]:
        """The channels that tell of one place."""
        return [channel for channel in self.channels if channel.kind not in _NOT_DETECTORS]

    @cached_property
    def phones(self) -> list[Channel]:
        """Phone k belongs to walker k."""
        return [channel for channel in self.channels if channel.kind is Kind.PERSON]

    @property
    def counts_people(self) -> bool:
        return len(self.places) > 1 or bool(self.phones)

    @property
    def watched(self) -> bool:
        """Whether its on/off sensors lead. In a lone room that has numbers too, contacts do not."""
        return self.whole or not (self.handled.all() and (self.measured or not self.detectors))

    @property
    def tells_sleep(self) -> bool:
        return bool(self.detectors) and (self.whole or bool(self.bedrooms))

    @cached_property
    def detector_places(self) -> Times:
        return np.array([self.places.index(channel.room) for channel in self.detectors], dtype=np.int64)

    @cached_property
    def in_place(self) -> Floats:
        """(detectors, places), 1 where a detector is."""
        return np.eye(len(self.places), dtype=np.float32)[self.detector_places]

    def of_kind(self, *kinds: Kind) -> Flags:
        """(detectors,)"""
        return np.array([channel.kind in kinds for channel in self.detectors], dtype=bool)

    @cached_property
    def handled(self) -> Flags:
        """A change of these says that someone touched them. Their position says nothing of people."""
        return self.of_kind(*CONTACTS)

    @cached_property
    def motion(self) -> Flags:
        return self.of_kind(Kind.MOTION)

    @cached_property
    def outside_doors(self) -> Flags:
        return np.isin(np.arange(len(self.detectors)), self.exits)

    @cached_property
    def room_doors(self) -> Flags:
        """The doors that can shut someone in a room."""
        return self.of_kind(Kind.DOOR) & (len(self.places) > 1 or not self.whole)

    def within(self, key: str) -> list[str]:
        """A space and all that it holds."""
        return [
            key,
            *(inner for child, parent in self.parents.items() if parent == key for inner in self.within(child)),
        ]

    @cached_property
    def in_space(self) -> dict[str, Flags]:
        """By space, (detectors,) those of that space itself."""
        return {key: np.array([channel.room == key for channel in self.detectors], dtype=bool) for key in self.keys}

    @cached_property
    def covers(self) -> Flags:
        """(spaces, places)"""
        return np.array([[place in inside for place in self.places] for inside in map(self.within, self.keys)])

    @cached_property
    def held_by(self) -> Flags:
        """(spaces, spaces): whether the column's space holds the row's."""
        return np.array([[inner != key and inner in self.within(key) for key in self.keys] for inner in self.keys])

    @cached_property
    def state_places(self) -> Times:
        """(states,), where away is one past the last place."""
        return np.arange(self.states) // ACTIVITIES

    @cached_property
    def state_activities(self) -> Times:
        return np.append(np.arange(self.states - 1) % ACTIVITIES, NOBODY)

    @cached_property
    def together(self) -> tuple[Times, Times]:
        """The cells of a flattened matrix of states that lie within one place, and the livelier state of each."""
        cells = np.flatnonzero(self.state_places[:-1, None] == self.state_places)
        return cells, np.minimum(*np.divmod(cells, self.states))

    @cached_property
    def as_lively(self) -> Floats:
        """(states + cells of `together`, places × 3): 1 for a state that is in that place, with that activity or a
        livelier one, and -1 for a cell whose two states both are."""
        inside = self.state_places[:, None] == self.state_places[:-1]
        one = (inside & (self.state_activities[:, None] <= self.state_activities[:-1])).astype(np.float32)
        first, second = np.divmod(self.together[0], self.states)
        return np.vstack([one, -one[first] * one[second]])

    @cached_property
    def inside(self) -> Flags:
        """(states, spaces)"""
        return np.vstack([self.covers.T[self.state_places[:-1]], np.zeros(len(self.keys), dtype=bool)])
