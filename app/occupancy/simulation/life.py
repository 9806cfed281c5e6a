"""All that happens in a home, arranged for its devices to sense."""

from collections import defaultdict
from functools import cached_property
from random import Random
from zlib import crc32

import numpy as np

from occupancy.readings import DAY, MINUTE, Times, Values
from occupancy.simulation.days import plan_days
from occupancy.simulation.diary import Activity, Diary
from occupancy.simulation.movement import Movements, movements_during
from occupancy.simulation.plan import OUTSIDE, Home
from occupancy.simulation.roamers import cat_diary, vacuum_diary
from occupancy.simulation.routines import guest_diaries, resident_diary
from occupancy.simulation.spans import Spans

_LATITUDE = np.radians(50)


def stream(seed: int, name: str) -> np.random.Generator:
    """Each part has chance of its own, so that adding a cat or a sensor to a home does not change its people."""
    return np.random.default_rng([seed, crc32(name.encode())])


class Whereabouts:
    """The stays and movements indoors of some diaries."""

    def __init__(self, diaries: list[Diary], seed: int, name: str) -> None:
        self._seed, self._name = seed, name
        self.crossings = [crossing for diary in diaries for crossing in diary.crossings]
        periods = defaultdict(list)
        for diary in diaries:
            for start, end, place, activity in diary.stays:
                periods[place, activity].append((start, end))
        self._stays: dict[tuple[str, Activity], Spans] = {
            (place, activity): Spans.of(*np.transpose(found))
            for (place, activity), found in periods.items()
            if place != OUTSIDE and activity != Activity.DOCKED
        }
        self._movements: dict[str, Movements] = {}

    def stays(self, room: str | None = None, *activities: Activity) -> Spans:
        """In that room or any, at one of those activities or any."""
        chosen = (
            spans
            for (place, activity), spans in self._stays.items()
            if room in (None, place) and (not activities or activity in activities)
        )
        return sum(chosen, Spans.of((), ()))

    def movements(self, room: str) -> Movements:
        if room not in self._movements:
            stays = {activity: spans for (place, activity), spans in self._stays.items() if place == room}
            self._movements[room] = movements_during(stays, stream(self._seed, f"{self._name} in {room}"))
        return self._movements[room]


class Life:
    """minutes: the times at which slow quantities are worked out, in whole days."""

    def __init__(self, home: Home, start: int, end: int, seed: int) -> None:
        def chance(name: str) -> Random:
            return Random(f"{seed} {name}")

        self.home, self.seed = home, seed
        self.days = days = plan_days(home, start, end, chance("days"))
        self.minutes: Times = np.arange(days[0].at(0), days[0].at(0) + len(days) * DAY, MINUTE)
        residents = {p.name: resident_diary(home, n, days, chance(p.name)) for n, p in enumerate(home.people)}
        self.residents = {name: Whereabouts([diary], seed, name) for name, diary in residents.items()}
        self.people = Whereabouts([*residents.values(), *guest_diaries(home, days, chance("guests"))], seed, "people")
        self.cat = Whereabouts([cat_diary(home, days, chance("cat"))] if home.cat else [], seed, "cat")
        self.vacuum = Whereabouts([vacuum_diary(home, days, chance("vacuum"))] if home.vacuum else [], seed, "vacuum")
        self._crowds: dict[tuple[str | None, tuple[Activity, ...]], Values] = {}

    def crowd(self, room: str | None, *activities: Activity) -> Values:
        """The number of people at each of the `minutes`."""
        if (room, activities) not in self._crowds:
            self._crowds[room, activities] = self.people.stays(room, *activities).count_at(self.minutes)
        return self._crowds[room, activities]

    def now_and_then(self, times_a_day: float, rng: np.random.Generator) -> Times:
        return rng.integers(self.minutes[0], self.minutes[-1], rng.poisson(times_a_day * len(self.days)))

    def drift(self, hours: float, rng: np.random.Generator) -> Values:
        """Something that wanders around 0 by about 1, taking about that long to change."""
        knots = np.arange(0, len(self.minutes) + hours * 60, hours * 60)
        return np.interp(np.arange(len(self.minutes)), knots, rng.normal(0, 1, len(knots)))

    @cached_property
    def hours(self) -> Values:
        """The local time of day."""
        days = np.interp(self.minutes, [day.noon for day in self.days], np.arange(len(self.days)))
        return (days * 24 + 12) % 24

    @cached_property
    def daylight(self) -> Values:
        """From 0 at night to 1 under a high sun, with the seasons and the clouds."""
        tilt = -0.41 * np.cos(2 * np.pi * np.repeat([day.of_year + 10 for day in self.days], DAY // MINUTE) / 365)
        height = np.sin(_LATITUDE) * np.sin(tilt) - np.cos(_LATITUDE) * np.cos(tilt) * np.cos(np.pi * self.hours / 12)
        rng = stream(self.seed, "weather")
        clearness = np.clip(0.6 + 0.25 * self.drift(14, rng) + 0.12 * self.drift(0.3, rng), 0.1, 1)
        light: Values = np.maximum(height + 0.05, 0) * clearness
        return light
