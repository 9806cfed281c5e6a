"""The many ways in which a sensor says on and off, and how to tell which one it uses."""

from dataclasses import dataclass, replace

import numpy as np

from occupancy.readings import DAY, HOUR, MINUTE, SECOND, Series, Values
from occupancy.sensors import keywords
from occupancy.sensors.steps import bridged, ends_of, overwritten, sampled, span_of, union
from occupancy.sensors.words import is_word, word_codes

PULSE = MINUTE  # how long an event counts as on, which is as long as most motion sensors hold
_MOST_STATES = 8
_ENOUGH_EVENTS = 8
_ZWAVE_OPEN, _ZWAVE_CLOSED = 22.0, 23.0


@dataclass(frozen=True, slots=True)
class Coding:
    """A number is on above `threshold`, unless it is among the states `on` or `off`. With only `on`, all else is off.

    events: it never says off, so each "on" is one moment.
    counter: each rise of its value is such a moment, as in a running count or the time of the last event.
    unavailable_is_off: as with a TV that leaves the network, or a radar that says "None".
    """

    threshold: float = 0.0
    inverted: bool = False
    on: tuple[float, ...] = ()
    off: tuple[float, ...] = ()
    events: bool = False
    counter: bool = False
    unavailable_is_off: bool = False

    def reversed(self) -> "Coding":
        return replace(self, inverted=not self.inverted)

    def decode(self, series: Series) -> Series:
        """Each reading as 1, 0 or NaN. Events are still moments."""
        values, missing = series.values, np.isnan(series.values)
        if self.counter:
            # The first value is no rise, but one that is the time of its own reading has just happened.
            active = (np.abs(values * SECOND - series.times) < PULSE).astype(float)
            active[np.flatnonzero(~missing)[1:]] = np.diff(values[~missing]) > 0
        elif self.on and not self.off:
            active = np.isin(values, self.on).astype(float)
        else:
            active = (values > self.threshold).astype(float)
            if self.on:
                active[is_word(values)] = np.nan
                active[np.isin(values, self.on)], active[np.isin(values, self.off)] = 1, 0
        active = 1 - active if self.inverted else active
        active[missing] = 0 if self.unavailable_is_off else np.nan
        return Series(series.times, active)

    def states(self, series: Series) -> Series:
        """As `decode`, with each event lasting a while."""
        decoded = self.decode(bridged(series) if self.unavailable_is_off else series)
        if not (self.events or self.counter):
            return decoded
        moments = decoded.times[decoded.values == 1]
        return overwritten(Series(decoded.times, decoded.values * 0), union(moments, moments + PULSE), 1.0).changes()


def is_on_off(series: Series) -> bool:
    values = series.known().values
    return bool(((values == 0) | (values == 1)).all())


def detector_coding(series: Series) -> Coding | None:
    """None if the values are not those of something that people set off."""
    values = series.known().values
    if is_on_off(series):
        coding: Coding | None = Coding(on=word_codes(keywords.SOMEONE), off=word_codes(keywords.NO_ONE))
    elif is_word(values).any():
        coding = _of_words(series)
    elif _counts_events(series):
        return Coding(counter=True)
    else:
        coding = _of_numbers(series)
    if coding is None:
        return None
    if is_word(values).any() and _rests_unavailable(series):
        return replace(coding, unavailable_is_off=True)
    return replace(coding, events=_never_says_off(coding.decode(series)))


def contact_coding(series: Series) -> Coding | None:
    if set() < set(np.unique(series.known().values).tolist()) - {0.0} <= {_ZWAVE_OPEN, _ZWAVE_CLOSED}:
        return Coding(on=(_ZWAVE_OPEN,))
    return detector_coding(series) or two_levels(series)


def two_levels(series: Series) -> Coding | None:
    """A number that is either at rest or clearly away from it, as the load on a bed is under one sleeper or two."""
    values = np.sort(sampled(series, 4000))
    if len(values) < 2 or span_of(series) < 6 * HOUR or is_word(values).any():
        return None
    values = values.clip(*np.quantile(values, [0.005, 0.995]))
    if values[0] == values[-1]:
        return None
    rest, load = sorted(np.split(values, [best_split(values)]), key=len, reverse=True)
    step = float(np.median(load) - np.median(rest))
    spacings = np.diff(np.unique(values))
    if abs(step) < (4 * min(spacings.min(), 1) if len(spacings) > 1 else 0.25 * np.abs(values).max()):
        return None  # only its last digit flickers
    for share in (0.35, 0.25, 0.5, 0.15):
        threshold = float(np.median(rest)) + share * step
        if np.sum(np.abs(values - threshold) < abs(step) * share / 3) < 0.1 * len(load):
            return Coding(threshold=threshold)
    return None


