"""How many people, once labels have given counts."""

from dataclasses import dataclass

import numpy as np

from occupancy.estimator.states import Pooling
from occupancy.readings import Values


@dataclass(frozen=True, slots=True)
class Counter:
    """The logarithm of the head count in an occupied room, as a term for each state plus one for each sign."""

    by_state: Values
    by_sign: Values
    centres: Values
    most: float

    def people(self, signs: Values, shares: Values) -> Values:
        logarithm = self.by_state @ shares
        if len(self.by_sign):
            logarithm += self.by_sign @ _amounts(signs, self.centres)
        return np.minimum(np.exp(np.maximum(logarithm, 0.0)), self.most)


def learn_counter(signs: Values, shares: Values, counts: Values, weights: Values, pooling: Pooling) -> Counter | None:
    """Ridge regression. Its prior says that the count grows with the signs that are trusted."""
    if not np.isfinite(counts).any():
        return None
    rows = counts > 0
    if not rows.any():
        return Counter(np.zeros(len(shares)), np.empty(0), np.empty(0), 1.0)
    trust = np.empty(0) if pooling.raw else pooling.trust
    signs, shares, target, weights = signs[: len(trust), rows], shares[:, rows].T, np.log(counts[rows]), weights[rows]
    centres = np.log1p(np.fmax(signs, 0.0)) @ weights / (np.isfinite(signs) @ weights + 1e-9)
    amounts, usual = _amounts(signs, centres).T, np.average(target, weights=weights)
    slope = 0.5 * float(np.clip(usual, 0, 1)) * trust
    terms = np.column_stack([0.3 * shares, 0.2 * amounts, amounts @ trust]) if len(trust) else 3 * shares
    weighted = terms.T * weights / 0.25
    fit = np.linalg.solve(np.eye(len(weighted)) + weighted @ terms, weighted @ (target - usual - amounts @ slope))
    states = shares.shape[1]
    if not len(trust):
        return Counter(usual + 3 * fit, trust, centres, float(np.nanmax(counts)))
    by_sign = slope + 0.2 * fit[states:-1] + fit[-1] * trust
    return Counter(usual + 0.3 * fit[:states], by_sign, centres, 1.5 * float(np.nanmax(counts)))


def _amounts(signs: Values, centres: Values) -> Values:
    amounts: Values = np.log1p(np.fmax(signs, 0.0)) - centres[:, None] * (signs == signs)
    return amounts
