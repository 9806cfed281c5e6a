"""For how long an on/off sensor can be believed, learnt from its own history."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from occupancy.readings import DAY, HOUR, MINUTE, SECOND, Series, Times
from occupancy.readings.times import LATEST
from occupancy.sensors.kinds import CONTACTS, DETECTORS, Kind
from occupancy.sensors.steps import Spells, ends_of, span_of, spells_on, union

Doubt = Literal["stuck", "flapping", "silent"]

ENOUGH_SPELLS = 20
# The least and the most time that an unbroken "on" is believed for.
_LONGEST_ON = {
    Kind.MOTION: (HOUR, 12 * HOUR),
    Kind.PRESENCE: (6 * HOUR, 18 * HOUR),
    Kind.PRESSURE_MAT: (4 * HOUR, 14 * HOUR),
    Kind.ROOM_TRACKER: (12 * HOUR, 18 * HOUR),
    Kind.VACUUM: (4 * HOUR, 8 * HOUR),
    Kind.MEDIA: (8 * HOUR, 18 * HOUR),
}
_AFTER_STICKING = 10 * MINUTE
_LONGEST_BUSY = 14 * HOUR, 2 * DAY
_BLINK = 3 * SECOND  # so short an "off" is no break
_PAUSE = 15 * MINUTE
_LONGEST_HOLD = 10 * MINUTE
_MISSED_BEATS = 3 * HOUR


@dataclass(frozen=True, slots=True)
class Limits:
    """In milliseconds, and None for no limit.

    on: without a break. busy: on and off without a real pause. silence: after it has repeated itself on a timer.
    """

    on: float | None = None
    busy: float | None = None
    silence: float | None = None

    def suspects(self, states: Series) -> dict[Doubt, tuple[Spells, float]]:
        """The spells in these readings of 1, 0 and NaN that have a limit, and that limit."""
        suspects: dict[Doubt, tuple[Spells, float]] = {}
        if self.silence is not None:
            repeats = np.flatnonzero(states.values[1:] == states.values[:-1]) + 1
            suspects["silent"] = Spells(states.times[repeats], ends_of(states)[repeats]), self.silence
        if self.busy is not None:
            suspects["flapping"] = _busy_spells(states), self.busy
        if self.on is not None:
            suspects["stuck"] = _unbroken_spells(states), self.on
        return suspects


def learn_limits(kind: Kind, states: Series, *, long_stays: bool = False) -> Limits:
    """long_stays: it may be a radar, or have a sleeper before it."""
    end, span = int(states.times[-1]) if len(states) else 0, span_of(states)
    on = busy = None
    if kind in _LONGEST_ON:
        on = _longest_on(kind, _unbroken_spells(states, end).lengths, span, long_stays)
    if kind in (*DETECTORS, *CONTACTS):
        lengths = _busy_spells(states, end).lengths
        busy = float(np.clip(1.5 * _usual_longest(lengths[lengths < DAY], span), *_LONGEST_BUSY))
    return Limits(on, busy, _longest_silence(states))


def learn_hold(states: Series) -> float:
    """A detector's shortest spells are one movement and its own hold."""
    lengths = spells_on(states).lengths[:-1]
    hold = float(np.quantile(lengths, 0.05)) if len(lengths) >= ENOUGH_SPELLS // 2 else 0.0
    return hold if hold <= _LONGEST_HOLD else 0.0


def sticks(kind: Kind, lengths: Times, span: int) -> bool:
    """It has been on for longer than anyone stays."""
    return bool(np.maximum(lengths - _LONGEST_ON[kind][1], 0).sum() > 0.01 * span)


def _longest_on(kind: Kind, lengths: Times, span: int, long_stays: bool) -> float:
    least, most = _LONGEST_ON[kind]
    sound = lengths[lengths <= most]
    usual = _usual_longest(sound, span)
    if len(lengths) < ENOUGH_SPELLS:
        least = most if long_stays else min(2 * least, most)
    elif kind in DETECTORS and len(sound) and sticks(kind, lengths[:-1], span):
        least = _AFTER_STICKING
        if kind is Kind.MOTION and np.median(sound) < _PAUSE:
            usual = _usual_longest(sound[sound < HOUR], span)  # its other long spells are faults too
    elif kind is Kind.MOTION and long_stays and _outlasts_movements(sound):
        least = _LONGEST_ON[Kind.PRESENCE][0]
    return float(np.clip(2 * usual, least, most))


def _outlasts_movements(lengths: Times) -> bool:
    """An infrared sensor's spells are mostly a few minutes long, even while somebody stays."""
    long = lengths[lengths > _LONGEST_HOLD]
    return bool(len(lengths) and (long.sum() > 0.3 * lengths.sum() or np.median(lengths) > 4 * MINUTE))


def _usual_longest(lengths: Times, span: int) -> float:
    """The length that is reached on one day in three."""
    ranked = np.sort(np.append(lengths, 0))[::-1]
    return float(ranked[min(span // (3 * DAY), (len(ranked) - 1) // 2)])


def _unbroken_spells(states: Series, end: int = LATEST) -> Spells:
    spells = spells_on(states, end)
    return union(spells.starts, np.minimum(spells.ends + _BLINK, end))


def _busy_spells(states: Series, end: int = LATEST) -> Spells:
    """It keeps changing. A pause ends that, unless it is just as long as the one before: people are not so exact."""
    changes = states.known().changes().times[1:]
    gaps = np.diff(changes)
    expected = np.append([0, 0], gaps)[: len(changes)] if len(changes) > 1 else np.zeros(len(changes), np.int64)
    allowed = np.maximum(_PAUSE, np.where(expected < HOUR, expected + expected // 100, 0))
    first = np.append(True, gaps > allowed[:-1])[: len(changes)]
    last = np.roll(first, -1)
    return Spells(changes[first], np.minimum((changes + allowed)[last], end))


def _longest_silence(states: Series) -> float | None:
    gaps = np.diff(states.times)
    if len(gaps) < 10 or np.mean((states.values[1:] == 0) & (states.values[:-1] == 0)) < 0.25:
        return None
    usual, long = np.quantile(gaps, [0.5, 0.95])
    return float(max(_MISSED_BEATS, 4 * long)) if long <= 2 * usual and long < 12 * HOUR else None
