"""Whether a room's numbers have shown anything of people, and the flags that say so when they have not."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from occupancy.features.automated_loads import is_daylight, only_cycles
from occupancy.features.definition import Feature, Mix, Shape
from occupancy.features.numeric import NumericSensor
from occupancy.readings import DAY, HOUR, Times, Values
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
LEARNING = Flag(
    "learning", "This space has too little history to learn from. Until it has more, it is judged as a typical one."
)
UNINFORMATIVE = (NO_SIGNAL, DAY_NIGHT)  # with these there is no answer until there are labels

_AMBIENT = (Kind.TEMPERATURE, Kind.HUMIDITY)
_SUNLIT = (*_AMBIENT, Kind.LIGHT, Kind.UNKNOWN)
_CO2_SWING = 0.12  # of the floor. Outdoor air alone swings nearly this much.
_CLOCKWORK = 0.9
_AUTOMATED = {Kind.LIGHT: is_daylight, Kind.POWER: only_cycles, Kind.SWITCH: only_cycles}
# What would count as use on a sensor that has only ever read zero, in lux and watts.
_FIRST_USE = {Kind.LIGHT: 30.0, Kind.POWER: 10.0}


class Behaviour(Enum):
    CONSTANT = auto()
    AUTOMATED = auto()
    INFORMATIVE = auto()


def behaviour_of(sensor: NumericSensor, times: Times, values: Values) -> Behaviour:
    """values: at the training rows, the first of which have `times`."""
    known = values[np.isfinite(values)]
    low, middle, high = np.quantile(known, [0.002, 0.5, 0.998])
    if np.ptp(known) == 0 or (sensor.kind is Kind.CO2 and high - sensor.floor < _CO2_SWING * sensor.floor):
        return Behaviour.CONSTANT
    timed = np.isfinite(values[: len(times)])
    times, values = times[timed], values[: len(times)][timed]
    if len(times) < 0.5 * len(known):
        return Behaviour.INFORMATIVE
    if sensor.kind is Kind.ENERGY:
        return Behaviour.INFORMATIVE
    if high - middle < 2.5 * (middle - low) and _is_noise(times, values):
        return Behaviour.CONSTANT
    automated = _AUTOMATED.get(sensor.kind)
    if automated and automated(times, values - sensor.floor):
        return Behaviour.AUTOMATED
    return Behaviour.AUTOMATED if sensor.kind in _SUNLIT and _is_clockwork(times, values) else Behaviour.INFORMATIVE


def review(
    sensors: list[NumericSensor], behaviours: list[Behaviour], features: list[Feature], *, detectors: bool, fired: bool
) -> tuple[list[Feature], tuple[Flag, ...]]:
    """The features to go by, and the flags. detectors: the room has on/off sensors. fired: they have shown use."""
    informative = {
        sensor.kind for sensor, behaviour in zip(sensors, behaviours, strict=True) if behaviour is Behaviour.INFORMATIVE
    }
    informative &= {sensors[feature.sensor].kind for feature in features}
    telling = [feature for feature in features if behaviours[feature.sensor] is Behaviour.INFORMATIVE]
    if informative - set(_AMBIENT) or fired:
        return telling, ()
    idle = [
        index
        for index, sensor in enumerate(sensors)
        if sensor.kind not in _SUNLIT and behaviours[index] is not Behaviour.AUTOMATED
    ]
    if detectors or idle:
        watchful = [_on_watch(index, sensors[index]) for index in idle]
        return watchful, (NEVER_USED,)
    if informative:
        return telling, (WEAK_SENSORS,)
    anything = features or [_on_watch(index, sensor) for index, sensor in enumerate(sensors)]
    return anything, (DAY_NIGHT if Behaviour.AUTOMATED in behaviours else NO_SIGNAL,)


def _on_watch(index: int, sensor: NumericSensor) -> Feature:
    """A feature that stays at rest for all that the sensor has shown, and answers to much more."""
    top = sensor.floor + (sensor.rest - sensor.floor) / 0.02
    scale = max(top - sensor.floor, 0.15 * abs(sensor.floor)) or _FIRST_USE.get(sensor.kind, 0.1)
    feature = Feature(index, Shape.LEVEL, Mix(1), 1.0, top, scale)
    return (
        replace(feature, shape=Shape.RISE, mix=Mix(1, earlier=-1), zero=0, scale=0.05)
        if sensor.kind is Kind.ENERGY
        else feature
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
