"""Where to cut each component in two, as the start of its local test."""

from collections.abc import Iterator

import numpy as np
from scipy.special import digamma, ndtr, rel_entr

from occupancy.mixture.density import Flags, Floats
from occupancy.mixture.posterior import trigamma
from occupancy.mixture.rows import Rows, Statistics

FAINT = 0.02  # A row with less responsibility than this has no say in a component's axis.
TAIL = 1.5  # standard deviations
REACH = 4.0  # standard deviations. The outermost bins take all that lies beyond.
BINS = 40
WIDEST = 8  # bins

# Every range of bins, and the share of a normal distribution that falls in it.
_STARTS, _STOPS = np.array([(a, b) for b in range(BINS + 1) for a in range(max(b - WIDEST, 0), b)]).T
_BELOW = np.r_[0.0, ndtr(np.linspace(-REACH, REACH, BINS + 1)[1:-1]), 1.0]
_EXPECTED = _BELOW[_STOPS] - _BELOW[_STARTS]


def cuts(rows: Rows, r: Floats, alpha: Floats) -> Iterator[Statistics]:
    """Ways to share each component's rows between two children: the likeliest, and then all the others together.

    r: (M, n) responsibilities. Child c of component j in way w is at 2 (w M + j) + c.
    """
    masses = r * rows.weights
    residuals = _Residuals(rows, masses, alpha)
    first, second = residuals.principal_axes(r > FAINT * r.max(axis=1, keepdims=True))
    along_axis = residuals.scores(first)
    yield _divided(rows, masses, along_axis > 0)
    skew = np.sign(residuals.mean(along_axis * along_axis * along_axis))
    yield _divided(
        rows,
        masses,
        # A small group at one end of the axis, which a cut through the middle would drown.
        skew * along_axis > TAIL,
        # A wide group around a narrow one. α·T is highest at a component's centre.
        residuals.scores(alpha) < -0.5,
        # One of a row of narrow groups, where two halves would each still straddle several and gain nothing.
        _most_crowded(along_axis, masses),
        # Three or more groups in a ring spread along two axes alike, so the first need not be the one that parts them.
        residuals.scores(second) > 0,
    )


def _most_crowded(scores: Floats, masses: Floats) -> Flags:
    """The rows in the range of standard scores (M, n) that most exceeds its normal share, by likelihood ratio."""
    bins = ((scores + REACH) * (BINS / (2 * REACH))).clip(0, BINS - 1).astype(np.intp)
    counts = np.array([np.bincount(*pair, BINS) for pair in zip(bins, masses, strict=True)])
    below = np.pad(counts.cumsum(axis=1) / counts.sum(axis=1, keepdims=True), ((0, 0), (1, 0)))
    found = (below[:, _STOPS] - below[:, _STARTS]).clip(0.0, 1.0)
    surprise = (rel_entr(found, _EXPECTED) + rel_entr(1.0 - found, 1.0 - _EXPECTED)) * (found > _EXPECTED)
    best = surprise.argmax(axis=1, keepdims=True)
    inside: Flags = (bins >= _STARTS[best]) & (bins < _STOPS[best])
    return inside


def _divided(rows: Rows, masses: Floats, *ways: Flags) -> Statistics:
    children, parts = np.empty((2 * len(masses), len(rows))), []
    for is_second in ways:
        np.multiply(masses, is_second, out=children[1::2])
        np.subtract(masses, children[1::2], out=children[::2])
        parts.append(rows.sums(children))
    counts, sums = map(np.concatenate, zip(*parts, strict=True))
    return Statistics(counts, sums, rows.observed, rows.usual_shares)


class _Residuals:
    """T − ⟨T⟩ for every component and row, where ⟨T_l⟩ = ψ(α_l) − ψ(Σα) within a pattern. Never held in full."""

    def __init__(self, rows: Rows, masses: Floats, alpha: Floats) -> None:
        self._rows, self._alpha = rows, alpha
        self._shares = masses / masses.sum(axis=1, keepdims=True)
        self._psi, self._psi_total = digamma(alpha), digamma(alpha @ rows.observed.T)

    def mean(self, values: Floats) -> Floats:
        """Over each component's rows: (M, 1), from (M, n)."""
        mean: Floats = np.vecdot(self._shares, values)[:, None]
        return mean

    def scores(self, directions: Floats) -> Floats:
        """Centred projections on each component's direction, in standard deviations: (M, n), from (M, K)."""
        over_pattern = self._rows.observed.T
        expected = (directions * self._psi) @ over_pattern - self._psi_total * (directions @ over_pattern)
        projections = self._rows.linear(directions, -expected)
        projections -= self.mean(projections)
        projections /= np.sqrt(self.mean(projections * projections)) + 1e-100
        return projections

    def principal_axes(self, members: Flags) -> tuple[Floats, Floats]:
        """The two directions (M, K) in which each component's members (M, n) most exceed the variance ψ′(α)."""
        rows, scatters = self._rows, []
        for is_member, shares, psi, psi_total in zip(members, self._shares, self._psi, self._psi_total, strict=True):
            own = is_member.nonzero()[0]
            expected = rows.observed.T * (psi[:, None] - psi_total)
            residuals = rows.t.take(own, axis=1) - expected.take(rows.pattern[own], axis=1)
            weighted = residuals * shares[own]
            centre = weighted.sum(axis=1)
            scatters.append(weighted @ residuals.T - centre[:, None] * centre)
        scales = trigamma(self._alpha) ** -0.5
        _, vectors = np.linalg.eigh(np.array(scatters) * scales[:, None] * scales[:, :, None])
        return vectors[:, :, -1] * scales, vectors[:, :, -2] * scales
