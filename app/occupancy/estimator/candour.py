"""Whether the sensors have shown anything of people, and what to own up to when they have not."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from occupancy.estimator.events import Events
from occupancy.estimator.gauges import Gauge
from occupancy.estimator.signs import Mix, Shape, Sign
from occupancy.estimator.triggers import Role
from occupancy.estimator.unmanned import is_daylight, only_cycles
from occupancy.readings import DAY, HOUR, Readings, Times, Values
from occupancy.sensors.kinds import Kind


@dataclass(frozen=True, slots=True)
class Flag:
    code: str
    message: str


NEVER_USED = Flag(
    "never_used",
    "No sensor has shown anyone in this space yet. It reads as empty until one clearly does; retrain after some use.",
)
NO_SIGNAL = Flag(
    "no_signal",
    "The sensors are constant or only noise, and carry no sign of people. Add motion, CO2, sound or power, "
    "or give labels.",
)
DAY_NIGHT = Flag(
    "day_night",
    "The sensors only follow the time of day or a machine's cycle, so they do not tell occupied from empty. "
    "Add motion, CO2, sound or power, or give labels.",
)
WEAK_SENSORS = Flag(
    "weak_sensors",
    "Only temperature, humidity or the like vary here, and sun and heating move them as people do. "
    "Add motion, CO2, sound or power, or give labels.",
)
SPEECHLESS = (NO_SIGNAL, DAY_NIGHT)  # with these there is no answer until there are labels

_AMBIENT = (Kind.TEMPERATURE, Kind.HUMIDITY)
_SUNLIT = (*_AMBIENT, Kind.LIGHT, Kind.UNKNOWN)
_CO2_SWING = 0.12  # of the floor. Outdoor air alone swings nearly this much.
_CLOCKWORK = 0.9
_UNMANNED = {Kind.LIGHT: is_daylight, Kind.POWER: only_cycles, Kind.SWITCH: only_cycles}
_GHOSTS_A_DAY = 0.5
# What would count as use on a gauge that has only ever read zero, in lux and watts.
_FIRST_USE = {Kind.LIGHT: 30.0, Kind.POWER: 10.0}


class Life(Enum):
    STILL = auto()
    CLOCKWORK = auto()
    LIVELY = auto()


def life_of(gauge: Gauge, times: Times, values: Values) -> Life:
    """values: at the training rows, the first of which have `times`."""
    known = values[np.isfinite(values)]
    low, middle, high = np.quantile(known, [0.002, 0.5, 0.998])
    if np.ptp(known) == 0 or (gauge.kind is Kind.CO2 and high - gauge.floor < _CO2_SWING * gauge.floor):
        return Life.STILL
    timed = np.isfinite(values[: len(times)])
    times, values = times[timed], values[: len(times)][timed]
    if len(times) < 0.5 * len(known):
        return Life.LIVELY
    if gauge.kind is Kind.ENERGY:
        return Life.LIVELY
    if high - middle < 2.5 * (middle - low) and _is_noise(times, values):
        return Life.STILL
    unmanned = _UNMANNED.get(gauge.kind)
    if unmanned and unmanned(times, values - gauge.floor):
        return Life.CLOCKWORK
    return Life.CLOCKWORK if gauge.kind in _SUNLIT and _is_clockwork(times, values) else Life.LIVELY


def review(
    gauges: list[Gauge], lives: list[Life], signs: list[Sign], events: Events, readings: Readings, hours: float
) -> tuple[list[Sign], tuple[Flag, ...]]:
    """The signs to go by, and the flags."""
    lively = {gauge.kind for gauge, life in zip(gauges, lives, strict=True) if life is Life.LIVELY}
    lively &= {gauges[sign.gauge].kind for sign in signs}
    telling = [sign for sign in signs if lives[sign.gauge] is Life.LIVELY]
    if lively - set(_AMBIENT) or _used(events, readings, hours):
        return telling, ()
    idle = [
        index for index, gauge in enumerate(gauges) if gauge.kind not in _SUNLIT and lives[index] is not Life.CLOCKWORK
    ]
    if events.triggers or idle:
        watchful = [_on_watch(index, gauges[index]) for index in idle]
        return watchful, (NEVER_USED,)
    if lively:
        return telling, (WEAK_SENSORS,)
    anything = signs or [_on_watch(index, gauge) for index, gauge in enumerate(gauges)]
    return anything, (DAY_NIGHT if Life.CLOCKWORK in lives else NO_SIGNAL,)


def _used(events: Events, readings: Readings, hours: float) -> bool:
    """More than the odd false alarm. Rows without times say nothing either way."""
    fired = 0.0
    for trigger in events.triggers:
        if trigger.name not in readings:
            return True
        spells, _ = trigger.spells(readings[trigger.name])
        fired += np.count_nonzero((spells.rose == spells.since) | (spells.value * (trigger.role is Role.SEES) > 0))
        fired += np.diff(spells.since)[spells.value[:-1] * (trigger.role is Role.SEES) > 0].sum() // HOUR
    return fired > _GHOSTS_A_DAY * hours * HOUR / DAY


def _on_watch(index: int, gauge: Gauge) -> Sign:
    """A sign that stays at rest for all that the gauge has shown, and answers to much more."""
    top = gauge.floor + (gauge.rest - gauge.floor) / 0.02
    even = max(top - gauge.floor, 0.15 * abs(gauge.floor)) or _FIRST_USE.get(gauge.kind, 0.1)
    sign = Sign(index, Shape.LEVEL, Mix(1), 1.0, top, even)
    return (
        replace(sign, shape=Shape.RISE, mix=Mix(1, earlier=-1), zero=0, even=0.05)
        if gauge.kind is Kind.ENERGY
        else sign
    )


def _is_noise(times: Times, values: Values) -> bool:
    """A reading says nothing of the one an hour later, as it would where people stay."""
    later = times.searchsorted(times + HOUR)
    pairs = np.flatnonzero(later < len(times))
    if len(pairs) < 24:
        return False
    return bool(np.mean((values[later[pairs]] - values[pairs]) ** 2) > 1.7 * values.var())


def _is_clockwork(times: Times, values: Values) -> bool:
    """Every whole day is one smooth wave, of the same shape. People come and go in steps, and not alike each day."""
    days, hours = (times - times[0]) // DAY, (times - times[0]) % DAY // HOUR
    cells = np.unique(days, return_inverse=True)[1] * 24 + hours
    counts = np.bincount(cells, minlength=(cells.max() // 24 + 1) * 24).reshape(-1, 24)
    whole = (counts > 0).all(axis=1)
    if whole.sum() < 3:
        return False
    waves = np.bincount(cells, values, counts.size).reshape(-1, 24)[whole] / counts[whole]
    waves -= waves.mean(axis=1, keepdims=True)
    sizes = np.linalg.norm(waves, axis=1)
    jumps = (np.abs(np.diff(values)) > 0.3 * np.ptp(waves)) & (np.diff(times) <= HOUR // 4)
    if sizes.min() <= 0.05 * sizes.max() or jumps.sum() > 0.5 * len(waves):
        return False
    waves /= sizes[:, None]
    alike = waves @ waves.mean(axis=0) / (np.linalg.norm(waves.mean(axis=0)) + 1e-9)
    power = np.abs(np.fft.rfft(waves)) ** 2
    smooth = power[:, :4].sum(axis=1) / power.sum(axis=1)
    return bool(np.quantile(alike, 0.2) > _CLOCKWORK and np.median(smooth) > 0.97)
