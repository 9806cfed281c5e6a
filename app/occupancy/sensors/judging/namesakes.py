"""Entities that only share their device's name with a contact, a CO2 sensor or a phone."""

import numpy as np

from occupancy.readings import DAY, Series
from occupancy.sensors.coding import is_on_off
from occupancy.sensors.judging.room import Room
from occupancy.sensors.kinds import CONTACTS, Kind
from occupancy.sensors.steps import even_times, held, span_of

_AWAY_SHARE = 0.03


def objection(room: Room, name: str) -> str | None:
    """Why it is not what its name proposes."""
    kind, series = room.alone[name].kind, room.readings[name].known()
    if kind is Kind.PERSON:
        return _as_phone(room, name)
    if kind is Kind.DEVICE_COUNT and ((series.values < 0).any() or _goes_one_way(series)):
        return "It is named like a count of people or their devices, but its values are not such a count."
    if kind not in (*CONTACTS, Kind.CO2) or room.is_vouched_for(name):
        return None
    main = room.main_sensor(name)
    if kind is Kind.CO2:
        unlike = (
            is_on_off(series) or _goes_one_way(series) or (main and not _move_together(series, room.readings[main]))
        )
        return (
            "It is named after a CO2 sensor, but its values are not those of one." if len(series) and unlike else None
        )
    behaviour = room.behaviours[name]
    if not room.is_plain(name) or (main and (behaviour.rests_on or behaviour.follows_the_day)):
        return "It is named after a contact, but behaves like its status or one of its settings."
    return None


def _as_phone(room: Room, name: str) -> str | None:
    """Without Home Assistant's word for it, it may be any device's connection until it has been seen to leave."""
    behaviour = room.behaviours[name]
    in_doubt = not name.startswith(("person.", "zone.")) and (
        behaviour.span >= 3 * DAY or not name.startswith("device_tracker.")
    )
    stays = in_doubt and behaviour.share > 1 - _AWAY_SHARE
    return "It is hardly ever away, so it is taken for a device that stays at home." if stays else None


def _goes_one_way(series: Series) -> bool:
    """As a battery or a counter does."""
    steps = np.diff(series.values)
    return span_of(series) >= 2 * DAY and bool(abs(steps.sum()) > 0.8 * np.abs(steps).sum() > 0) and len(steps) > 3


def _move_together(one: Series, other: Series) -> bool:
    if span_of(one) < DAY:
        return bool(len(one) and np.ptp(one.values))
    pairs = np.array([held(series, even_times(one)) for series in (one, other)])
    pairs = pairs[:, np.isfinite(pairs).all(axis=0)]
    if not pairs.size or not np.ptp(pairs[1]):
        return True  # the other has nothing to say
    return bool(np.ptp(pairs[0]) and np.corrcoef(pairs)[0, 1] > 0.3)
