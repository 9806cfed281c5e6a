"""Learn where the way out is, and how long a silence can last with someone still inside."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from occupancy.estimator.clock import DAY_SLOTS, week_slots
from occupancy.estimator.events import SHORTEST_TIMEOUT, Events
from occupancy.estimator.extent import times_of
from occupancy.estimator.phones import is_phone, phones_suffice
from occupancy.estimator.senses import NO_READINGS
from occupancy.estimator.triggers import Role, Trigger
from occupancy.readings import HOUR, MINUTE, Readings, Times, Values
from occupancy.sensors.classify import is_for_sleep
from occupancy.sensors.kinds import Kind

_LONG_SILENCE = 2 * HOUR
_NEAR = 3 * MINUTE
SEVERAL_ROOMS = 4  # triggers
_SHUT_FOR_SLEEP = 0.15  # of all hours, at least
_NIGHT, _LONGEST_STAY = 11 * HOUR, 12 * HOUR
_HOURS = np.arange(DAY_SLOTS) / 2


@dataclass(frozen=True, slots=True)
class _Silences:
    """The long ones that began by day, which are mostly absences."""

    starts: Times
    ends: Times

    @classmethod
    def of(cls, times: Times, timezone: str) -> "_Silences":
        long = np.flatnonzero(np.diff(times) > _LONG_SILENCE)
        hours = week_slots(times[long], timezone) % DAY_SLOTS / 2
        long = long[(hours >= 6) & (hours < 20)]
        return cls(times[long], times[long + 1])

    def begun_by(self, changes: Times) -> NDArray[np.bool_]:
        return changes.searchsorted(self.starts, side="right") > changes.searchsorted(self.starts - _NEAR)

    def ended_by(self, changes: Times) -> NDArray[np.bool_]:
        return changes.searchsorted(self.ends + _NEAR, side="right") > changes.searchsorted(self.ends)


def learn_exits(
    events: Events, changes: dict[str, Times], readings: Readings, timezone: str, *, is_home: bool
) -> Events:
    """changes: by trigger, for those with a history."""
    triggers = events.triggers
    phones, fixed = list(filter(is_phone, triggers)), [t for t in triggers if t.name in changes and not is_phone(t)]
    times = times_of(fixed, changes)
    silences = _Silences.of(times, timezone)
    # The front door does not hold anyone in the hall, nor the patio door in the living room.
    exits = [t for t in triggers if t.kind is Kind.OUTSIDE_DOOR] if is_home else []
    if phones and (not fixed or phones_suffice(times_of(phones, changes), times_of(exits, changes))):
        return replace(events, timeout=SHORTEST_TIMEOUT)  # a phone does not sit still unseen
    if not fixed:
        return events
    doors = [] if exits else _room_doors(triggers, readings, times)
    exits = exits or doors or (_passed_on_the_way_out(fixed, changes, times, silences) if is_home else [])
    used = times_of(exits, changes)
    left = silences.begun_by(used)
    if doors:
        # A room may have another way out, so its door must have been seen to end its visits.
        left |= ~_all_shut(doors, readings, silences.starts)
        holds = _slept_in(triggers) or left.sum() >= max(0.5 * len(left), 2)
    else:
        holds = bool(exits) and left.sum() >= 0.5 * len(left)
    several = len(triggers) >= SEVERAL_ROOMS
    if holds:
        stay = _stays_behind_an_exit((silences.ends - silences.starts)[~left & ~silences.ended_by(used)])
    elif _slept_in(triggers) or (exits and not doors and several):
        # Nothing here vouches for a silence by day. One at night is sleep all the same.
        until_morning = np.where((_HOURS >= 21) | (_HOURS < 6), (8 - _HOURS) % 24, 0) * HOUR
        stay = np.maximum(until_morning, HOUR if several and not phones else events.timeout)
    else:
        return events
    triggers = tuple(replace(t, role=Role.EXIT, hold=0) if t in exits else t for t in triggers)
    return Events(triggers, events.timeout, tuple(stay.tolist()), bool(doors))


def _room_doors(triggers: tuple[Trigger, ...], readings: Readings, times: Times) -> list[Trigger]:
    """Those that can hold someone in. A presence sensor needs no such help, and its false alarms would last."""
    doors = [t for t in triggers if t.kind is Kind.DOOR]
    detectors = {t.kind for t in triggers if t.role is Role.SEES}
    if len(doors) > 2 or len(triggers) - len(doors) > SEVERAL_ROOMS or not detectors or Kind.PRESENCE in detectors:
        return []
    if len(times) and _slept_in(triggers):
        hours = np.arange(times[0], times[-1], HOUR)
        if _all_shut(doors, readings, hours).sum() < _SHUT_FOR_SLEEP * len(hours):
            return []  # they sleep with the door open
    return doors


def _all_shut(doors: list[Trigger], readings: Readings, times: Times) -> NDArray[np.bool_]:
    shut = [t.read(readings.get(t.name, NO_READINGS), times).value == 0 for t in doors]
    return np.asarray(np.all(shut, axis=0))


def _passed_on_the_way_out(
    triggers: list[Trigger], changes: dict[str, Times], times: Times, silences: _Silences
) -> list[Trigger]:
    """Whatever its name, the sensor that is last before most absences and first after them, but seldom otherwise."""
    if len(triggers) < SEVERAL_ROOMS or len(silences.starts) < 4:
        return []
    quarters = len(np.unique(times // (15 * MINUTE)))

    def mark(trigger: Trigger) -> float:
        own = changes[trigger.name]
        busy = len(np.unique(own // (15 * MINUTE))) / quarters
        return float(np.mean(silences.begun_by(own) & silences.ended_by(own))) - busy

    best = max(triggers, key=mark)
    return [best] if mark(best) > 0.35 else []


def _slept_in(triggers: tuple[Trigger, ...]) -> bool:
    """A bedroom whose sensors cannot see a sleeper, or a home with a bedroom."""
    asleep = [t for t in triggers if is_for_sleep(t.name)]
    sees_sleepers = any(t.kind in (Kind.PRESENCE, Kind.PRESSURE_MAT) for t in asleep)
    return any(t.role is Role.SEES for t in asleep) and (len(triggers) >= SEVERAL_ROOMS or not sees_sleepers)


def _stays_behind_an_exit(stayed: Times) -> Values:
    """stayed: the lengths of the silences by day in which nobody used the exit."""
    by_day = np.clip(1.5 * stayed.max(initial=0), 3 * HOUR, _LONGEST_STAY)
    return np.where((_HOURS >= 20) | (_HOURS < 6), max(by_day, _NIGHT), by_day)
