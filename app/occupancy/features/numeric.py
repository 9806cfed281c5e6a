"""Sensors that measure an amount: what each reads now, and what it read of late."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from occupancy.features.grid import TICK, covered
from occupancy.readings import HOUR, Series, Times, Values
from occupancy.sensors.kinds import AIR, Kind

_RECENT_TICKS, _EARLIER_TICKS = 4, 18
_STEP_TICKS, _FLUX_TICKS = 2, 12
_USUAL_HOURS, _BASELINE_HOURS = 12, 24
REST_RANK = 0.15


class Past(NamedTuple):
    """What a sensor read before a tick. Each is NaN where too little is known, but for the baseline."""

    recent: Values  # the mean of 20 minutes
    earlier: Values  # of 90 minutes
    usual: Values  # of 12 hours
    baseline: Values  # a low one among 24 hourly means
    flux: Values  # how far one 10-minute mean has been from the next, over an hour


@dataclass(frozen=True, slots=True)
class NumericSensor:
    """A reading holds for `patience`, or for `rest_patience` if it is at most `rest`: a dark room reports nothing.

    floor: the baseline to assume without recent history.
    low, high: readings are clipped to these, so that one wild value cannot spoil an average.
    """

    name: str
    kind: Kind
    floor: float
    low: float
    high: float
    rest: float
    patience: float
    rest_patience: float

    def expiry(self, at: Times | Values, value: Values) -> Values:
        return at + self.patience + (value <= self.rest) * (self.rest_patience - self.patience)

    @property
    def strict(self) -> bool:
        """Air cannot leap, so a reading beyond `low` or `high` is a sensor's error code."""
        return self.kind in AIR

    def is_error(self, value: Any) -> Any:
        return self.strict and (value < self.low) | (value > self.high)

    def without_errors(self, series: Series) -> Series:
        errors = self.is_error(series.values)
        return series.take(~errors) if self.strict and errors.any() else series

    def read(self, series: Series, times: Times) -> Values:
        """The value that holds at each time, or NaN."""
        if not len(series):
            return np.full(len(times), np.nan)
        last = series.times.searchsorted(times, side="right") - 1
        values = series.values[last]
        if self.strict and self.is_error(values).any():
            return self.read(self.without_errors(series), times)
        fresh = (last >= 0) & (times <= self.expiry(series.times[last], values))
        return np.where(fresh, np.minimum(np.maximum(values, self.low), self.high), np.nan)

    def past(self, series: Series, windows: "Windows") -> Past:
        if not len(series := self.without_errors(series)) or not len(windows.ticks):
            unknown = np.full(len(windows.ticks), np.nan)
            return Past(unknown, unknown, unknown, np.full(len(unknown), self.floor), unknown)
        area, ends = _Area(self, series), windows.ticks
        time, total = area.until(windows.fine)
        recent, earlier, steps = (_means(time, total, back) for back in (_RECENT_TICKS, _EARLIER_TICKS, _STEP_TICKS))
        moves = np.abs(steps[_STEP_TICKS:] - steps[:-_STEP_TICKS])
        flux = _running_mean(moves, _FLUX_TICKS, _FLUX_TICKS // 2)

        hourly = _means(*area.until(windows.coarse), 1)
        usual = _running_mean(hourly, _USUAL_HOURS, 3)
        ranked = np.sort(sliding_window_view(hourly, _BASELINE_HOURS), axis=1)
        known = np.isfinite(ranked).sum(axis=1)
        baseline = ranked[np.arange(len(ranked)), (known * REST_RANK).astype(int)]
        # A few hours may all have been busy ones, so they can only lower the baseline.
        baseline = np.where(known >= _BASELINE_HOURS * 0.6, baseline, np.fmin(baseline, 0.0))
        means = recent[ends], earlier[ends], usual[windows.hours], baseline[windows.hours]
        return Past._make([*(mean + self.floor for mean in means), flux[ends]])


@dataclass(frozen=True, slots=True)
class Windows:
    """The edges at which every sensor's history is cut, and where on them each tick and its hour are.

    Places count back from the end, so they also hold in running means, which are shorter at the start.
    """

    fine: Values
    coarse: Values
    ticks: Times
    hours: Times

    @classmethod
    def before(cls, times: Times) -> "Windows":
        ticks, hours = times // TICK, times // HOUR
        fine, coarse = covered(ticks - _EARLIER_TICKS, ticks), covered(hours - _BASELINE_HOURS, hours)
        places = fine.searchsorted(ticks) - len(fine), coarse.searchsorted(hours) - len(coarse)
        return cls((fine * TICK).astype(float), (coarse * HOUR).astype(float), *places)


class _Area:
    """Means weighted by time do not depend on how often a value is repeated. Values count from the sensor's floor."""

    def __init__(self, sensor: NumericSensor, series: Series) -> None:
        self._times, known = series.times.astype(float), np.isfinite(series.values)
        ends = sensor.expiry(self._times, series.values)
        np.minimum(ends[:-1], self._times[1:], out=ends[:-1])
        self._spans = (ends - self._times) * known
        self._values = np.where(known, series.values.clip(sensor.low, sensor.high) - sensor.floor, 0.0)
        areas = self._spans * self._values
        self._time_before, self._area_before = self._spans.cumsum() - self._spans, areas.cumsum() - areas

    def until(self, edges: Values) -> tuple[Values, Values]:
        """The time with a known value before each edge, and the area under the values."""
        last = np.maximum(self._times.searchsorted(edges) - 1, 0)
        part = np.minimum(np.maximum(edges - self._times[last], 0), self._spans[last])
        return self._time_before[last] + part, self._area_before[last] + part * self._values[last]


def _means(amount: Values, total: Values, back: int, least: int = 1) -> Values:
    """From running sums, the mean over the `back` places up to each."""
    amounts = amount[back:] - amount[:-back]
    amounts[amounts < least] = np.nan
    return (total[back:] - total[:-back]) / amounts


def _running_mean(values: Values, length: int, least: int) -> Values:
    known = np.isfinite(values)
    return _means(known.cumsum(dtype=float), np.where(known, values, 0.0).cumsum(), length, least)
