"""Learn where the way out is, and how long a silence can last with someone still inside."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from app.estimator.clock import DAY_SLOTS, week_slots
from app.estimator.events import Events
from app.estimator.kinds import Kind, is_for_sleep
from app.estimator.triggers import Role, Trigger
from app.readings import HOUR, MINUTE, Times, Values

_LONG_SILENCE = 2 * HOUR
_NEAR = 3 * MINUTE
SEVERAL_ROOMS = 4  # triggers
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


def learn_exits(events: Events, changes: dict[str, Times], timezone: str) -> Events:
    """changes: by trigger, for those with a history."""
    triggers = events.triggers
    if not changes:
        return events
    times = np.unique(np.concatenate(list(changes.values())))
    silences = _Silences.of(times, timezone)
    exits = [t for t in triggers if t.kind is Kind.OUTSIDE_DOOR]
    doors = [t for t in triggers if t.kind is Kind.DOOR]
    shut_in = not exits and 0 < len(doors) <= 2 and any(t.role is Role.SEES for t in triggers)
    shut_in = shut_in and len(triggers) - len(doors) <= SEVERAL_ROOMS
    exits = doors if shut_in else exits or _passed_on_the_way_out(triggers, changes, times, silences)
    if len(exits) == len(triggers):
        return events
    used = np.sort(np.concatenate([times[:0], *(changes.get(t.name, times[:0]) for t in exits)]))
    left = silences.begun_by(used)
    if exits and (shut_in or left.sum() >= 0.5 * len(left)):
        stay = _stays_behind_an_exit((silences.ends - silences.starts)[~left & ~silences.ended_by(used)])
    elif exits or _slept_in(triggers):
        # Nothing here vouches for a silence by day. One at night is sleep all the same.
        until_morning = np.where((_HOURS >= 21) | (_HOURS < 6), (8 - _HOURS) % 24, 0) * HOUR
        stay = np.maximum(until_morning, HOUR if len(triggers) >= SEVERAL_ROOMS else events.timeout)
    else:
        return events
    triggers = tuple(replace(t, role=Role.EXIT, hold=0) if t in exits else t for t in triggers)
    return Events(triggers, events.timeout, tuple(stay.tolist()), shut_in)


def _passed_on_the_way_out(
    triggers: tuple[Trigger, ...], changes: dict[str, Times], times: Times, silences: _Silences
) -> list[Trigger]:
    """Whatever its name, the sensor that is last before most absences and first after them, but seldom otherwise."""
    if len(triggers) < SEVERAL_ROOMS or len(silences.starts) < 4:
        return []
    quarters = len(np.unique(times // (15 * MINUTE)))
    marks = {
        name: np.mean(silences.begun_by(own) & silences.ended_by(own)) - len(np.unique(own // (15 * MINUTE))) / quarters
        for name, own in changes.items()
    }
    best = max(marks, key=marks.__getitem__)
    return [trigger for trigger in triggers if trigger.name == best and marks[best] > 0.35]


def _slept_in(triggers: tuple[Trigger, ...]) -> bool:
    """A bedroom whose sensors cannot see a sleeper, or a home with a bedroom."""
    asleep = [t for t in triggers if is_for_sleep(t.name)]
    sees_sleepers = any(t.kind in (Kind.PRESENCE, Kind.PRESSURE_MAT) for t in asleep)
    return any(t.role is Role.SEES for t in asleep) and (len(triggers) >= SEVERAL_ROOMS or not sees_sleepers)


def _stays_behind_an_exit(stayed: Times) -> Values:
    """stayed: the lengths of the silences by day in which nobody used the exit."""
    by_day = np.clip(1.5 * stayed.max(initial=0), 3 * HOUR, _LONGEST_STAY)
    return np.where((_HOURS >= 20) | (_HOURS < 6), max(by_day, _NIGHT), by_day)
