"""Tell a failed sensor from a quiet one, by comparing it with its own habits."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from occupancy.readings import DAY, HOUR, MINUTE, Readings, Series, Times, iso_time
from occupancy.readings.times import EARLIEST
from occupancy.sensors.kinds import DETECTORS, Kind
from occupancy.sensors.limits import Doubt, learn_limits
from occupancy.sensors.steps import Spells
from occupancy.sensors.verdicts import Verdict

HABIT_PERIOD = 28 * DAY

# An "on" that is no longer believed is called a fault after this much longer. People do spend two days in bed.
_ALARM_AFTER = {Kind.MOTION: 6 * HOUR, Kind.PRESENCE: 36 * HOUR, Kind.PRESSURE_MAT: 40 * HOUR}
_DOUBTS: dict[Doubt, str] = {
    "stuck": "It has been on without a break since {}.",
    "flapping": "It has gone on and off without a pause since {}, so it is not believed.",
    "silent": "It used to report regularly, and has not since {}.",
}
_LONGEST_UNCHANGED = {
    **dict.fromkeys((Kind.CO2, Kind.VOC, Kind.SOUND), DAY),
    **dict.fromkeys((Kind.TEMPERATURE, Kind.HUMIDITY), 2 * DAY),
    **dict.fromkeys((Kind.LIGHT, Kind.POWER), 3 * DAY),  # a lamp may be left on over a weekend
}
_SEEING = (Kind.MOTION, Kind.PRESENCE)
_UNAVAILABLE_WHEN_OFF = (Kind.MEDIA, Kind.SWITCH)
_SHORTEST_OUTAGE = 6 * HOUR
_UNUSUAL = 3  # times the longest such spell before
_FEWEST_READINGS = 20
_FRESH_AIR_PPM = 500
_BREATHING_PPM = 100  # of rise in an hour
_MISSED_DAYS, _MISSED_HOURS = 3, 6
_AGREEMENT = 0.85


@dataclass(frozen=True, slots=True)
class Fault:
    health: Literal["stale", "stuck"]
    since: int
    detail: str


def find_faults(readings: Readings, verdicts: Mapping[str, Verdict], at: int) -> dict[str, Fault]:
    """The faults that still last at `at`, of those sensors in `verdicts` that are not left out."""
    kinds = {name: verdict.kind for name, verdict in verdicts.items() if name in readings and not verdict.reason}
    habits = {name: _habits(readings[name], at) for name in kinds}
    recent = {name: verdicts[name].read(series) for name, series in habits.items() if len(series)}
    busy = {name: _busy_hours(series, kinds[name]) for name, series in recent.items()}
    faults = {}
    for name, series in sorted(recent.items()):
        kind = kinds[name]
        if np.isnan(series.values[-1]):
            fault = _unavailable(series, kind, at)
        else:
            witnesses = [hours for other, hours in busy.items() if other != name and len(hours)]
            if verdicts[name].coding:
                fault = _doubted(series, kind, at) or _blind(series, kind, witnesses)
            else:
                fault = _silent(series, kind, at) or _frozen(series, kind, at) or _blind(series, kind, witnesses)
        if fault:
            faults[name] = fault
    return faults


def frozen_spells(series: Series, verdict: Verdict) -> list[tuple[int, int]]:
    """When it froze and when it came back, for each time that it did."""
    kind, series = verdict.kind, verdict.read(series)
    if verdict.coding:
        alarms = [spells for doubt, (spells, _) in _alarms(series, kind).items() if doubt != "silent"]
        spans = (span for spells in alarms for span in zip(spells.starts.tolist(), spells.ends.tolist(), strict=True))
        return sorted((start, end) for start, end in spans if end <= series.times[-1])
    if (shortest := _LONGEST_UNCHANGED.get(kind)) is None:
        return []
    runs = series.changes()
    long = np.flatnonzero((np.diff(runs.times) > shortest) & np.isfinite(runs.values[:-1]))
    spells = zip(runs.times[long].tolist(), runs.times[long + 1].tolist(), strict=True)
    return [(start, end) for start, end in spells if _frozen(_habits(series, end - 1), kind, end)]


def _habits(series: Series, at: int) -> Series:
    """A sensor that fell silent long ago is judged by the weeks before it did."""
    past = series.between(EARLIEST, at)
    return past.between(int(past.times[-1]) - HABIT_PERIOD, at) if len(past) else past


def _alarms(states: Series, kind: Kind) -> dict[Doubt, tuple[Spells, float]]:
    """The spells that are faults, each from its very beginning, and how long it takes until one is called that."""
    limits = learn_limits(kind, states)
    delays: dict[Doubt, float] = {
        "stuck": _ALARM_AFTER.get(kind, np.inf),
        "flapping": 0 if kind in DETECTORS else DAY,
        "silent": _SHORTEST_OUTAGE / 2,
    }
    alarms = {}
    for doubt, (spells, limit) in limits.suspects(states).items():
        long = spells.lengths > limit + delays[doubt]
        alarms[doubt] = Spells(spells.starts[long], spells.ends[long]), limit + delays[doubt]
    return alarms


def _doubted(states: Series, kind: Kind, at: int) -> Fault | None:
    for doubt, (spells, after) in _alarms(states, kind).items():
        if len(spells.starts) and spells.starts[-1] + after < at < spells.ends[-1]:
            since = int(spells.starts[-1])
            return Fault("stale" if doubt == "silent" else "stuck", since, _DOUBTS[doubt].format(iso_time(since)))
    return None


def _unavailable(series: Series, kind: Kind, at: int) -> Fault | None:
    runs = series.changes()
    outages = np.diff(runs.times)[np.isnan(runs.values[:-1])]
    since = int(runs.times[-1])
    habitual = len(outages) >= 3 and outages.sum() > 0.25 * (since - runs.times[0])
    if kind in _UNAVAILABLE_WHEN_OFF or habitual or not _is_unusual(at - since, outages, _SHORTEST_OUTAGE):
        return None
    return Fault("stale", since, f"It has been unavailable since {iso_time(since)}.")


def _silent(series: Series, kind: Kind, at: int) -> Fault | None:
    """Silence says that nothing changed, unless the sensor repeats itself, keeps a beat or is never still."""
    gaps, since = np.diff(series.times), int(series.times[-1])
    if len(gaps) < _FEWEST_READINGS or at - since <= _SHORTEST_OUTAGE:
        return None
    repeats, longest = series.values[1:] == series.values[:-1], int(np.sort(gaps)[-3])
    # By time, because a plug may repeat its power while it is on and still say nothing all night.
    # To the end, because a table of history may be followed by a hub that sends changes only.
    repeating = repeats.sum() >= _FEWEST_READINGS and gaps[repeats].sum() > 0.2 * gaps.sum() and repeats[-4:].any()
    punctual = longest <= 1.5 * np.median(gaps)
    restless = kind is Kind.CO2 and longest <= 30 * MINUTE and not _may_rest(series.changes(), kind)
    if (repeating or punctual or restless) and longest < _SHORTEST_OUTAGE and at - since > _UNUSUAL * longest:
        return Fault("stale", since, _DOUBTS["silent"].format(iso_time(since)))
    return None


def _frozen(series: Series, kind: Kind, at: int) -> Fault | None:
    runs = series.changes()
    since, value = int(runs.times[-1]), float(runs.values[-1])
    lengths, earlier = np.diff(runs.times), runs.values[:-1]
    known = np.isfinite(earlier)
    if kind not in _LONGEST_UNCHANGED or not _is_unusual(at - since, lengths[known], _LONGEST_UNCHANGED[kind]):
        return None
    if _may_rest(runs, kind):
        return None
    if series.times[-1] - since > (at - since) / 2:
        return Fault("stuck", since, f"It has reported nothing but {value:g} since {iso_time(since)}.")
    if known.sum() >= _FEWEST_READINGS:
        return Fault("stale", since, f"It used to change often, and has stayed at {value:g} since {iso_time(since)}.")
    return None


def _may_rest(runs: Series, kind: Kind) -> bool:
    """At its last value. A dark room, a device on standby and a sensor at its floor all read the same for days."""
    if kind in (Kind.TEMPERATURE, Kind.HUMIDITY):
        return False
    value, earlier = runs.values[-1], runs.values[:-1]
    if kind is Kind.CO2 and not 300 < value <= _FRESH_AIR_PPM:
        return False
    known = earlier[np.isfinite(earlier)]
    if value == 0 or len(known) < _FEWEST_READINGS:
        return True
    low, high = np.quantile(known, [0.02, 0.98])
    rest = low + 0.25 * (high - low)
    if kind is Kind.CO2:  # a working one jitters even in fresh air, unless it clips there
        return bool(value <= rest and (np.diff(runs.times)[earlier == value] >= 30 * MINUTE).any())
    return bool(value <= rest)


def _blind(series: Series, kind: Kind, witnesses: list[Times]) -> Fault | None:
    """It does not stir in hours when a sensor that it always used to follow shows people."""
    value = series.values[-1]
    if kind not in (Kind.CO2, Kind.LIGHT) and not (kind in _SEEING and value == 0):
        return None
    changes = series.changes().times
    since, stirred = int(changes[-1]), np.unique(changes // HOUR)
    for hours in witnesses:
        before, missed = hours[(hours > stirred[0]) & (hours <= stirred[-1])], hours[hours > stirred[-1] + 1]
        days = len(np.unique(missed // 24))
        if days < _MISSED_DAYS or len(missed) < _MISSED_HOURS or len(before) < 2 * _MISSED_HOURS:
            continue
        if (np.isin(before, stirred) | np.isin(before - 1, stirred)).mean() >= _AGREEMENT:
            state = "off" if kind in _SEEING else f"at {value:g}"
            detail = f"It has been {state} since {iso_time(since)}, though another sensor showed people on {days} days."
            return Fault("stuck", since, detail)
    return None


def _busy_hours(series: Series, kind: Kind) -> Times:
    """The hours in which the sensor clearly showed people."""
    known = series.known()
    if kind in _SEEING:
        runs = known.changes()
        hours, counts = np.unique(runs.times[runs.values > 0] // HOUR, return_counts=True)
        return hours[counts >= 2]
    if kind is Kind.CO2 and len(known):
        hours, starts = np.unique(known.times // HOUR, return_index=True)
        return hours[np.flatnonzero((np.diff(known.values[starts]) > _BREATHING_PPM) & (np.diff(hours) == 1))]
    return np.empty(0, np.int64)


def _is_unusual(length: int, earlier: Times, shortest: int) -> bool:
    """One earlier spell makes no habit: it may have been the same fault."""
    return length > max(shortest, _UNUSUAL * int(np.sort(earlier)[:-1].max(initial=0)))
