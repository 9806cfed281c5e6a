"""The real spaces, each with simulated sensors added that homes have and that say little or nothing of people."""

import zlib
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit, ndtri

from benchmarks.accuracy.spaces import Space
from occupancy.features.grid import DAY_SLOTS, SLOT, week_slots
from occupancy.readings import HOUR, MINUTE, Values


class _Home:
    """Each method gives one value for each of the space's rows."""

    def __init__(self, space: Space) -> None:
        self._rng = np.random.default_rng(zlib.crc32(space.name.encode()))
        self._minutes = (space.times - space.times[0]) // MINUTE
        self._hours = (week_slots(space.times, space.timezone) % DAY_SLOTS * SLOT + space.times % SLOT) / HOUR
        self._awake = (space.labels > 0) & (self._hours > 6.5) & (self._hours < 23)

    def thermostat(self) -> Values:
        lengths = np.tile([20, 35], self._minutes[-1] // 40 + 9)
        lengths = (lengths * self._rng.lognormal(0, 0.15, len(lengths))).astype(int)
        return np.repeat(1.0 - np.arange(len(lengths)) % 2, lengths)[self._minutes]

    def fridge(self) -> Values:
        return 1 + self.thermostat() * self._rng.normal(85, 3, len(self._minutes))

    def daylight(self) -> Values:
        clouds = expit(1.2 * self._drift(900) + self._drift(25))
        return np.round(1200 * clouds * np.maximum(np.sin((self._hours - 6) / 14 * np.pi), 0) ** 1.5)

    def timer(self, start: float, end: float) -> Values:
        return 1.0 * ((self._hours > start) & (self._hours < end))

    def spells(self, share: float, minutes: float) -> Values:
        return 1.0 * (self._drift(minutes) < ndtri(share))

    def used(self, share: float, minutes: float) -> Values:
        """Only while someone is there and awake."""
        return self._awake * self.spells(share, minutes)

    def _drift(self, minutes: float) -> Values:
        kept = np.exp(-1 / minutes)
        return lfilter([np.sqrt(1 - kept**2)], [1, -kept], self._rng.normal(size=self._minutes[-1] + 1))[self._minutes]


# The names give away the kind at most, and never the appliance.
_SENSORS: dict[str, tuple[str, Callable[[_Home], Values]]] = {
    "A fridge": ("plug_1_power", _Home.fridge),
    "A kettle": ("plug_2_power", lambda home: 2000 * home.used(0.04, 10)),
    "A television": ("plug_3_power", lambda home: 1 + 110 * home.used(0.3, 200)),
    "A washing machine that runs at any time": ("plug_4_power", lambda home: 500 * home.spells(0.03, 400)),
    "A water heater that runs each night": ("plug_5_power", lambda home: 2000 * home.timer(1, 4)),
    "A lamp on a timer": ("switch.plug_6", lambda home: home.timer(17, 23)),
    "Daylight under moving clouds": ("shelf_illuminance", _Home.daylight),
    "A thermostat's relay, of unknown kind": ("contactor", _Home.thermostat),
}


def _with(*sensors: tuple[str, Callable[[_Home], Values]]) -> Callable[[Space], Space]:
    def add(space: Space) -> Space:
        home = _Home(space)
        return replace(space, columns=space.columns | {name: simulate(home) for name, simulate in sensors})

    return add


BYSTANDERS = {title: _with(sensor) for title, sensor in _SENSORS.items()} | {"All eight": _with(*_SENSORS.values())}
