"""Labels correct the label-free answer, through a logistic model whose prior is that answer."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from occupancy.features.definition import activity
from occupancy.features.grid import DAY_SLOTS, TICK, WEEK_SLOTS, covered
from occupancy.model.odds import expit, logit
from occupancy.model.room_states import States
from occupancy.model.stored_types import Array
from occupancy.model.weekly_prior import HOURS, WEEKEND
from occupancy.readings import DAY, HOUR, Labels, Times, Values

MAX_EXAMPLES = 6000
_HARMONICS = np.arange(1, 7)
# Prior spreads of the corrections, in log-odds.
_BIAS, _GAIN, _STATE, _FEATURE, _WEIGHTY_FEATURE, _HOUR, _WEEKEND = 1.0, 0.25, 0.5, 0.6, 5.0, 1.1, 0.5
_MISTAKES = 0.05
_FAIRNESS = 0.7


@dataclass(frozen=True, slots=True, eq=False)
class Calibration:
    """What labels do to the log-odds: a gain on those without labels, and terms by state, feature and slot."""

    gain: float
    by_state: Array
    by_feature: Array
    centres: Array
    by_slot: Array

    def offset(self, features: Values, shares: Values, slots: Times) -> Values:
        offset: Values = (
            self.by_state @ shares + self.by_slot[slots] + self.by_feature @ centred(features, self.centres)
        )
        return offset


@dataclass(frozen=True, slots=True)
class Examples:
    """Labelled moments. counts: NaN where none was given."""

    times: Times
    occupied: Values
    counts: Values
    weights: Values


def examples(labels: Labels) -> Examples:
    """A range is sampled at its ticks. Moments close together say much the same, and share their weight."""
    ranges = np.flatnonzero(labels.ends > labels.starts)
    first, last = -(-labels.starts[ranges] // TICK), labels.ends[ranges] // TICK
    middles = np.unique((labels.starts + labels.ends) // 2)
    middles = middles[covered(np.array([0]), np.array([len(middles) - 1]), MAX_EXAMPLES)]
    times = np.union1d(middles, covered(first, last, MAX_EXAMPLES) * TICK)
    lows, highs = np.searchsorted(times, labels.starts), np.searchsorted(times, labels.ends, side="right")
    latest, single = np.full(len(times), -1), np.flatnonzero(highs - lows == 1)
    np.maximum.at(latest, lows[single], single)
    for label in np.flatnonzero(highs - lows > 1).tolist():
        np.maximum(latest[lows[label] : highs[label]], label, out=latest[lows[label] : highs[label]])
    occupied = labels.occupied[latest]
    return Examples(times, occupied.astype(float), labels.counts[latest], _weights(times, occupied))


def _weights(times: Times, occupied: NDArray[np.bool_]) -> Values:
    """Half an hour counts as one label. But a long stretch may be one slip, and must not outweigh all the others."""
    begins = (np.diff(times, prepend=times[:1] - DAY) >= HOUR // 2) | np.diff(occupied, prepend=False)
    starts = np.flatnonzero(begins)
    sizes = np.diff(starts, append=len(times))
    halves = 1 + (times[starts + sizes - 1] - times[starts]) / (HOUR // 2)
    return np.repeat(np.minimum(halves, 1 + (len(starts) - 1) / 7) / sizes, sizes)


def design(states: States, odds: Values, features: Values, slots: Times) -> Values:
    """The terms that can correct the label-free log-odds, each scaled to a standard normal prior."""
    by_feature = _spreads(states) * centred(features, _centres(states)).T
    return np.hstack([_GAIN * odds[:, None], _STATE * states.shares(features).T, by_feature, _slot_terms()[slots]])


def centred(features: Values, centres: Values) -> Values:
    """A missing feature counts as its usual value."""
    levels: Values = np.fmax(activity(features), 0.0) - centres[:, None] * (features == features)
    return levels


def posterior(odds: Values, terms: Values, occupied: Values, weights: Values) -> tuple[Values, Values]:
    """Mean and precision of the corrections. Any label may be a mistake, so one against all else counts little."""
    mean, precision = np.zeros(terms.shape[1]), np.eye(terms.shape[1])
    for _ in range(30):
        expected = expit(odds + terms @ mean)
        agreement = np.where(occupied > 0, expected, 1 - expected) * (1 - 2 * _MISTAKES)
        believed = weights * (agreement + _MISTAKES * 0.3) / (agreement + _MISTAKES)
        precision = np.eye(len(mean)) + (terms.T * (weights * np.maximum(expected * (1 - expected), 0.03))) @ terms
        step = np.linalg.solve(precision, terms.T @ (believed * (occupied - expected)) - mean)
        mean += step / max(1.0, float(np.abs(terms @ step).max(initial=0)) / 3)
        if np.abs(step).max() < 1e-3:
            break
    return mean, precision


def calibrate(
    states: States, odds: Values, features: Values, slots: Times, taught: Examples, spread: float
) -> Calibration:
    """odds: the label-free answers at the examples. spread: a factor on how far labels may move them."""
    mean, _ = posterior(odds, spread * design(states, odds, features, slots), taught.occupied, taught.weights)
    mean *= spread
    gain, by_state, by_feature, by_slot = np.split(mean, np.cumsum([1, len(states.occupied), len(features)]))
    return Calibration(
        1 + _GAIN * float(gain[0]),
        _STATE * by_state,
        _spreads(states) * by_feature,
        _centres(states),
        _slot_terms() @ by_slot,
    )


def balanced(calibration: Calibration, usual: float, taught: Examples) -> Calibration:
    """Labels also teach how rare use is, which would settle every doubt against the rarer answer. Undo some of that.

    usual: the share of the time that the room is in use.
    """
    weight = taught.weights.sum()
    shift = np.clip(-_FAIRNESS * logit(np.array(usual)), -0.5, 3.0) * weight / (weight + 3)
    return replace(calibration, by_slot=calibration.by_slot + shift)


def _spreads(states: States) -> Values:
    """Labels may move a weighty feature further, so a room with many sensors is no easier to mislead."""
    return _FEATURE + _WEIGHTY_FEATURE * states.pooling.importance


def _centres(states: States) -> Values:
    return states.mixture.weights @ states.profiles


@cache
def _slot_terms() -> Values:
    angles = 2 * np.pi * HOURS[:, None] * _HARMONICS / (DAY_SLOTS / 2)
    waves = np.hstack([np.cos(angles), np.sin(angles)]) / np.tile(_HARMONICS, 2) ** 0.75
    weekend = WEEKEND[:, None] * np.hstack([np.ones((WEEK_SLOTS, 1)), waves])
    timed = np.hstack([_HOUR * waves, _WEEKEND * weekend])
    return np.hstack([np.full((WEEK_SLOTS + 1, 1), _BIAS), np.vstack([timed, np.zeros(timed.shape[1])])])
