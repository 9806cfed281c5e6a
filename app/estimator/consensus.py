"""Without labels: how far to trust each sign, and what they agree on."""

from dataclasses import dataclass

import numpy as np

from app.estimator.events import HANDLED, INSIDE, SEEN
from app.estimator.odds import chance
from app.estimator.senses import Senses
from app.estimator.signs import EVEN, activity
from app.readings import Values

_EVENT_TRUST = {SEEN: 1.0, HANDLED: 0.3, INSIDE: 1.0}
LEAST_AGREEMENT = 0.12
SHARPNESS = 10.0
_ROUNDS = 4
_CLEARLY = 0.5


@dataclass(frozen=True, slots=True)
class Consensus:
    """trust: by sign, summing to 1. occupied: by row, 0 to 1."""

    trust: Values
    occupied: Values


def agree(senses: Senses, signs: Values) -> Consensus:
    """A sign is trusted as far as its kind deserves, times how well it goes with the other sensors' vote."""
    known = np.isfinite(signs).astype(float)
    levels = np.fmax(activity(signs), 0.0)
    owners = np.array([*(sign.gauge for sign in senses.gauge_signs), *(-1 for _ in senses.events.names)])
    prior = _prior_trust(senses)
    trust = prior
    for _ in range(_ROUNDS):
        others = (owners[:, None] != owners) * trust
        present = others @ known
        theirs, both = others @ levels / np.maximum(present, 1e-9), known * (present > 0)
        trust = prior * (LEAST_AGREEMENT + np.maximum(_correlations(levels, theirs, both), 0) ** 2)
        if SEEN in senses.events.names:
            seen = len(senses.gauge_signs)
            trust[seen] *= _worth_of_silence(levels[seen], both[seen] * (theirs[seen] > _CLEARLY))
    trust /= trust.sum()
    return Consensus(trust, vote(signs, trust))


def vote(signs: Values, trust: Values) -> Values:
    """The chance that someone is there, by the weighted mean of the known signs."""
    mean = trust @ np.fmax(activity(signs), 0.0) / np.maximum(trust @ np.isfinite(signs), 1e-9)
    return chance(SHARPNESS * (mean - EVEN))


def _worth_of_silence(seen: Values, busy: Values) -> float:
    """Much, if the detectors catch nearly all that the gauges call busy. Little, if they miss sleepers."""
    caught = (busy @ (seen > EVEN) + 3) / (busy.sum() + 6)
    return float(np.interp(caught, [0.0, 0.5, 0.9], [0.05, 1.0, 2.5]))


def _prior_trust(senses: Senses) -> Values:
    """Several sensors of one kind err together, so each is worth less than one alone."""
    sorts = [(senses.gauges[sign.gauge].kind, sign.shape) for sign in senses.gauge_signs]
    trust = [sign.trust / sorts.count(sort) ** 0.5 for sign, sort in zip(senses.gauge_signs, sorts, strict=True)]
    return np.array([*trust, *(_EVENT_TRUST[name] for name in senses.events.names)])


def _correlations(first: Values, second: Values, known: Values) -> Values:
    counts = np.maximum(known.sum(axis=1, keepdims=True), 1)
    first, second = ((side - (side * known).sum(axis=1, keepdims=True) / counts) * known for side in (first, second))
    spread = np.sqrt((first * first).sum(axis=1) * (second * second).sum(axis=1))
    correlations: Values = (first * second).sum(axis=1) / np.maximum(spread, 1e-9)
    return correlations
