"""A simulated flat of two people, with noisy sensors, outages, and one sensor that has died."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from occupancy.readings import DAY, MINUTE, Readings, Series, Values
from occupancy.simulation.separate_rooms import routine
from occupancy.simulation.separate_rooms.routine import DAY_MINUTES


@dataclass(frozen=True, slots=True)
class SimulatedRoom:
    """truth: people present, each minute."""

    readings: Readings
    truth: Series


def simulate_rooms(end: int, days: int = 14, seed: int = 0) -> dict[str, SimulatedRoom]:
    """Each room's history for the `days` up to `end`. The residents keep UTC."""
    rng = np.random.default_rng(seed)
    first_day = end // DAY - days
    times = first_day * DAY + np.arange((days + 1) * DAY_MINUTES) * MINUTE
    places = np.stack([routine.whereabouts(first_day, days + 1, share, rng) for share in (0.7, 0.0)])
    living, kitchen, office, bedroom, hallway = (
        _Room(times, (places == place).sum(axis=0).astype(float), rng)
        for place in (routine.LIVING_ROOM, routine.KITCHEN, routine.OFFICE, routine.BEDROOM, routine.HALLWAY)
    )
    home = {
        "Living room": (
            living,
            {
                "motion": living.motion(0.2),
                "co2": living.co2(70),
                "illuminance": living.light(),
                "tv_power": living.power(90),
            },
        ),
        "Kitchen": (
            kitchen,
            {"motion": kitchen.motion(0.7), "temperature": kitchen.temperature(), "humidity": kitchen.dying_humidity()},
        ),
        "Office": (
            office,
            {
                "motion": office.motion(0.25),
                "co2": office.co2(30),
                "illuminance": office.light(),
                "desk_power": office.power(60),
            },
        ),
        "Bedroom": (
            bedroom,
            {"motion": bedroom.motion(0.01), "co2": bedroom.co2(45), "temperature": bedroom.temperature()},
        ),
        "Hallway": (hallway, {"motion": hallway.motion(0.95)}),
    }

    def clipped(series: Series) -> Series:
        return series.take((series.times > end - days * DAY) & (series.times <= end))

    return {
        name: SimulatedRoom({sensor: clipped(s) for sensor, s in readings.items()}, clipped(Series(times, room.people)))
        for name, (room, readings) in home.items()
    }


@dataclass(frozen=True, slots=True)
class _Room:
    times: NDArray[np.int64]
    people: Values
    rng: np.random.Generator

    def motion(self, chance_a_minute: float) -> Series:
        """It sees everyone who comes in, misses those who sit still, and now and then fires for nothing."""
        entering = np.diff(self.people, prepend=0) > 0
        chance = 1 - (1 - chance_a_minute) ** self.people + 1e-4
        return self._reported((entering | (self.rng.random(len(self.times)) < chance)).astype(float), None, "motion", 0)

    def co2(self, cubic_metres: float) -> Series:
        excess = _lagged(self.people * 17_000 / cubic_metres, 60)  # one air change an hour
        return self._reported(np.round(425 + excess + self._noise(7)), "ppm", "carbon_dioxide", 2)

    def light(self) -> Series:
        clouds = np.repeat(self.rng.uniform(0.3, 1, len(self.times) // DAY_MINUTES), DAY_MINUTES)
        lux = 160 * clouds * np.maximum(self._sun() - 0.25, 0) + 280 * (self.people > 0)
        return self._reported(np.round(lux * (1 + self._noise(0.02))), "lx", "illuminance", 1)

    def power(self, watts: float) -> Series:
        wanted = np.repeat(self.rng.random(len(self.times) // 120) < 0.8, 120)
        return self._reported(np.round(2 + (watts + self._noise(4)) * (wanted & (self.people > 0))), "W", "power", 1)

    def temperature(self) -> Series:
        degrees = 20.3 + 0.4 * self._sun() + _lagged(0.6 * self.people, 50) + self._noise(0.03)
        return self._reported(np.round(degrees, 1), "°C", "temperature", 1)

    def dying_humidity(self) -> Series:
        percent = np.round(44 + _lagged(6 * self.people, 30) + self._noise(0.3))
        percent[len(percent) // 2 :] = np.nan
        return self._reported(percent, "%", "humidity", 0)

    def _sun(self) -> Values:
        return -np.cos(2 * np.pi * (self.times % DAY) / DAY)

    def _noise(self, spread: float) -> Values:
        return self.rng.normal(0, spread, len(self.times))

    def _reported(self, values: Values, unit: str | None, device_class: str, outages_a_week: int) -> Series:
        """As a hub records it: changes only, and unavailable now and then."""
        for start in self.rng.integers(len(values), size=outages_a_week * len(values) // (7 * DAY_MINUTES)):
            values[start : start + self.rng.integers(20, 240)] = np.nan
        units = () if unit is None else ((int(self.times[0]), unit),)
        return Series(self.times, values, units, device_class).changes()


def _lagged(target: Values, minutes: float) -> Values:
    return np.array(list(accumulate(target.tolist(), lambda level, goal: level + (goal - level) / minutes)))
