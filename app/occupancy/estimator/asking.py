"""The moments whose answers would teach the model most."""

import numpy as np

from occupancy.estimator.clock import TICK
from occupancy.estimator.model import Model
from occupancy.estimator.odds import chance
from occupancy.estimator.teaching import design, examples, posterior
from occupancy.readings import HOUR, Labels, Readings, Times, Values

_CANDIDATES = 600
_APART = HOUR // 2
_HUMILITY = 0.8  # a model without labels is sometimes sure and wrong, so some questions must test what it is sure of


def questions(model: Model, readings: Readings, labels: Labels, limit: int) -> list[int]:
    """The most useful first. None is within half an hour of another, or of a label."""
    times = _candidates(model, readings, max(_CANDIDATES, 2 * limit))
    signs, slots = model.senses.signs_at(readings, times)
    usable = np.isfinite(signs).any(axis=0)
    times, signs, slots = times[usable], signs[:, usable], slots[usable]
    taught = examples(labels)
    old_signs, old_slots = model.senses.signs_at(readings, taught.times)
    known = np.isfinite(old_signs).any(axis=0)
    if model.raw:
        terms = 3 * model.judge.states.shares(signs).T
        answered = model.judge.states.shares(old_signs[:, known]) @ taught.weights[known]
        odds, precision = np.zeros(len(times)), np.diag(1 + 2 * answered)
    else:
        old = design(model.judge, old_signs[:, known], old_slots[known])
        mean, precision = posterior(*old, taught.occupied[known], taught.weights[known])
        odds, terms = design(model.judge, signs, slots)
        odds = odds + terms @ mean
    free = np.searchsorted(taught.times, times - _APART) == np.searchsorted(taught.times, times + _APART)
    return _choose(times, odds, terms, np.linalg.inv(precision).astype(float), free.astype(float), limit)


def _candidates(model: Model, readings: Readings, limit: int) -> Times:
    """Times of readings, evenly spread over time, and the quiet stretches between them too."""
    stored = [readings[name].times for name in model.sensors if name in readings and len(readings[name])]
    if not stored:
        return np.empty(0, dtype=np.int64)
    times = np.unique(np.concatenate(stored))
    spans = np.minimum(np.diff(times, append=times[-1] + TICK), 8 * HOUR)
    passed = np.cumsum(spans) - spans
    picks = ((np.arange(limit) + 0.5) / limit * spans.sum()).astype(np.int64)
    rows = np.searchsorted(passed, picks, side="right") - 1
    into = picks - passed[rows]
    return np.unique(times[rows] + (0 if model.raw else into // HOUR * HOUR))


def _choose(times: Times, odds: Values, terms: Values, covariance: Values, free: Values, limit: int) -> list[int]:
    """Greedily, by how much an answer would shrink the doubt over all the other moments."""
    chosen: list[int] = []
    while len(chosen) < limit and free.any():
        spread = terms @ covariance
        variance = (spread * terms).sum(axis=1)
        expected = chance(_HUMILITY * odds / np.sqrt(1 + np.pi / 8 * variance))
        doubt = expected * (1 - expected)
        reach = ((spread @ ((terms.T * doubt) @ terms)) * spread).sum(axis=1)
        # Odd moments have the most leverage, and the least to say of ordinary ones.
        worth = reach / (variance + 1 / (doubt + 1e-9)) / np.sqrt(variance)
        best = int(np.argmax(free * (1e-12 + worth)))
        chosen.append(int(times[best]))
        covariance = covariance - np.outer(spread[best], spread[best]) / (variance[best] + 1 / (doubt[best] + 1e-9))
        free[np.abs(times - times[best]) < _APART] = 0
    return chosen
