"""Reduce any number of readings, answers or labels to equal steps of time. `edges` bound the steps."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from occupancy.readings import MINUTE, Labels, Series, Times, Values

_MAX_MOMENTS_A_STEP = 12

Steps = list[float | None]


@dataclass(frozen=True, slots=True)
class Grid:
    """moments: when to ask the model, evenly within each step and at most once a minute, where there is history."""

    edges: Times
    moments: Times
    step_of_each: Times
    known_until: int

    @classmethod
    def of(cls, start: int, end: int, steps: int, known: tuple[int, int]) -> "Grid":
        each = min(max((end - start) // steps // MINUTE, 1), _MAX_MOMENTS_A_STEP)
        halves = np.linspace(start, end, 2 * each * steps + 1).round().astype(np.int64)
        moments = halves[1::2]
        inside = (moments >= known[0]) & (moments <= known[1])
        return cls(halves[:: 2 * each], moments[inside], np.repeat(np.arange(steps), each)[inside], known[1])

    def mean(self, values: Values) -> Values:
        """Of one value a moment."""
        return mean_by_step(values, self.step_of_each, len(self.edges) - 1)


def shares_of(states: NDArray[np.int8]) -> Values:
    """1, 0, or NaN where there is no answer."""
    return np.where(states < 0, np.nan, states)


def with_gaps(series: Series, hold: int | None, until: int) -> Series:
    """Unknown from `hold` after each reading that nothing follows by then, and after `until`."""
    lapses = np.array([until + 1])
    if hold is not None:
        lapses = np.append(series.times[np.diff(series.times, append=until) > hold] + hold, lapses)
    places = np.searchsorted(series.times, lapses)
    return Series(np.insert(series.times, places, lapses), np.insert(series.values, places, np.nan))


def reduce_series(series: Series, edges: Times) -> tuple[Values, Values, Values]:
    """Each step's lowest value, mean over time and highest value, so that no spike is lost. NaN where none is known."""
    cuts = np.searchsorted(series.times, edges, side="right")
    # Each edge becomes a reading of the value that holds there, so that no reading spans two steps.
    times = np.insert(series.times, cuts, edges)
    values = np.insert(series.values, cuts, np.append(np.nan, series.values)[cuts])
    starts = cuts + np.arange(len(edges))
    durations, values, starts = np.diff(times[: starts[-1] + 1]), values[: starts[-1]], starts[:-1]
    values[durations == 0] = np.nan
    known = np.isfinite(values)
    weights = np.where(known, durations, 0)
    mean = _ratio(np.add.reduceat(np.where(known, values, 0) * weights, starts), np.add.reduceat(weights, starts))
    return np.fmin.reduceat(values, starts), mean, np.fmax.reduceat(values, starts)


def mean_by_step(values: Values, step_of_each: Times, steps: int) -> Values:
    known = np.isfinite(values)
    places = step_of_each[known]
    return _ratio(np.bincount(places, values[known], steps), np.bincount(places, minlength=steps))


def reduce_labels(labels: Labels, edges: Times) -> Values:
    """1 or 0 in each step that a label touches, by the latest of them. NaN elsewhere."""
    said = np.full(len(edges) - 1, np.nan)
    labels = labels.take((labels.ends >= edges[0]) & (labels.starts < edges[-1]))
    firsts = np.maximum(np.searchsorted(edges, labels.starts, side="right") - 1, 0)
    stops = np.searchsorted(edges, labels.ends, side="right")
    # A column of labels has hundreds in each step, and only the last of them shows.
    shows = (np.diff(firsts, append=-1) != 0) | (np.diff(stops, append=-1) != 0)
    for first, stop, occupied in zip(firsts[shows], stops[shows], labels.occupied[shows], strict=True):
        said[first:stop] = occupied
    return said


def listed(values: Values) -> Steps:
    return [None if value != value else value for value in values.round(4).tolist()]


def _ratio(sums: Values | Times, weights: Values | Times) -> Values:
    quotients: Values = np.divide(sums, weights, out=np.full(len(sums), np.nan), where=weights > 0)
    return quotients
