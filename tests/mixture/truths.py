"""Known mixtures to draw from, and how a fit is held against them."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from occupancy.mixture import Mixture

THREE = Mixture.from_parameters([0.5, 0.3, 0.2], [[30, 8, 12, 20], [6, 25, 10, 15], [10, 9, 40, 8]])


def scattered(components, columns, seed):
    rng = np.random.default_rng(seed)
    return Mixture.from_parameters(rng.uniform(1, 3, components), rng.uniform(3, 40, (components, columns + 1)))


def spaced(components, columns, seed):
    """Evenly spaced along each column, since a few columns leave no room for groups to fall apart by chance."""
    rng = np.random.default_rng(seed)
    ranks = np.column_stack([rng.permutation(components) for _ in range(columns)]) - (components - 1) / 2
    shares = np.column_stack([2.0**ranks, np.ones(components)])
    return Mixture.from_parameters(rng.uniform(1, 3, components), 60 * shares / shares.min(axis=1, keepdims=True))


def with_gaps(x, share, seed=0):
    return np.where(np.random.default_rng(seed).random(x.shape) < share, np.nan, x)


def assert_recovers(fitted, truth, weights=0.03, alpha=0.2):
    """The same M, every π within `weights`, and every α within the share `alpha` of its true value."""
    assert len(fitted.weights) == len(truth.weights)
    distances = np.abs(np.log(truth.alpha)[:, None] - np.log(fitted.alpha)).sum(axis=2)
    _, order = linear_sum_assignment(distances)
    np.testing.assert_allclose(fitted.weights[order], truth.weights, atol=weights, rtol=0)
    np.testing.assert_allclose(fitted.alpha[order], truth.alpha, rtol=alpha)
    assert fitted.converged
