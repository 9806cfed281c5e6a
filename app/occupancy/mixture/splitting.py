"""The local test: does the bound rise when two free components take the place of one?

The other components are fixed: they keep their α, and a Dirichlet prior holds their weights near their counts.
All tests run as one batch, each against the unchanged rest. C counts the tests; child c of test j is at 2j + c.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, gammaln

from occupancy.mixture.density import FITTING, Floats, Indices, exponentiate
from occupancy.mixture.inference import LEAST_COUNT, State, log_offsets, responsibilities
from occupancy.mixture.newton import solve
from occupancy.mixture.posterior import Posterior
from occupancy.mixture.proposals import cuts
from occupancy.mixture.rows import Rows, Statistics

MAX_STEPS = 30
PATIENCE = 10  # A test fails when this many more steps like its last would not bring its gain up to zero.
DECISIVE = 50.0  # nats. Once a split gains this much, tests that are still undecided wait for the next round.


@dataclass(frozen=True, eq=False)
class Trial:
    """How one component's test ended."""

    component: int
    gain: float
    survivors: int
    weights: Floats  # (2,)
    children: Posterior

    @property
    def holds(self) -> bool:
        return self.survivors == 2 and self.gain > 0


def try_splits(rows: Rows, state: State, cap: float) -> Iterator[list[Trial]]:
    """The trials that came to an end, for each batch of cuts in turn."""
    r, log_totals = responsibilities(rows, state)
    test = _LocalTest(rows, state, r, log_totals)
    for cut in cuts(rows, r, state.posterior.mean):
        yield test.run(cut, cap)


def free_weights(counts: Floats, available: Floats) -> Floats:
    """π_j = (1 − Σ⟨π*⟩) n_j / Σ_{k≤s} n_k: (C, 2), from the children's counts (C, 2) and 1 − Σ⟨π*⟩ (C,)."""
    weights: Floats = counts * (available / counts.sum(axis=1))[:, None]
    return weights


def fixed_weights(prior: Floats, counts: Floats, is_fixed: Floats, free_total: Floats) -> tuple[Floats, Floats]:
    """exp⟨ln π*⟩ under (47) and (48): (C, M), 0 where not fixed. Also KL(Q(π*) ‖ p(π*)): (C,)."""
    if len(prior) == 1:
        return is_fixed, np.zeros(1)
    posterior = prior + counts  # c* of (48)
    prior_total, posterior_total = is_fixed @ prior, (is_fixed * posterior).sum(axis=1)
    log_shares = digamma(posterior) - digamma(posterior_total)[:, None]
    terms = gammaln(prior) - gammaln(posterior) + counts * log_shares
    divergence = gammaln(posterior_total) - gammaln(prior_total) + np.vecdot(is_fixed, terms)
    return is_fixed * (1.0 - free_total)[:, None] * np.exp(is_fixed * log_shares), divergence


@dataclass(frozen=True)
class _LocalTest:
    rows: Rows
    state: State
    r: Floats  # (M, n)
    log_totals: Floats  # (n,)

    def run(self, statistics: Statistics, cap: float) -> list[Trial]:
        tested = np.arange(len(statistics.sums) // 2) % len(self.state)
        fixed_counts = np.tile(self.state.statistics.totals, (len(tested), 1))
        children, before = None, np.full(len(tested), -np.inf)
        trials = []
        for steps_left in reversed(range(MAX_STEPS)):
            # The next E step moves the target, so it is enough to come near it.
            children = solve(statistics, cap, children, tolerance=0.3)
            weights = free_weights(statistics.totals.reshape(-1, 2) + 1e-12, self.state.weights[tested])
            statistics, fixed_counts, gains = self._expect(tested, weights, children, fixed_counts)
            survivors = (statistics.totals >= LEAST_COUNT).reshape(-1, 2).sum(axis=1)
            reach = min(PATIENCE, steps_left) * np.minimum(gains - before, 1e300)
            is_open = (survivors == 2) & (gains <= 0) & (gains + reach > 0)
            before = gains
            if is_open.all():
                continue
            trials += [
                Trial(int(tested[at]), float(gains[at]), int(survivors[at]), weights[at], children[2 * at : 2 * at + 2])
                for at in np.flatnonzero(~is_open)
            ]
            if not is_open.any() or any(trial.holds and trial.gain > DECISIVE for trial in trials):
                break
            pairs = np.flatnonzero(is_open.repeat(2))
            tested, fixed_counts, before = tested[is_open], fixed_counts[is_open], gains[is_open]
            statistics, children = statistics[pairs], children[pairs]
        return trials

    def _expect(
        self, tested: Indices, weights: Floats, children: Posterior, fixed_counts: Floats
    ) -> tuple[Statistics, Floats, Floats]:
        """The E step of each test, (42) to (45): the children's statistics, the fixed counts and the gain.

        Each r̃ is taken relative to the row's total before the split, so the log of the new total is the row's gain.
        """
        rows, state = self.rows, self.state
        is_fixed = 1.0 - np.eye(len(state))[tested]
        fixed, divergence = fixed_weights(state.statistics.totals, fixed_counts, is_fixed, state.weights[tested])
        rescale = fixed / state.weights
        offsets = log_offsets(weights.ravel(), children, rows)
        counts, sums, claims = np.zeros(offsets.shape), np.zeros(children.mean.shape), np.zeros(rescale.shape)
        gains = state.posterior.divergence[tested] - children.divergence[::2] - children.divergence[1::2] - divergence
        for span, patterns, block in rows.blocks:
            masses = block.linear(children.mean, offsets[:, patterns])
            masses -= self.log_totals[span]
            exponentiate(masses, FITTING)
            pairs = masses.reshape(len(tested), 2, -1)
            totals = rescale @ self.r[:, span]
            totals += pairs[:, 0]
            totals += pairs[:, 1]
            gains += np.log(totals.astype(FITTING)) @ block.weights
            scales = np.divide(block.weights, totals, out=totals)
            pairs *= scales[:, None]
            claims += scales @ self.r[:, span].T
            block_counts, block_sums = block.sums(masses)
            counts[:, patterns] += block_counts
            sums += block_sums
        return Statistics(counts, sums, rows.observed, rows.usual_shares), rescale * claims, gains
