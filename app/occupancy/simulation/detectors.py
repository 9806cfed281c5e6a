"""Devices that are either on or off."""

from dataclasses import dataclass

import numpy as np

from occupancy.readings import HOUR, MINUTE, SECOND, Series, Times
from occupancy.simulation.diary import Activity
from occupancy.simulation.life import Life, stream
from occupancy.simulation.plan import OUTSIDE
from occupancy.simulation.spans import Spans


@dataclass(frozen=True)
class Pir:
    """sensitivity: the chance that it sees one step. also_sees: rooms of which it has a glimpse through a door.

    pets: how large the cat looks to it, where a person is 1.
    """

    hold_seconds: float = 60
    sensitivity: float = 0.85
    also_sees: tuple[str, ...] = ()
    pets: float = 0.35
    false_alarms_a_day: float = 0.15
    name: str = "motion"

    def entity(self, room: str) -> str:
        return f"binary_sensor.{room}_{self.name}"

    def read(self, life: Life, room: str, rng: np.random.Generator) -> Series:
        seen = [life.now_and_then(self.false_alarms_a_day, rng)]
        for movers, size in ((life.people, 1), (life.cat, self.pets), (life.vacuum, 0.12)):
            for place, view in ((room, 1), *((other, 0.12) for other in self.also_sees)):
                moved = movers.movements(place)
                seen.append(moved.times[rng.random(len(moved.times)) < self.sensitivity * size * view * moved.sizes])
        return Spans.after(np.concatenate(seen), self.hold_seconds * SECOND).state("motion")


@dataclass(frozen=True)
class Radar:
    """It sees people who sit still, but loses sleepers for a while, and takes the cat and the vacuum for people."""

    hold_seconds: float = 30
    name: str = "presence"

    def entity(self, room: str) -> str:
        return f"binary_sensor.{room}_{self.name}"

    def read(self, life: Life, room: str, rng: np.random.Generator) -> Series:
        ghosts = _spells(life.now_and_then(0.4, rng), 2 * MINUTE, rng)
        losses = _spells(life.now_and_then(14, rng), 5 * MINUTE, rng)
        still = life.people.stays(room, Activity.SLEEP, Activity.READ).count_at(losses.starts) > 0
        alone = life.people.stays(room).count_at(losses.starts) == 1
        others = life.cat.stays(room, Activity.CHORE) + life.vacuum.stays(room, Activity.WALK)
        seen = (life.people.stays(room) + others + ghosts).extended(self.hold_seconds * SECOND)
        return _without(seen, losses.take(still & alone), "occupancy")


@dataclass(frozen=True)
class BedMat:
    """It lies under one person, who now and then rolls off it. The cat sometimes sleeps on it."""

    sleeper: str
    name: str = "bed"

    def entity(self, room: str) -> str:
        return f"binary_sensor.{room}_{self.name}_pressure"

    def read(self, life: Life, room: str, rng: np.random.Generator) -> Series:
        rolled_off = _spells(life.now_and_then(10, rng), 40 * SECOND, rng, spread=1.6)
        naps = life.cat.stays(room, Activity.SLEEP)
        lying = life.residents[self.sleeper].stays(room, Activity.LIE, Activity.SLEEP)
        return _without(lying + naps.take(rng.random(len(naps)) < 0.1), rolled_off, None)


@dataclass(frozen=True)
class Door:
    """The way out is shut behind one. An inner door is mostly shut for privacy, and otherwise mostly left open."""

    to: str = OUTSIDE

    def entity(self, room: str) -> str:
        return "binary_sensor.front_door" if self.to == OUTSIDE else f"binary_sensor.{room}_door"

    def read(self, life: Life, room: str, rng: np.random.Generator) -> Series:
        sides = ((room, self.to), (self.to, room))
        times = np.array(sorted(at for at, left, entered in life.people.crossings if (left, entered) in sides), int)
        opened = _spells(times - SECOND, 7 * SECOND, rng, spread=0.7)
        if self.to != OUTSIDE:
            private = life.people.stays(room, Activity.TOILET, Activity.SHOWER, Activity.LIE, Activity.SLEEP)
            wanted = private.count_at(times + 20 * SECOND) + private.count_at(times + 2 * MINUTE) > 0
            left_open = rng.random(len(times)) < np.where(wanted, 0.25, 0.85)
            opened += Spans(times[:-1], times[1:]).take(left_open[:-1])
        return opened.state("door")


@dataclass(frozen=True)
class Tv:
    def entity(self, room: str) -> str:
        return f"media_player.{room}_tv"

    def read(self, life: Life, room: str, rng: np.random.Generator) -> Series:
        return left_running(life, room, Activity.WATCH).state("tv")


@dataclass(frozen=True)
class Phone:
    """It is late to notice a coming and later still a going, is sometimes left behind, and drops off the Wi-Fi."""

    owner: str

    def entity(self, room: str) -> str:
        return f"person.{self.owner}"

    def read(self, life: Life, room: str, rng: np.random.Generator) -> Series:
        home = life.residents[self.owner].stays().merged()
        arrivals, departures = _spells(home.starts, 40 * SECOND, rng).ends, _spells(home.ends, 4 * MINUTE, rng).ends
        noticed = Spans(arrivals, departures).take(arrivals < departures)
        forgotten = Spans(home.ends[:-1], arrivals[1:]).take(rng.random(len(arrivals[1:])) < 0.03)
        return _without(noticed + forgotten, _spells(life.now_and_then(0.25, rng), 12 * MINUTE, rng), None)


@dataclass(frozen=True)
class VacuumState:
    def entity(self, room: str) -> str:
        return "vacuum.robot"

    def read(self, life: Life, room: str, rng: np.random.Generator) -> Series:
        return life.vacuum.stays(None, Activity.WALK).state()


def left_running(life: Life, room: str, activity: Activity) -> Spans:
    """When the appliance for an activity is on. That is through short breaks, and at times long after."""
    rng = stream(life.seed, f"{activity.name} in {room}")
    used = life.people.stays(room, activity).extended(5 * MINUTE).merged().extended(-5 * MINUTE)
    return used.extended((rng.random(len(used)) < 0.1) * rng.exponential(HOUR / 2, len(used)))


def _spells(starts: Times, median: float, rng: np.random.Generator, spread: float = 1) -> Spans:
    return Spans.after(starts, rng.lognormal(np.log(median), spread, len(starts)))


def _without(spans: Spans, gaps: Spans, device_class: str | None) -> Series:
    times = spans.state().merged(gaps.state()).times
    return Series(times, (spans.count_at(times) > 0) * (gaps.count_at(times) == 0) * 1.0, (), device_class).changes()