def best_split(values: Values) -> int:
    """The place that parts the values into the two groups whose means differ most surely (Otsu's rule)."""
    before = np.arange(1, len(values))
    sums = np.cumsum(values - values.mean())[:-1]
    return int((sums**2 / (before * (len(values) - before))).argmax()) + 1


def _of_words(series: Series) -> Coding | None:
    """If no word is known to mean nobody, it is the one in which the sensor stays longest."""
    on, off = word_codes(keywords.SOMEONE), word_codes(keywords.NO_ONE)
    states = np.unique(series.known().values)
    strange = [state for state in states[is_word(states)].tolist() if state not in on + off]
    if len(states) > _MOST_STATES + len(on):
        return None
    if strange and not np.isin(states, (0, *off)).any() and not _rests_unavailable(series):
        rest = _resting_state(series)
        off += (rest,) if rest in strange else ()
    if not np.isin(states, (1, *on)).any():
        on += tuple(state for state in strange if state not in off)
    return Coding(on=on, off=off)


def _of_numbers(series: Series) -> Coding | None:
    """Codes such as Z-Wave's 0 and 8, or a count of movements that comes often enough to time a silence by."""
    values = series.known().values
    states = np.unique(values)
    if len(states) == 2 and states[0] != 0 and len(series.changes()) > _ENOUGH_EVENTS:
        return Coding(threshold=float(states.mean()), inverted=bool(_resting_state(series) == states[1]))
    if len(states) == 1:
        return Coding() if _never_says_off(Coding().decode(series)) else None
    often = np.quantile(np.diff(series.times), 0.25) <= 10 * MINUTE
    return Coding() if states[0] == 0 and (len(states) == 2 or (often and np.mean(values == 0) > 0.1)) else None


def _resting_state(series: Series) -> float:
    runs = series.changes()
    lengths = (ends_of(runs, int(series.times[-1])) - runs.times).astype(float)
    known = np.isfinite(runs.values)
    states, which = np.unique(runs.values[known], return_inverse=True)
    return float(states[np.bincount(which, lengths[known] ** 2).argmax()])


def _counts_events(series: Series) -> bool:
    """It goes up, bar a rare reset, and stands still for hours as people do. A count of packets never rests."""
    runs = series.known().changes()
    steps, gaps = np.diff(runs.values), np.diff(runs.times)
    if abs(runs.values[-1] * SECOND - runs.times[-1]) < DAY:
        return True  # its value is the time of the event
    rises = (steps > 0).sum() >= _ENOUGH_EVENTS * (1 + (steps < 0).sum())
    return bool(rises and gaps[gaps > max(HOUR, 5 * np.median(gaps))].sum() > 0.15 * gaps.sum())


def _never_says_off(decoded: Series) -> bool:
    """And repeats its "on" at uneven times, where a sensor that is stuck and polled keeps a beat."""
    known = decoded.known()
    after_on = known.values[:-1] == 1
    gaps = np.diff(known.times)[after_on & (known.values[1:] == 1)]
    if len(gaps) < _ENOUGH_EVENTS or len(gaps) < 0.95 * after_on.sum():
        return False
    offs = after_on.sum() - len(gaps)  # a restart may send one, but a radar that repeats itself ends each stay so
    return bool(gaps[gaps > 3 * np.median(gaps)].sum() > 0.3 * gaps.sum() and offs <= (gaps > HOUR).sum() // 4)


def _rests_unavailable(series: Series) -> bool:
    """It has no state for nobody, and is unavailable between stays."""
    runs = series.changes().values
    has_off = np.isin(runs, (0, *word_codes(keywords.NO_ONE))).any()
    return bool(np.isnan(runs).sum() >= _ENOUGH_EVENTS and not has_off and len(sampled(series, 1000)) < 700)
