"""Tell a feed that has died from a home that is quiet."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from occupancy.readings import DAY, HOUR, MINUTE, Readings, Series, Times, Values
from occupancy.sensors.classify import stated_kind
from occupancy.sensors.kinds import AIR, HEARTBEAT, ON_OFF
from occupancy.sensors.steps import held

WITHOUT_RHYTHM = 7 * DAY  # a hub that sends changes only is silent for as long as everybody is away
_MISSED_BEATS = 3
_AFTER_HEARTBEAT = 15 * MINUTE, DAY
_AFTER_FIRST_HEARTBEAT = HOUR
_AFTER_AIR = 36 * HOUR  # air never stands still for so long
# A sensor that went for a whole day without a gap longer than the first is missed after the second.
_RHYTHMS = ((16 * MINUTE, HOUR), (35 * MINUTE, 2 * HOUR), (70 * MINUTE, 4 * HOUR))
_REMEMBERED = 36 * HOUR
_ON_A_TIMER = 3 * HOUR  # in place of the whole day, if it repeats itself


def feed_alive(spaces: Iterable[Readings]) -> Series:
    """Changes between 1 and 0, from all the sensors of these spaces. It ends with the 0 that silence will bring.

    The feed is dead once nothing at all has come for as long as its most regular sensor may stay silent. A sensor that
    fell silent while others went on has failed alone, and sets no pace.
    """
    sensors = [(name, series) for readings in spaces for name, series in readings.items() if len(series)]
    hearts = [series for name, series in sensors if name == HEARTBEAT]
    downs = np.concatenate([np.empty(0, np.int64), *(heart.times[np.isnan(heart.values)] for heart in hearts)])
    for heart in hearts:  # another space's link may still be up
        downs = downs[(held(heart, downs) != 1) | np.isinf(_patience(HEARTBEAT, heart, downs))]
    heard = np.sort(np.concatenate([downs, *(series.known().times for _, series in sensors)]), kind="stable")
    if not len(heard):
        return Series.of((), ())
    following = np.append(heard[1:], heard[-1] + 2 * WITHOUT_RHYTHM)
    down = np.isin(heard, downs)
    quiet = (following - heard > _AFTER_HEARTBEAT[0]) | (down & (following > heard))
    last, following = heard[quiet], following[quiet]
    patience = np.where(down[quiet], 0.0, WITHOUT_RHYTHM)
    for name, series in sensors:
        np.minimum(patience, _patience(name, series, last), out=patience)
    deaths = last + patience.astype(np.int64)
    died = deaths < following
    births = np.append(heard[0], following[died][:-1])
    return Series.of(np.append(births, deaths[died]), np.repeat([1.0, 0.0], len(births))).changes()


def _patience(name: str, series: Series, times: Times) -> Values:
    """How long a silence from each of the times may be, going by this sensor. Infinite if it keeps no pace then."""
    known = series.known()
    rows = known.times.searchsorted(times, side="right") - 1
    if not len(known) or not len(times):
        return np.full(len(times), np.inf)
    patience = (_after_heartbeats(known.times) if name == HEARTBEAT else _after_readings(name, known))[rows]
    keeps_pace = (rows >= 0) & (times - known.times[rows] <= patience) & np.isfinite(held(series, times))
    return np.where(keeps_pace, patience, np.inf)


def _after_heartbeats(times: Times) -> Values:
    """By the middle one of the last three gaps, since one may be an outage and one a beat out of turn."""
    gaps = np.append([_AFTER_FIRST_HEARTBEAT / _MISSED_BEATS] * 3, np.diff(times))
    usual: Values = np.median([gaps[:-2], gaps[1:-1], gaps[2:]], axis=0)
    return np.clip((_MISSED_BEATS + 0.2) * usual, *_AFTER_HEARTBEAT)


def _after_readings(name: str, known: Series) -> Values:
    kind, times, values = stated_kind(name, known), known.times, known.values
    patience = np.full(len(times), _AFTER_AIR if kind in AIR else np.inf, dtype=float)
    # People cause the changes of an on/off sensor, and repeats of its "on". At zero, a lamp or a plug may fall silent.
    repeats = np.append(False, values[1:] == values[:-1]) & ((values == 0) | (kind not in ON_OFF)) & (values != 1)
    unprompted = repeats | ((kind not in ON_OFF) & (values != 0) & (values != 1))
    if not unprompted.any():
        return patience
    gaps = np.diff(times, prepend=times[0])
    recent_repeat = times - np.maximum.accumulate(np.where(repeats, times, times[0] - DAY)) < _ON_A_TIMER
    punctual = times - _run_starts(times, np.abs(np.diff(gaps, prepend=0)) > 0.2 * gaps) >= _ON_A_TIMER
    for longest, allowed in reversed(_RHYTHMS):
        steady = times - _run_starts(times, gaps > longest) >= DAY
        steady |= punctual & recent_repeat & (gaps <= longest)
        remembered = times - np.maximum.accumulate(np.where(steady & unprompted, times, times[0] - 2 * DAY))
        patience[(remembered <= _REMEMBERED) & (unprompted | recent_repeat)] = allowed
    return patience


def _run_starts(times: Times, breaks: NDArray[np.bool_]) -> Times:
    return np.maximum.accumulate(np.where(breaks, times, times[0]))
