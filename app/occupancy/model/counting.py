"""How many people, once labels have given counts."""

from dataclasses import dataclass

import numpy as np

from occupancy.model.room_states import Pooling
from occupancy.model.stored_types import Array
from occupancy.readings import Values


@dataclass(frozen=True, slots=True)
class Counter:
    """The logarithm of the head count in an occupied room, as a term for each state plus one for each feature."""

    by_state: Array
    by_feature: Array
    centres: Array
    most: float

    def people(self, features: Values, shares: Values) -> Values:
        logarithm = self.by_state @ shares
        if len(self.by_feature):
            logarithm += self.by_feature @ _amounts(features, self.centres)
        return np.minimum(np.exp(np.maximum(logarithm, 0.0)), self.most)


def learn_counter(
    features: Values, shares: Values, counts: Values, weights: Values, pooling: Pooling
) -> Counter | None:
    """Ridge regression. Its prior says that the count grows with the features that are trusted."""
    if not np.isfinite(counts).any():
        return None
    rows = counts > 0
    if not rows.any():
        return Counter(np.zeros(len(shares)), np.empty(0), np.empty(0), 1.0)
    weight = np.empty(0) if pooling.raw else pooling.importance
    features, shares, target, weights = (
        features[: len(weight), rows],
        shares[:, rows].T,
        np.log(counts[rows]),
        weights[rows],
    )
    centres = np.log1p(np.fmax(features, 0.0)) @ weights / (np.isfinite(features) @ weights + 1e-9)
    amounts, usual = _amounts(features, centres).T, np.average(target, weights=weights)
    slope = 0.5 * float(np.clip(usual, 0, 1)) * weight
    terms = np.column_stack([0.3 * shares, 0.2 * amounts, amounts @ weight]) if len(weight) else 3 * shares
    weighted = terms.T * weights / 0.25
    fit = np.linalg.solve(np.eye(len(weighted)) + weighted @ terms, weighted @ (target - usual - amounts @ slope))
    states = shares.shape[1]
    if not len(weight):
        return Counter(usual + 3 * fit, weight, centres, float(np.nanmax(counts)))
    by_feature = slope + 0.2 * fit[states:-1] + fit[-1] * weight
    return Counter(usual + 0.3 * fit[:states], by_feature, centres, 1.5 * float(np.nanmax(counts)))


def _amounts(features: Values, centres: Values) -> Values:
    amounts: Values = np.log1p(np.fmax(features, 0.0)) - centres[:, None] * (features == features)
    return amounts
