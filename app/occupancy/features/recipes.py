"""The features that each kind of sensor gives, and what each is worth."""

from dataclasses import replace

from occupancy.features.definition import Feature, Mix, Shape
from occupancy.sensors.kinds import Kind


def _level(mix: Mix, weight: float) -> Feature:
    return Feature(0, Shape.LEVEL, mix, weight)


def _rise(weight: float) -> Feature:
    return Feature(0, Shape.RISE, Mix(0.5, 0.5, earlier=-1), weight)


def _lift(weight: float) -> Feature:
    return Feature(0, Shape.LIFT, Mix(0.5, 0.5, usual=-1), weight)


def _flux(weight: float) -> Feature:
    return Feature(0, Shape.FLUX, Mix(flux=1), weight)


# Excess plus rise is the source term C − C₀ + τ dC/dt, for air that is changed about every 45 minutes.
_SOURCE = Mix(1, 1, earlier=-1, baseline=-1)
_STEADY, _STEADY_EXCESS = Mix(0.3, 0.7), Mix(0.3, 0.7, baseline=-1)
_AT_ONCE = Mix(1)
_EXCESS = Mix(1, baseline=-1)  # whatever is left on for a whole day becomes the baseline

_RECIPES = {
    Kind.CO2: [_level(_SOURCE, 0.45), _rise(0.15), _lift(0.3)],
    Kind.VOC: [_level(_SOURCE, 0.15), _lift(0.15)],
    Kind.TEMPERATURE: [_rise(0.1), _lift(0.2)],
    Kind.HUMIDITY: [_lift(0.1), _flux(0.2)],
    Kind.LIGHT: [_level(_EXCESS, 0.5)],
    Kind.SOUND: [_level(_STEADY_EXCESS, 0.5)],
    Kind.POWER: [_level(_EXCESS, 0.8), _flux(0.3)],
    Kind.ENERGY: [_rise(0.6)],
    Kind.DEVICE_COUNT: [_level(_STEADY, 0.8), _flux(0.3)],
    Kind.MOTION: [_level(_STEADY, 1.0)],
    Kind.PRESENCE: [_level(_AT_ONCE, 1.0)],
    Kind.PRESSURE_MAT: [_level(_AT_ONCE, 1.0)],
    Kind.MEDIA: [_level(_EXCESS, 0.6)],
    Kind.SWITCH: [_level(_EXCESS, 0.6)],
}
_RESTING = [_level(Mix(0.5, 0.5), 0.5), _flux(0.15)]
# In long means, a machine that cycles is part of the baseline.
_CYCLING = [_level(Mix(0.15, 0.1, earlier=0.75, baseline=-1), 0.8)]
_DRIFTING = [_lift(0.15), _flux(0.05)]


def recipe(kind: Kind, *, rests: bool, slow: bool, timed: bool, cycles: bool) -> list[Feature]:
    """rests: it spends much of its time at a floor. slow: its readings are already means. timed: it has a history.

    cycles: a machine switches on and off on it all day.
    """
    features = _CYCLING if cycles else _RECIPES.get(kind, _RESTING if rests else _DRIFTING)
    if not timed:
        return [_level(_AT_ONCE, sum(feature.weight for feature in features))]
    if slow:
        return [
            replace(feature, mix=feature.mix._replace(now=feature.mix.now + feature.mix.recent, recent=0))
            for feature in features
        ]
    return features
