"""Sensors that are on or off: what each reads, and since when."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from occupancy.readings import DAY, HOUR, Series, Times
from occupancy.sensors.kinds import Kind

NEVER = -1e18
PATIENCE = 5 * DAY  # how long a reading holds: a hub that records changes only is silent while a room is unused
_BRIEF_PATIENCE = 2.5 * DAY  # within the history that a restart loads, which must show whether it was repeating
_MISSED_BEATS = 3 * HOUR


class Role(StrEnum):
    SEES = "sees"  # on means that someone is there
    HANDLED = "handled"  # a change means that someone touched it
    EXIT = "exit"  # handled, and the way out of the space


class State(NamedTuple):
    """Numbers for one moment, or arrays for many. `since` is later than `changed` if nobody saw the value come."""

    value: Any
    changed: Any
    rose: Any
    since: Any


UNSEEN = State(np.nan, NEVER, NEVER, NEVER)


@dataclass(frozen=True, slots=True)
class Trigger:
    """hold: how long an unchanging "on" is believed. sticks: it has been on for longer than anyone stays.

    watch: after a longer gap between readings, nobody knows when a change happened. At most `PATIENCE`.
    """

    name: str
    kind: Kind
    role: Role
    hold: float
    sticks: bool
    watch: float

    def expiry(self, since: Any, reported: Any) -> Any:
        """A sensor that was repeating itself and has stopped is dead. Another may be reporting changes only."""
        if self.watch >= PATIENCE:
            return reported + PATIENCE
        return reported + _BRIEF_PATIENCE + (reported > since) * (max(self.watch, _MISSED_BEATS) - _BRIEF_PATIENCE)

    def step(self, before: State, reported: float, at: float, value: float) -> State:
        """The state after one more reading. `spells` is the same rule for a whole series."""
        on = value if value != value else float(value > 0)
        watched = at - reported <= self.watch
        if on == before.value and watched:
            return before
        changed = watched and abs(on - before.value) == 1
        return State(on, at if changed else before.changed, at if changed and on else before.rose, at)

    def spells(self, series: Series) -> tuple[State, Times]:
        """The state in each stretch of one value that was watched throughout, and the time of its last reading."""
        on, watched = np.sign(np.maximum(series.values, 0)), np.zeros(len(series), dtype=bool)
        watched[1:] = series.times[1:] - series.times[:-1] <= self.watch
        begins = ~watched
        begins[1:] |= on[1:] != on[:-1]
        starts = np.flatnonzero(begins)
        since, steps = series.times[starts].astype(float), (on[starts] - on[starts - 1]) * watched[starts]
        changed, rose = (np.maximum.accumulate(np.where(mark, since, NEVER)) for mark in (abs(steps) == 1, steps == 1))
        return State(on[starts], changed, rose, since), series.times[np.roll(starts, -1) - 1]

    def read(self, series: Series, times: Times) -> State:
        spells, ends = self.spells(series)
        last = spells.since.searchsorted(times, side="right")
        state = State(*(np.append(first, column)[last] for first, column in zip(UNSEEN, spells, strict=True)))
        state.value[times > np.append(0, self.expiry(spells.since, ends))[last]] = np.nan
        return state
