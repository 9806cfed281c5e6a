"""Squared extrapolation (SQUAREM, Varadhan and Roland, 2008): a long step along the curve of two short ones."""

import numpy as np

from occupancy.mixture.density import Floats
from occupancy.mixture.newton import capped
from occupancy.mixture.posterior import PRIOR_SHAPE, Posterior

Parameters = tuple[Floats, Posterior]  # π and Q(α)


def extrapolate(path: tuple[Parameters, Parameters, Parameters], reach: float, cap: float) -> tuple[Parameters, float]:
    """Where three successive iterates are heading, and the length of that leap: from 1, the third, up to `reach`."""
    # In logarithms every point is a valid mixture.
    start, middle, end = (np.log(np.concatenate([w[:, None], q.mean, q.shape], axis=1)) for w, q in path)
    step, bend = middle - start, end - 2 * middle + start
    weights = path[-1][0]
    length = float(np.sqrt(weights @ np.vecdot(step, step) / (weights @ np.vecdot(bend, bend) + 1e-30)))
    length = min(max(length, 1.0), reach)
    point = np.exp(start + (2 * length * step + length**2 * bend).clip(-3.0, 3.0))
    shares, shape_from = point[:, 0], 1 + point.shape[1] // 2
    posterior = Posterior(capped(point[:, 1:shape_from], cap), np.maximum(point[:, shape_from:], PRIOR_SHAPE))
    return (shares / shares.sum(), posterior), length
