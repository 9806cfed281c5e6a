"""Convert a model of format 1, which was one room's.

Its numeric sensors, its mixture and what labels taught it carry over. Its rules for on/off sensors become the priors of
the filter, with the timeout that it had learnt.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from occupancy.features.definition import Feature, Mix, Shape
from occupancy.features.extraction import FeatureSet
from occupancy.features.grid import Clock
from occupancy.features.numeric import NumericSensor
from occupancy.features.quality import Flag
from occupancy.mixture import Mixture
from occupancy.model.counting import Counter
from occupancy.model.forecast import Forecaster
from occupancy.model.labels import Calibration
from occupancy.model.layout import RESTING, STILL, TOP, Layout
from occupancy.model.odds import expit
from occupancy.model.parameters import Parameters
from occupancy.model.priors import Purpose, prior_parameters
from occupancy.model.room import Room
from occupancy.model.room_states import Pooling, States
from occupancy.readings import SECOND, Values
from occupancy.sensors.channels import Channel
from occupancy.sensors.kinds import Kind
from occupancy.sensors.limits import Limits

_NEVER = 1e-6  # a second


def from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """The fields of its `Model`."""
    senses, events = stored["senses"], stored["senses"]["events"]
    sensors = tuple(NumericSensor(**gauge | {"kind": Kind(gauge["kind"])}) for gauge in senses["gauges"])
    layout = _layout(events)
    numeric = tuple(
        Feature(sign["gauge"], Shape(sign["shape"]), Mix(*sign["mix"]), sign["trust"], sign["zero"], sign["even"])
        for sign in senses["gauge_signs"]
    )
    roles = [trigger["role"] == "sees" for trigger in events["triggers"]]
    pooled = ("seen",) * any(roles) + ("handled",) * (not all(roles))
    rooms = tuple(senses.get("rooms", ()))
    feature_set = FeatureSet(sensors, numeric, pooled, events["timeout"] or 1, senses["raw"], rooms)
    return {
        "layout": replace(layout, clock=Clock(senses["timezone"])),
        "parameters": _parameters(layout, events),
        "numeric": tuple(Channel(TOP, sensor.name, TOP, sensor.kind, False) for sensor in sensors),
        "rooms": {TOP: _room(stored, feature_set, sleeps=bool(events["stay"]))},
        "doubts": {TOP: tuple(Flag(*flag) for flag in stored["flags"])},
        "forecasters": {TOP: Forecaster.of(expit(_array(stored["rhythm"])[:-1]))},
        "window": stored["window"] and tuple(stored["window"]),
        "occupied": {TOP: _array(stored["occupied"])},
    }


def _layout(events: dict[str, Any]) -> Layout:
    channels = tuple(map(_channel, events["triggers"]))
    phones = sum(channel.kind is Kind.PERSON for channel in channels)
    fixed = [trigger for trigger in events["triggers"] if trigger["kind"] != Kind.DEVICE_COUNT]
    exits = tuple(index for index, trigger in enumerate(fixed) if trigger["role"] == "exit" and not events["shut_in"])
    sticky = tuple(index for index, trigger in enumerate(fixed) if trigger["sticks"])
    return Layout(
        {TOP: None},
        (TOP,),
        (),
        bool(exits or phones),
        max(phones, 1),
        channels,
        exits,
        sticky,
        sleeps_shut=events["shut_in"],
    )


def _channel(trigger: dict[str, Any]) -> Channel:
    kind = Kind(trigger["kind"])
    if kind is Kind.DEVICE_COUNT:
        return Channel(TOP, trigger["name"], TOP, Kind.PERSON, True)
    if kind is Kind.UNKNOWN:
        kind = Kind.MOTION if trigger["role"] == "sees" else Kind.CONTACT
    return Channel(TOP, trigger["name"], TOP, kind, True, limits=Limits(on=trigger["hold"] or None))


def _parameters(layout: Layout, events: dict[str, Any]) -> Parameters:
    """Where it kept someone inside through hours of silence, they come to rest, and leave only by the way out."""
    prior = prior_parameters(layout, [Purpose.SLEEP if events["stay"] else Purpose.OTHER])
    movement, rise, rate = prior.movement, prior.detection.rise.copy(), SECOND / max(events["timeout"], SECOND) / 2
    rise[:, STILL] = rate / max(len(rise), 1)
    if layout.watched and not layout.exits:
        movement = replace(movement, stir=np.full(1, rate), depart=np.minimum(movement.depart, [np.inf, rate, np.inf]))
    if events["stay"]:
        stay = _array(events["stay"])[::2, None] / SECOND
        held = stay > 2 * events["timeout"] / SECOND + 3600
        gated = bool(layout.exits or events["shut_in"])
        rise[:, RESTING] = _NEVER
        movement = replace(
            movement,
            doze=np.where(held, 1 / 300, _NEVER),
            wake=1 / movement.rouse / stay,
            going=movement.going * np.where(held & (not gated), 0.01, 1),
        )
    return Parameters(movement, replace(prior.detection, rise=rise, background=prior.detection.background / 100))


def _room(stored: dict[str, Any], feature_set: FeatureSet, *, sleeps: bool) -> Room:
    """sleeps: it had one more feature and coordinate, for someone still inside. Both are marginalised out."""
    kept = slice(-1 if sleeps else None)
    mixture, pooling = Mixture.from_dict(stored["mixture"]), _array(stored["pooling"])
    if sleeps:
        mixture, pooling = replace(mixture, alpha=np.delete(mixture.alpha, -2, axis=1)), pooling[kept, kept]
    named = {name: _array(values) for name, values in stored["states"].items()}
    states = States(mixture, Pooling(pooling), named["occupied"], named["levels"], named["profiles"][:, kept])
    lesson, counter = stored["lesson"], stored["counter"]
    return Room(
        feature_set,
        states,
        _array(stored["rhythm"]),
        stored["typical"],
        lesson and Calibration(lesson["gain"], *_terms(lesson, kept), _array(lesson["by_slot"])),
        counter and Counter(*_terms(counter, kept), counter["most"]),
    )


def _terms(stored: dict[str, Any], kept: slice) -> tuple[Values, Values, Values]:
    return _array(stored["by_state"]), _array(stored["by_sign"])[kept], _array(stored["centres"])[kept]


def _array(values: list[Any]) -> Values:
    return np.array(values, dtype=float)
