"""The α update: the fixed point of (54) to (57), reached by Newton steps instead of by repeating (57).

With a = u*/ν*, (57) reads u/a + φ/a = ν*. A cap on Σa is met by lowering every observed T by the same amount, here
called pressure, as noise in the rows would. For complete rows that is the cap's Lagrange multiplier. With gaps the
multiplier would press on all coordinates alike, and crush those that few rows hold up.
"""

import numpy as np
from scipy.special import digamma

from occupancy.mixture.density import Floats
from occupancy.mixture.posterior import PRIOR_RATE, PRIOR_SHAPE, Posterior, trigamma
from occupancy.mixture.rows import Statistics

MAX_STEPS = 60
_BLOCK_VALUES = 50_000


def solve(statistics: Statistics, cap: float, guess: Posterior | None = None, tolerance: float = 0.03) -> Posterior:
    """Q(α) with Σα ≤ cap. Ends once a step moves α by under `tolerance` of itself, leaving about its square."""
    posterior = guess or _first_guess(statistics, cap)
    seen = statistics.seen + 1e-9
    for _ in range(MAX_STEPS):
        a = posterior.mean
        rate = _rate(statistics, a)
        total = a @ statistics.observed.T
        slopes = trigamma(np.concatenate([a, total], axis=1))
        coupling = statistics.counts * slopes[:, a.shape[1] :]
        residual = PRIOR_SHAPE / a + _phi_over_mean(posterior, statistics, total, coupling) - rate
        diagonal = PRIOR_SHAPE / a**2 + seen * slopes[:, : a.shape[1]]
        step, per_pressure = _divide_by_jacobian(np.array([residual, seen]), diagonal, coupling, statistics.observed)
        excess = (a + step).sum(axis=1, keepdims=True) - cap
        pressure = np.maximum(excess, 0.0) / per_pressure.sum(axis=1, keepdims=True)
        relative = (step - pressure * per_pressure) / a
        # Stepping in 1/α keeps α positive, and is exact for c ln α − bα, which is how the bound varies with scale.
        a = capped(a / np.maximum(1.0 - relative, 0.2), cap)
        posterior = Posterior(a, np.maximum(a * (rate + pressure * seen), PRIOR_SHAPE))
        if np.abs(relative).max() < tolerance:
            break
    return posterior


def capped(alpha: Floats, cap: float) -> Floats:
    """Each row scaled down, where needed, to sum to `cap`."""
    scaled: Floats = alpha * np.minimum(cap / alpha.sum(axis=1, keepdims=True), 1.0)
    return scaled


def _rate(statistics: Statistics, a: Floats) -> Floats:
    """ν* of (57).

    A coordinate that a component has not seen would take the prior's mean, which suits no scale in particular and
    would bar the component from rows that do have it. Its rate is set to give it its usual share of Σa instead.
    """
    rate = PRIOR_RATE - statistics.sums
    if statistics.complete:
        return rate
    unseen = np.maximum(np.minimum(statistics.totals, 1.0)[:, None] - statistics.seen, 0.0)
    shares = statistics.usual_shares
    precision = np.vecdot(1.0 - unseen, a) / np.maximum(1.0 - unseen @ shares, 0.1)
    borrowed: Floats = rate + unseen * (PRIOR_SHAPE / (precision[:, None] * shares + 1e-3) - PRIOR_RATE)
    return borrowed


def _phi_over_mean(posterior: Posterior, statistics: Statistics, total: Floats, coupling: Floats) -> Floats:
    """φ/a of (54): n [ψ(A) − ψ(a_l) + ψ′(A) Σ_{s≠l} a_s d_s], summed over the patterns that have l."""
    observed = statistics.observed
    shift = posterior.mean * posterior.log_gap
    of_patterns = (statistics.counts * digamma(total) + coupling * (shift @ observed.T)) @ observed
    phi: Floats = of_patterns - statistics.seen * digamma(posterior.mean) - shift * (coupling @ observed)
    return phi


def _divide_by_jacobian(sides: Floats, diagonal: Floats, coupling: Floats, observed: Floats) -> Floats:
    """J⁻¹ times each of `sides` (2, M, K). J is a diagonal less one rank-one term for each pattern."""
    patterns, coordinates = observed.shape
    if patterns == 1:  # Sherman–Morrison
        sides, column = sides / diagonal, observed / diagonal
        sides += (sides @ observed.T) * (coupling / (1.0 - coupling * (column @ observed.T))) * column
        return sides
    together = max(_BLOCK_VALUES // observed.size, 1)
    blocks = (coupling[first : first + together, None] for first in range(0, len(coupling), together))
    jacobian = -np.concatenate([(observed.T * block) @ observed for block in blocks])
    jacobian.reshape(len(diagonal), -1)[:, :: coordinates + 1] += diagonal
    return np.linalg.solve(jacobian, sides.transpose(1, 2, 0)).astype(np.float64, copy=False).transpose(2, 0, 1)


def _first_guess(statistics: Statistics, cap: float) -> Posterior:
    """From the geometric mean shares: the further their sum falls short of 1, the wider the component."""
    mean_logs = statistics.sums / (statistics.seen + 1e-9)
    shares = np.exp(mean_logs)
    shortfall = statistics.totals - np.vecdot(shares, statistics.seen)
    degrees = 0.5 * statistics.seen[:, :-1].sum(axis=1) + PRIOR_SHAPE
    # Shares from different patterns need not sum to under 1, so the shortfall can mislead: start wide then.
    least = PRIOR_RATE if statistics.complete else PRIOR_RATE + degrees / 100
    precision = degrees / np.maximum(shortfall, least)
    # ψ(α) is near ln(α − ½) for large α, and near −1/α for small.
    a = capped(shares * precision[:, None] + 0.5 / np.maximum(-mean_logs, 1.0), cap)
    return Posterior(a, PRIOR_SHAPE - a * statistics.sums)
