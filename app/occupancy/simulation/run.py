"""Let a home be lived in, and collect what its devices report beside what was true."""

from dataclasses import dataclass, replace

import numpy as np

from occupancy.readings import DAY, Readings, Series, Times, Values
from occupancy.simulation.detectors import Phone, VacuumState
from occupancy.simulation.diary import Activity
from occupancy.simulation.faults import with_dropouts
from occupancy.simulation.life import Life, stream
from occupancy.simulation.plan import TOP, Device, Home
from occupancy.simulation.spans import Spans, value_at

HEARTBEAT = "heartbeat"
DEFAULT_END = 20_500 * DAY  # Monday 2026-02-16, at midnight UTC


@dataclass(frozen=True, slots=True, eq=False)
class Simulation:
    """A space is a room, a floor, or the home itself, whose key is "". Every series has a value at `start`.

    readings: by space and entity. A space without sensors has an empty entry.
    parents: of every space but the home.
    people: the true number in each space, guests included.
    asleep: 1 while somebody is in and all who are in are asleep.
    """

    home: Home
    start: int
    end: int
    readings: dict[str, Readings]
    parents: dict[str, str]
    people: dict[str, Series]
    anyone_home: Series
    asleep: Series

    @property
    def timezone(self) -> str:
        return self.home.timezone

    @property
    def rooms(self) -> list[str]:
        return list(self.home.by_name)

    def people_at(self, space: str, times: Times) -> Values:
        return value_at(self.people[space], times)

    def reported(self, after: int, until: int) -> dict[str, Readings]:
        """The readings of a period, without the sensors that had none in it."""
        return {
            space: {name: part for name, s in readings.items() if len(part := s.take(_within(s, after, until)))}
            for space, readings in self.readings.items()
        }


def simulate(home: Home, days: float = 14, seed: int = 0, end: int = DEFAULT_END) -> Simulation:
    """The `days` up to `end`. The same arguments always give the same result."""
    start = end - int(days * DAY)
    life = Life(home, start, end, seed)

    def clipped(series: Series) -> Series:
        part = series.between(start, end)
        return replace(part, times=np.maximum(part.times, start))

    parents = {room.floor: TOP for room in home.rooms if room.floor != TOP} | {r.name: r.floor for r in home.rooms}
    stays = {TOP: life.people.stays()}
    for space in parents:
        inside = (life.people.stays(room.name) for room in home.rooms if space in (room.name, room.floor))
        stays[space] = sum(inside, Spans.of((), ()))
    readings = {space: _sense(life, space, start) for space in stays}
    if unknown := {fault.entity for fault in home.faults} - {None}.union(*readings.values()):
        raise ValueError(f"A fault names {unknown.pop()!r}, which the home does not have.")
    return Simulation(
        home,
        start,
        end,
        {space: {name: clipped(series) for name, series in found.items()} for space, found in readings.items()},
        parents,
        {space: clipped(spans.count()) for space, spans in stays.items()},
        clipped(stays[TOP].state()),
        clipped(_all_asleep(stays[TOP], life.people.stays(None, Activity.SLEEP))),
    )


def _sense(life: Life, space: str, start: int) -> Readings:
    home, readings = life.home, {}
    for device in _devices(home, space):
        entity = device.entity(space)
        rng = stream(life.seed, f"dropouts of {entity}")
        series = device.read(life, space, stream(life.seed, entity))
        readings[entity] = with_dropouts(series, life.now_and_then(home.dropouts_a_week / 7, rng), rng)
    if space == TOP and home.heartbeat:
        beats = life.minutes[::5]
        readings[HEARTBEAT] = Series(beats, np.ones(len(beats)))
    for fault in home.faults:
        for entity in (entity for entity in readings if fault.entity in (None, entity)):
            readings[entity] = fault.spoil(readings[entity], start, stream(life.seed, f"fault of {entity}"))
    return readings


def _devices(home: Home, space: str) -> tuple[Device, ...]:
    if space != TOP:
        return home.by_name[space].devices if space in home.by_name else ()
    phones = tuple(Phone(person.name) for person in home.people if person.has_phone)
    return (*phones, VacuumState()) if home.vacuum else phones


def _all_asleep(at_home: Spans, sleeping: Spans) -> Series:
    times = at_home.count().merged(sleeping.count()).times
    present = at_home.count_at(times)
    return Series.of(times, (present > 0) & (present == sleeping.count_at(times))).changes()


def _within(series: Series, after: int, until: int) -> slice:
    return slice(*np.searchsorted(series.times, [after, until], side="right"))
