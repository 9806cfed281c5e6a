"""Tell when a home's night is. Its residents may sleep late or work nights, or have given no time zone."""

from collections.abc import Mapping

import numpy as np

from occupancy.features.grid import Clock, covered, hour_of_day, week_slots
from occupancy.model.layout import Flags, Layout
from occupancy.model.priors import NIGHT
from occupancy.readings import DAY, MINUTE, Series, Times
from occupancy.sensors.channels import Channel
from occupancy.sensors.kinds import Kind
from occupancy.sensors.names import is_passage
from occupancy.sensors.steps import held

_LEAST_DAYS = 3
_STRETCH = 30 * MINUTE
_ON_THE_WAY_OUT = 3 * MINUTE
_SHIFTS = np.arange(-11, 13)  # hours
_LEAST_SHIFT = 2  # a smaller one may be chance, and is learnt anyway


def home_clock(layout: Layout, events: list[Times], cleaned: Mapping[Channel, Series], timezone: str) -> Clock:
    """The clock by which the home's hours of rest are the night. events: of each detector."""
    times = np.concatenate([np.empty(0, np.int64), *events])
    if len(layout.places) == 1 or not len(times) or np.ptp(times) < _LEAST_DAYS * DAY:
        return Clock(timezone)
    stretches = times // _STRETCH + 1
    ends = covered(stretches, np.minimum(stretches + DAY // _STRETCH, stretches.max())) * _STRETCH
    resting = ~_is_busy(layout, events, ends) & ~_is_away(layout, events, cleaned, ends)
    hours = hour_of_day(week_slots(ends - 1, timezone))
    rest = np.bincount(hours, resting, 24) / np.maximum(np.bincount(hours, minlength=24), 1)
    shift = int(_SHIFTS[np.argmax([rest @ np.roll(NIGHT, -shift) for shift in _SHIFTS])])
    return Clock(timezone, shift if abs(shift) >= _LEAST_SHIFT else 0)


def _is_busy(layout: Layout, events: list[Times], ends: Times) -> Flags:
    """Whoever turns over in bed stirs in one place only."""
    stirred = np.array([own.searchsorted(ends) > own.searchsorted(ends - _STRETCH) for own in events])
    return np.asarray((stirred.T @ layout.in_place > 0).sum(axis=1) > 1)


def _is_away(layout: Layout, events: list[Times], cleaned: Mapping[Channel, Series], ends: Times) -> Flags:
    """The last that was seen of anyone was on the way out, or all phones are out."""
    last = np.array([np.append(-DAY, own)[own.searchsorted(ends)] for own in events])
    passages = np.array([is_passage(channel.room) for channel in layout.detectors])
    at_the_door = last[layout.of_kind(Kind.OUTSIDE_DOOR)] >= last.max(axis=0) - _ON_THE_WAY_OUT
    phones_out = [held(cleaned[phone], ends) == 0 for phone in layout.phones]
    away = passages[last.argmax(axis=0)] | at_the_door.any(axis=0)
    return np.asarray(away | (np.all(phones_out, axis=0) if phones_out else False))
