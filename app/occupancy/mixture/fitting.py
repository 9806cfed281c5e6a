"""The fit: start with one component, search on samples of growing size, then refine on all rows."""

from collections.abc import Callable, Iterator
from itertools import islice
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from occupancy.mixture.density import Flags, Floats, as_table
from occupancy.mixture.extrapolation import Parameters
from occupancy.mixture.inference import State, ascend, expect, maximise
from occupancy.mixture.model import Mixture
from occupancy.mixture.newton import capped, solve
from occupancy.mixture.posterior import Posterior
from occupancy.mixture.rows import Rows
from occupancy.mixture.search import Search

SAMPLE_SIZES = (2048, 16384)
TOLERANCE = 1e-4  # nats for each unit of weight
MAX_STATES = 200
HIGHEST_PRECISION = 1e8  # Beyond it, rounding in ln Γ(Σα) would rival the tolerance.
TOTAL_WEIGHT_RANGE = (1e-9, 1e12)


def fit(
    x: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    max_components: int = 16,
    seed: int = 0,
    max_precision: float | None = None,
    start: Mixture | None = None,
    progress: Callable[[float], None] | None = None,
) -> Mixture:
    """Fit a mixture, and its number of components, to positive rows. Components come heaviest first.

    x: (n, D). NaN marks a missing value, which is marginalised exactly.
    weights: (n,), how many observations each row counts as. Less weight in all supports fewer components.
    max_precision: a cap on each component's Σα, which is a floor under its spread.
    start: an earlier mixture of the same columns, to go on from.
    progress: called with the fraction done. An exception that it raises cancels the fit.
    """
    table = as_table(x)
    _check_settings(table, max_components, max_precision, start)
    rows = Rows.from_table(table, _as_weights(weights, len(table)))
    _check_rows(rows)
    # A column that no row has must take no part of the cap, and add nothing to the price of a component.
    present = np.any(rows.observed, axis=0)
    rows = rows.narrowed(present)
    start = start and Mixture(start.weights, start.alpha[:, present])
    cap = min(max_precision or HIGHEST_PRECISION, HIGHEST_PRECISION)
    rng = np.random.default_rng(seed)
    record = _Record(rows, progress)
    search = Search(cap, max_components, record.note)

    state: State | None = None
    for sample in _samples(rows, rng):
        state = expect(sample, *(state.parameters if state else _first_parameters(sample, start, search)))
        state, settled = search.run(sample, state)
        if len(state) == max_components:
            break
    assert state is not None

    steps = ascend(rows, state if sample is rows else expect(rows, *state.parameters), cap, TOLERANCE * rows.total)
    for state in islice(steps, MAX_STATES):
        record.note(rows, state)
    converged = settled and next(steps, None) is None
    record.finish()
    order = np.argsort(-state.weights, kind="stable")
    history = tuple(record.bounds), tuple(search.splits)
    return Mixture(state.weights[order], _widened(state.posterior.mean[order], present), converged, *history)


def _widened(alpha: Floats, present: Flags) -> Floats:
    """Nothing is known of an absent column, so it gets the mean of the component's other α."""
    widened: Floats = alpha.mean(axis=1, keepdims=True).repeat(len(present), axis=1)
    widened[:, present] = alpha
    return widened


def _samples(rows: Rows, rng: np.random.Generator) -> Iterator[Rows]:
    """Ever more of the rows, until more would bring no more evidence."""
    for size in SAMPLE_SIZES:
        sample = rows if len(rows) <= 1.5 * size else rows.sample(size, rng)
        yield sample
        if sample.total > 0.9 * rows.total:
            return


def _first_parameters(rows: Rows, start: Mixture | None, search: Search) -> Parameters:
    """One component for all rows, or else the heaviest of `start`, leaving room to split for whatever is new."""
    if start is None:
        return np.ones(1), solve(rows.statistics(rows.weights[None]), search.cap)
    kept = np.argsort(-start.weights, kind="stable")[: max(1, search.max_components - 2)]
    alpha = capped(start.alpha[kept], search.cap)
    certain = Posterior(alpha, np.full(alpha.shape, 1e6))
    return maximise(expect(rows, start.weights[kept], certain), search.cap)


class _Record:
    """Keeps the bounds that were reached on all rows, and reports progress."""

    def __init__(self, rows: Rows, progress: Callable[[float], None] | None) -> None:
        self.bounds: list[float] = []
        self._rows, self._progress, self._remaining = rows, progress or (lambda _: None), 1.0

    def note(self, rows: Rows, state: State) -> None:
        if rows is self._rows:
            self.bounds.append(state.bound)
        # The number of steps is not known ahead, so each covers a part of what remains.
        self._remaining *= 0.9
        self._progress(1.0 - self._remaining)

    def finish(self) -> None:
        self._progress(1.0)


def _as_weights(weights: ArrayLike | None, count: int) -> Floats:
    if weights is None:
        return np.ones(count)
    values = np.asarray(weights, dtype=np.float64)
    if values.shape != (count,):
        raise ValueError(f"weights must have one value for each row, shape ({count},), not {values.shape}.")
    if not ((values >= 0) & (values <= TOTAL_WEIGHT_RANGE[1])).all():
        raise ValueError(f"weights must be numbers from 0 to {TOTAL_WEIGHT_RANGE[1]:g}.")
    return values


def _check_settings(x: Floats, max_components: int, max_precision: float | None, start: Mixture | None) -> None:
    if len(x) == 0:
        raise ValueError("x has no rows.")
    if not isinstance(max_components, Integral) or max_components < 1:
        raise ValueError(f"max_components must be a whole number of at least 1, not {max_components!r}.")
    if max_precision is not None and not max_precision >= 1:
        raise ValueError(f"max_precision must be at least 1, or None for no cap, not {max_precision!r}.")
    if start is not None and start.alpha.shape[1] != x.shape[1] + 1:
        raise ValueError(f"x has {x.shape[1]} columns, but start has {start.alpha.shape[1] - 1}. Fit without start.")


def _check_rows(rows: Rows) -> None:
    least, most = TOTAL_WEIGHT_RANGE
    if len(rows) == 0:
        raise ValueError("No row has both a value that is not NaN and a weight above 0.")
    if not least <= rows.total <= most:
        raise ValueError(
            f"weights count observations and must sum to between {least:g} and {most:g}, not {rows.total:g}."
        )
