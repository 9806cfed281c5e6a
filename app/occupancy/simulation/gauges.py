"""Devices that report a number. Weather, heating and machines move those numbers too."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from occupancy.readings import DAY, MINUTE, Series, Values
from occupancy.simulation.detectors import left_running
from occupancy.simulation.diary import Activity
from occupancy.simulation.life import Life, stream
from occupancy.simulation.plan import OUTSIDE
from occupancy.simulation.spans import Spans


@dataclass(frozen=True, kw_only=True)
class Gauge(ABC):
    """It measures every so many minutes, and reports when the rounded value has changed."""

    name: str
    every_minutes: int = 5
    unit: ClassVar[str]
    device_class: ClassVar[str]
    decimals: ClassVar[int] = 0

    def entity(self, room: str) -> str:
        return f"sensor.{room}_{self.name}"

    def read(self, life: Life, room: str, rng: np.random.Generator) -> Series:
        times = life.minutes[:: self.every_minutes] + rng.integers(MINUTE)
        values = np.round(self.measure(life, room, rng)[:: self.every_minutes], self.decimals)
        return Series(times, values, ((0, self.unit),), self.device_class).changes()

    @abstractmethod
    def measure(self, life: Life, room: str, rng: np.random.Generator) -> Values: ...


@dataclass(frozen=True, kw_only=True)
class Co2(Gauge):
    name: str = "co2"
    every_minutes: int = 2
    unit, device_class = "ppm", "carbon_dioxide"

    def measure(self, life: Life, room: str, rng: np.random.Generator) -> Values:
        breathing = life.crowd(room) - 0.35 * life.crowd(room, Activity.SLEEP)
        next_door = sum(life.crowd(other) for other in life.home.neighbours[room] if other != OUTSIDE)
        shared = 0.12 * next_door + 0.15 * life.crowd(None) / len(life.home.rooms)
        ppm_a_minute = (breathing + shared) * 280 / life.home.by_name[room].cubic_metres
        excess = _decaying(_lagging(ppm_a_minute, 4), _air_changes(life, room))
        return 430 + excess + 14 * life.drift(30, rng) + rng.normal(0, 6, len(excess))


@dataclass(frozen=True, kw_only=True)
class Temperature(Gauge):
    name: str = "temperature"
    unit, device_class, decimals = "°C", "temperature", 1

    def measure(self, life: Life, room: str, rng: np.random.Generator) -> Values:
        heating = 1.6 * ((life.hours > 6) & (life.hours < 22)) + 2.5 * life.daylight
        people = 0.35 * life.crowd(room) + 2.5 * life.crowd(room, Activity.COOK, Activity.SHOWER)
        warmth = _lagging(heating + people - 30 * _air_changes(life, room), 70)
        return 19.5 + warmth + 0.5 * life.drift(20, rng) + rng.normal(0, 0.03, len(warmth))


@dataclass(frozen=True, kw_only=True)
class Humidity(Gauge):
    name: str = "humidity"
    unit, device_class = "%", "humidity"

    def measure(self, life: Life, room: str, rng: np.random.Generator) -> Values:
        steam = 2 * life.crowd(room) + 12 * life.crowd(room, Activity.COOK) + 45 * life.crowd(room, Activity.SHOWER)
        damp = _decaying(steam / life.home.by_name[room].cubic_metres, 0.025 + _air_changes(life, room))
        return np.minimum(46 + damp + 4 * life.drift(18, rng) + rng.normal(0, 0.3, len(damp)), 99)


@dataclass(frozen=True, kw_only=True)
class Illuminance(Gauge):
    """window_lux: what a high sun gives. Lamps are lit when that is too little, and are sometimes forgotten."""

    name: str = "illuminance"
    every_minutes: int = 2
    window_lux: float = 700
    unit, device_class = "lx", "illuminance"

    def measure(self, life: Life, room: str, rng: np.random.Generator) -> Values:
        curtains = np.where(life.crowd(room, Activity.SLEEP) > 0, 0.1, 1)
        daylight = self.window_lux * life.daylight * curtains
        used = life.people.stays(room).extended(3 * MINUTE).merged().extended(-3 * MINUTE)
        forgotten = (rng.random(len(used)) < 0.12) * rng.exponential(40 * MINUTE, len(used))
        lit = (used.extended(forgotten).count_at(life.minutes) > 0) & (curtains == 1) & (daylight < 80)
        lux: Values = daylight + lit * 110 * np.exp(0.25 * life.drift(3, rng))
        return lux * rng.normal(1, 0.02, len(lit))


@dataclass(frozen=True, kw_only=True)
class Power(Gauge):
    """used_for: the activity that draws `watts`. Without one it cycles by itself, as a fridge does."""

    name: str = "power"
    every_minutes: int = 1
    used_for: Activity | None = None
    watts: float = 80
    unit, device_class = "W", "power"

    def measure(self, life: Life, room: str, rng: np.random.Generator) -> Values:
        if self.used_for is None:
            running = (np.arange(len(life.minutes)) + 6 * life.drift(2, rng)) % 55 < 18
        else:
            running = left_running(life, room, self.used_for).count_at(life.minutes) > 0
        return 1 + running * self.watts * rng.lognormal(0, 0.08, len(running))


def _air_changes(life: Life, room: str) -> Values:
    """The share of a room's air that is replaced each minute. Wind and doors vary it, and people open the window."""
    rng = stream(life.seed, f"air in {room}")
    whims = life.now_and_then(3, rng)
    awake = life.people.stays(room).count_at(whims) > life.people.stays(room, Activity.SLEEP).count_at(whims)
    airing = Spans.after(whims, rng.lognormal(np.log(20 * MINUTE), 0.9, len(whims))).take(awake)
    return (0.9 * np.exp(0.4 * life.drift(5, rng)) + 5 * (airing.count_at(life.minutes) > 0)) / 60


def _lagging(target: Values, minutes: float) -> Values:
    return _decaying(target / minutes, np.full(len(target), 1 / minutes))


def _decaying(gain: Values, loss: Values) -> Values:
    """A level that gains so much and loses such a share each minute. Solved a day at a time, lest it overflow."""
    growth = np.exp(np.cumsum(loss.reshape(-1, DAY // MINUTE), axis=1))
    levels: Values = np.cumsum(gain.reshape(growth.shape) * growth, axis=1) / growth
    for day in range(1, len(levels)):
        levels[day] += levels[day - 1, -1] / growth[day]
    return levels.ravel()
