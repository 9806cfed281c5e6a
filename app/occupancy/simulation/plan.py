"""What a home is made of: rooms, the doors between them, who lives there, and what is installed."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, Protocol, TypeAlias

import numpy as np

from occupancy.readings import Series

if TYPE_CHECKING:
    from occupancy.simulation.faults import Fault
    from occupancy.simulation.life import Life

TOP = ""
OUTSIDE = "outside"
Purpose: TypeAlias = Literal["living", "kitchen", "dining", "bedroom", "bathroom", "toilet", "office", "hall", "store"]


class Device(Protocol):
    def entity(self, room: str) -> str: ...

    def read(self, life: "Life", room: str, rng: np.random.Generator) -> Series: ...


@dataclass(frozen=True)
class Room:
    """doors: where it leads, which may be OUTSIDE. It is enough to name a door on one of its sides."""

    name: str
    purpose: Purpose
    doors: tuple[str, ...] = ()
    devices: tuple[Device, ...] = ()
    floor: str = TOP
    cubic_metres: float = 35


@dataclass(frozen=True)
class Person:
    """out_share, desk_share: the weekdays spent at work or school, and at a desk at home. The rest are free."""

    name: str
    bedroom: str = "bedroom"
    out_share: float = 1
    desk_share: float = 0
    rises_at: float = 6.8
    returns_at: float = 17.5
    retires_at: float = 22.8
    night_visits: float = 0.6
    has_phone: bool = True


@dataclass(frozen=True)
class Home:
    """holidays: the days on which nobody is in, counted from the date on which the history starts.

    dropouts_a_week: how often each device is unavailable for a while, beside the `faults`.
    """

    rooms: tuple[Room, ...]
    people: tuple[Person, ...]
    timezone: str = "Europe/Berlin"
    cat: bool = False
    vacuum: bool = False
    guests_a_week: float = 0.5
    holidays: range = range(0)
    heartbeat: bool = True
    dropouts_a_week: float = 0.2
    faults: tuple["Fault", ...] = ()

    def __post_init__(self) -> None:
        named = {door for room in self.rooms for door in room.doors} | {person.bedroom for person in self.people}
        if unknown := named - {OUTSIDE, *self.by_name}:
            raise ValueError(f"The home has no room named {min(unknown)!r}.")
        if shut_in := self.by_name.keys() - self.routes[OUTSIDE].keys():
            raise ValueError(f"There is no way out of the room {min(shut_in)!r}.")

    @cached_property
    def by_name(self) -> dict[str, Room]:
        return {room.name: room for room in self.rooms}

    @cached_property
    def neighbours(self) -> dict[str, list[str]]:
        doors = {frozenset((room.name, door)) for room in self.rooms for door in room.doors}
        places = [*self.by_name, OUTSIDE]
        return {place: [other for other in places if frozenset((place, other)) in doors] for place in places}

    @cached_property
    def routes(self) -> dict[str, dict[str, tuple[str, ...]]]:
        """From each place to each other, the places that one enters on the shortest way."""
        return {origin: self._routes_from(origin) for origin in self.neighbours}

    def rooms_for(self, *purposes: Purpose) -> list[str]:
        """The rooms of the first of these purposes that the home has a room for, or else its first room."""
        found = ([room.name for room in self.rooms if room.purpose == purpose] for purpose in purposes)
        return next(filter(None, found), [self.rooms[0].name])

    def _routes_from(self, origin: str) -> dict[str, tuple[str, ...]]:
        routes: dict[str, tuple[str, ...]] = {origin: ()}
        reached = [origin]
        for place in reached:
            for other in self.neighbours[place]:
                if other not in routes:
                    routes[other] = (*routes[place], other)
                    reached.append(other)
        return routes
