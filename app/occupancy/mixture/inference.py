"""Variational inference for a given set of components."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from occupancy.mixture.density import FITTING, Floats, normalise
from occupancy.mixture.extrapolation import Parameters, extrapolate
from occupancy.mixture.newton import solve
from occupancy.mixture.posterior import Posterior
from occupancy.mixture.rows import Rows, Statistics

LEAST_COUNT = 1.5  # A component that holds fewer rows than this is dead.


@dataclass(frozen=True)
class State:
    """Parameters, with the statistics and the bound that they give on some rows."""

    weights: Floats
    posterior: Posterior
    offsets: Floats  # (M, P): those of `log_offsets`
    statistics: Statistics
    bound: float

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def parameters(self) -> Parameters:
        return self.weights, self.posterior


def log_offsets(weights: Floats, posterior: Posterior, rows: Rows) -> Floats:
    """ln π + R̃, the part of (42) that is the same for all rows of a pattern: (M, P)."""
    offsets: Floats = np.log(weights)[:, None] + posterior.expected_log_normaliser(rows.observed)
    return offsets


def responsibilities(rows: Rows, state: State) -> tuple[Floats, Floats]:
    """r of (45): (M, n). Also the log of the sum that normalises each row: (n,)."""
    r = rows.linear(state.posterior.mean, state.offsets)
    return r, normalise(r, precision=FITTING)


def expect(rows: Rows, weights: Floats, posterior: Posterior) -> State:
    """The E step, (42) and (45), a block at a time. With r at its optimum the bound is Σ_i w_i ln Σ_j r̃_ij − KL."""
    offsets = log_offsets(weights, posterior, rows)
    counts, sums = np.zeros(offsets.shape), np.zeros(posterior.mean.shape)
    bound = -posterior.divergence.sum()
    for _, patterns, block in rows.blocks:
        masses = block.linear(posterior.mean, offsets[:, patterns])
        bound += block.weights @ (normalise(masses, block.weights, FITTING) - block.log_volume)
        block_counts, block_sums = block.sums(masses)
        counts[:, patterns] += block_counts
        sums += block_sums
    return State(weights, posterior, offsets, Statistics(counts, sums, rows.observed, rows.usual_shares), float(bound))


def maximise(state: State, cap: float) -> Parameters:
    """The M step: drop dead components, then π from the counts and Q(α) from (57)."""
    statistics, posterior = state.statistics, state.posterior
    if statistics.totals.min() < LEAST_COUNT:
        alive = np.flatnonzero(statistics.totals >= min(LEAST_COUNT, statistics.totals.max()))
        statistics, posterior = statistics[alive], posterior[alive]
    return statistics.totals / statistics.totals.sum(), solve(statistics, cap, posterior)


def _rise(rows: Rows, state: State, weights: Floats, posterior: Posterior) -> float:
    """What new parameters add to the bound while r is held. It takes no pass over the rows."""
    statistics, old = state.statistics, state.posterior
    of_patterns = np.vdot(statistics.counts, log_offsets(weights, posterior, rows) - state.offsets)
    of_shares = np.vdot(statistics.sums, posterior.mean - old.mean)
    return float(of_patterns + of_shares - (posterior.divergence - old.divergence).sum())


def ascend(rows: Rows, state: State, cap: float, tolerance: float) -> Iterator[State]:
    """Alternate M and E steps, yielding each state, until a cycle moves the bound by less than `tolerance`.

    Overlapping components make plain steps crawl, so every second one is replaced by a leap, if that does as well.
    """
    reach = 4.0
    while True:
        first = expect(rows, *maximise(state, cap))
        yield first
        if len(first) == len(state) and abs(first.bound - state.bound) < tolerance / 10:
            return
        plain, second = maximise(first, cap), None
        if len(plain[0]) == len(state):
            # The rise that a full step would show is larger, and larger still where a leap would help.
            if abs(_rise(rows, first, *plain)) < tolerance / 50:
                return
            leap, length = extrapolate((state.parameters, first.parameters, plain), reach, cap)
            landed = expect(rows, *leap)
            if landed.bound >= first.bound and landed.statistics.totals.min() >= LEAST_COUNT:
                second, reach = expect(rows, *maximise(landed, cap)), max(reach, 2 * length)
            else:
                reach = max(length / 2, 2.0)
        second = second or expect(rows, *plain)
        yield second
        if len(second) == len(state) and np.ptp([state.bound, first.bound, second.bound]) < tolerance:
            return
        state = second
