"""Learn from the triggers' own history which can be believed, and how long visits pause."""

import numpy as np

from occupancy.estimator.clock import DAY_SLOTS, week_slots
from occupancy.estimator.events import SHORTEST_TIMEOUT, Events, last_active
from occupancy.estimator.exits import learn_exits
from occupancy.estimator.extent import phones_belong, spans_rooms, times_of
from occupancy.estimator.phones import is_phone
from occupancy.estimator.triggers import NEVER, PATIENCE, Role, Trigger
from occupancy.readings import DAY, HOUR, MINUTE, Readings, Series, Times, Values
from occupancy.sensors.classify import is_for_sleep
from occupancy.sensors.kinds import Kind

# The shortest and the longest hold of a sensor that has never stuck.
_HOLDS = {
    Kind.MOTION: (2 * HOUR, 12 * HOUR),
    Kind.PRESENCE: (12 * HOUR, 18 * HOUR),
    Kind.PRESSURE_MAT: (3 * HOUR, 14 * HOUR),
    Kind.UNKNOWN: (HOUR, 12 * HOUR),
}
_STUCK_HOLD = 5 * MINUTE
_PHONE_HOLD = 365 * DAY  # people do stay in for weeks
_ENOUGH_SPELLS = 20
_SLEEPER_TIMEOUT = HOUR
_CARE = 3.0  # switching off on someone is this much worse than staying on for no one
_USUAL_TIMEOUT, _LONGEST_TIMEOUT = 15 * MINUTE, 25 * MINUTE


def calibrate_trigger(name: str, kind: Kind, series: Series, watch: float, *, spare: bool) -> Trigger:
    """An "on" is believed for somewhat longer than this sensor's longest usual one.

    spare: there are enough other triggers to distrust one that has stuck.
    """
    handled = Trigger(name, kind, Role.HANDLED, 0, False, watch if watch < 2 * DAY else PATIENCE)
    if kind is Kind.DEVICE_COUNT:
        return Trigger(name, kind, Role.SEES, _PHONE_HOLD, False, handled.watch)
    if kind not in _HOLDS:
        return handled
    least, most = _HOLDS[kind]
    spells, ends = handled.spells(series)
    lengths = np.minimum(np.append(spells.since[1:], ends[-1:]), ends + handled.watch) - spells.since
    on = lengths[spells.value > 0]
    sticks = bool(np.maximum(on - most, 0).sum() > 0.01 * lengths.sum())
    if sticks and kind is Kind.UNKNOWN:
        return handled  # it rests in either position, so only its changes mean anything
    sticks = sticks and spare
    sound = np.sort(np.append(on[on <= most], 0))[::-1]
    usual = sound[min(int(lengths.sum() / (3 * DAY)), (len(sound) - 1) // 2)]  # reached on one day in three
    if sticks and kind is Kind.MOTION:
        usual = np.median(sound)  # its other long spells are faults too
    if len(on) < _ENOUGH_SPELLS and is_for_sleep(name):
        least = most
    hold = float(np.clip(1.5 * usual, _STUCK_HOLD if sticks else least, most))
    return Trigger(name, kind, Role.SEES, hold, sticks, handled.watch)


def learn_events(triggers: list[Trigger], readings: Readings, timezone: str) -> Events:
    changes = {t.name: _changes(t, readings[t.name]) for t in triggers if t.name in readings}
    is_home = spans_rooms(triggers, changes, readings)
    if not phones_belong(triggers, changes, is_home=is_home):
        triggers = [trigger for trigger in triggers if not is_phone(trigger)]
    times = times_of(triggers, changes)
    at_night = np.count_nonzero(week_slots(times, timezone) % DAY_SLOTS < DAY_SLOTS // 4) > 0.5 * len(times)
    timeout = _timeout(_pauses([t for t in triggers if t.name in changes], times, readings), at_night=bool(at_night))
    return learn_exits(Events(tuple(triggers), timeout), changes, readings, timezone, is_home=is_home)


def _changes(trigger: Trigger, series: Series) -> Times:
    spells, _ = trigger.spells(series)
    changes: Times = spells.since[spells.changed == spells.since].astype(np.int64)
    return changes


def _pauses(triggers: list[Trigger], times: Times, readings: Readings) -> Values:
    """The lengths of the silences between one sign of life and the next. times: of all changes."""
    active = np.full(len(times), NEVER)
    for trigger in triggers:
        np.maximum(
            active, last_active(trigger, trigger.read(readings[trigger.name], times - 1), times - 1.0), out=active
        )
    pauses: Values = times - active
    return pauses[(pauses > 1) & (pauses < PATIENCE)]


def _timeout(pauses: Values, *, at_night: bool) -> float:
    """Pauses are short within a visit and long between visits. Fit an exponential to each, and outwait the short.

    Where people only pass through, most pauses are long ones, and the short ones are no reason to wait. But rare
    movements that come mostly in the small hours are a sleeper's.
    """
    if len(pauses) < _ENOUGH_SPELLS:
        return _USUAL_TIMEOUT
    if np.mean(pauses < _USUAL_TIMEOUT) < 0.5:
        return _SLEEPER_TIMEOUT if at_night else SHORTEST_TIMEOUT
    pauses = pauses[pauses > MINUTE] - MINUTE
    short = (pauses < _USUAL_TIMEOUT).astype(float)
    for _ in range(20):
        counts = np.array([short.sum(), len(short) - short.sum()]) + 1
        means = (np.array([short @ pauses, (1 - short) @ pauses]) + np.array([3 * MINUTE, 3 * HOUR])) / counts
        lead, slope = np.log(counts[0] / means[0] * means[1] / counts[1]), 1 / means[0] - 1 / means[1]
        short = 0.5 + 0.5 * np.tanh((lead - slope * pauses) / 2)
    lead = np.log(_CARE * counts[0] / counts[1])
    return float(np.clip(MINUTE + lead / max(slope, 1e-12), SHORTEST_TIMEOUT, _LONGEST_TIMEOUT))
