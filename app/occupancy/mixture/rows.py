"""Training rows as inference needs them: distinct, weighted, transformed once and grouped by what is missing."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from occupancy.mixture.density import Flags, Floats, Indices, log_shares

BLOCK_ROWS = 4096  # A block's working arrays stay in the processor's cache.


@dataclass(frozen=True)
class Statistics:
    """All that the α update needs to know of the rows."""

    counts: Floats  # (M, P): Σ_i w_i r_ij within each pattern
    sums: Floats  # (M, K): ϑ of (55)
    observed: Floats  # (P, K): 1 where the pattern has the coordinate
    usual_shares: Floats  # (K,): the geometric mean of exp(T) over all rows

    @cached_property
    def totals(self) -> Floats:
        totals: Floats = self.counts.sum(axis=1)
        return totals

    @cached_property
    def seen(self) -> Floats:
        """The count behind each coordinate: (M, K)."""
        return self.counts @ self.observed

    @cached_property
    def complete(self) -> bool:
        """No row has a gap. One pattern is not enough to tell: a sample can miss a column altogether."""
        return bool(self.observed.all())

    def __getitem__(self, components: Indices) -> "Statistics":
        return Statistics(self.counts[components], self.sums[components], self.observed, self.usual_shares)


@dataclass(frozen=True)
class Rows:
    t: Floats  # (K, n): log shares, 0 where missing
    weights: Floats  # (n,)
    log_volume: Floats  # (n,): Σ ln x
    pattern: Indices  # (n,): ascending, and without gaps
    observed: Floats  # (P, K)
    whole: "Rows | None" = None  # what these are a sample of

    @classmethod
    def from_table(cls, x: Floats, weights: Floats) -> Self:
        """Rows that say nothing are dropped and repeats become weights. The result ignores the order of `x`."""
        x = np.ascontiguousarray(x)
        order, weights = _distinct(x, weights)
        pattern, observed = _patterns(x, order)
        telling = np.flatnonzero((weights > 0) & (observed.sum(axis=1) > 1)[pattern])
        if len(observed) > 1 or len(telling) < len(order):
            telling = telling[np.argsort(pattern[telling], kind="stable")]
            order, weights = order[telling], weights[telling]
            pattern, observed = _renumbered(pattern[telling], observed)
        t, log_volume = np.empty((x.shape[1] + 1, len(order))), np.empty(len(order))
        for first in range(0, len(order), BLOCK_ROWS):
            block = slice(first, first + BLOCK_ROWS)
            t[:, block], log_volume[block], _ = log_shares(x.take(order[block], axis=0))
        return cls(t, weights, log_volume, pattern, observed)

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def total(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def usual_shares(self) -> Floats:
        if self.whole is not None:  # A sample can miss a column altogether.
            return self.whole.usual_shares
        counts, sums = self.sums(self.weights[None])
        shares: Floats = np.exp(sums[0] / (counts[0] @ self.observed))
        return shares

    @cached_property
    def blocks(self) -> list[tuple[slice, slice, "Rows"]]:
        """Cache-sized views, each with the ranges of rows and of patterns that it holds."""
        blocks = []
        for first in range(0, len(self), BLOCK_ROWS):
            span = slice(first, first + BLOCK_ROWS)
            pattern = self.pattern[span]
            patterns = slice(pattern[0], pattern[-1] + 1)
            parts = self.t[:, span], self.weights[span], self.log_volume[span]
            blocks.append((span, patterns, Rows(*parts, pattern - pattern[0], self.observed[patterns])))
        return blocks

    def narrowed(self, coordinates: Flags) -> "Rows":
        """Without the other coordinates, which no row may have."""
        if coordinates.all():
            return self
        return replace(self, t=self.t[coordinates], observed=self.observed[:, coordinates])

    def linear(self, slopes: Floats, offsets: Floats) -> Floats:
        """slopes·T plus the offset of the row's pattern: (M, n), from (M, K) and (M, P)."""
        values = slopes @ self.t
        values += offsets if len(self.observed) == 1 else offsets.repeat(self._pattern_sizes, axis=1)
        return values

    def statistics(self, masses: Floats) -> Statistics:
        """The sums of (54) and (55), from weighted responsibilities (M, n)."""
        return Statistics(*self.sums(masses), self.observed, self.usual_shares)

    def sums(self, masses: Floats) -> tuple[Floats, Floats]:
        """Σ masses within each pattern (M, P), and Σ masses × T (M, K)."""
        return np.add.reduceat(masses, self._pattern_starts, axis=1), masses @ self.t.T

    def sample(self, size: int, rng: np.random.Generator) -> "Rows":
        """About `size` rows, drawn in proportion to weight and reweighted to stand for all.

        A drawn row never counts as more than one observation on behalf of others: sampling noise would pass for
        structure.
        """
        step = self.total / size
        for _ in range(4):  # Heavy rows are drawn once only, which leaves room for more light ones.
            step *= np.minimum(self.weights, step).sum() / step / size
        marks = np.floor(np.cumsum(np.minimum(self.weights / step, 1.0)) + rng.random())
        drawn = np.flatnonzero(np.diff(marks, prepend=0.0))
        weights = np.maximum(self.weights[drawn], step) / max(step, 1.0)
        patterns = _renumbered(self.pattern[drawn], self.observed)
        return Rows(self.t.take(drawn, axis=1), weights, self.log_volume[drawn], *patterns, self)

    @cached_property
    def _pattern_sizes(self) -> Indices:
        return np.bincount(self.pattern)

    @cached_property
    def _pattern_starts(self) -> Indices:
        return self.pattern.searchsorted(np.arange(len(self.observed)))


def _distinct(x: Floats, weights: Floats) -> tuple[Indices, Floats]:
    """An index of each distinct row, in the order of their hashes, and the total weight of its copies."""
    bits = x.view(np.uint64)
    multipliers = np.random.default_rng(0).integers(2**64, size=x.shape[1], dtype=np.uint64) | np.uint64(1)
    hashes = np.empty(len(x), dtype=np.uint64)
    for first in range(0, len(x), BLOCK_ROWS):
        block = bits[first : first + BLOCK_ROWS]
        # Round numbers differ only in their high bits, which a product alone would push out.
        hashes[first : first + BLOCK_ROWS] = (block ^ (block >> np.uint64(32))) @ multipliers
    order = np.argsort(hashes)
    hashes = hashes[order]
    is_new = np.ones(len(x), dtype=bool)
    suspects = np.flatnonzero(hashes[1:] == hashes[:-1]) + 1
    for first in range(0, len(suspects), BLOCK_ROWS):
        at = suspects[first : first + BLOCK_ROWS]
        is_new[at] = (bits.take(order[at], axis=0) != bits.take(order[at - 1], axis=0)).any(axis=1)
    firsts = np.flatnonzero(is_new)
    return order[firsts], np.add.reduceat(weights[order], firsts)


def _patterns(x: Floats, order: Indices) -> tuple[Indices, Floats]:
    """The pattern of each row in `order` (n,), and the coordinates that each pattern has (P, K)."""
    missing = np.isnan(x)
    if not missing.any():
        return np.zeros(len(order), dtype=np.intp), np.ones((1, x.shape[1] + 1))
    packed = np.packbits(missing.take(order, axis=0), axis=1)
    ranked = np.lexsort(packed.T)
    packed = packed[ranked]
    is_new = np.append(True, (packed[1:] != packed[:-1]).any(axis=1))
    pattern = np.empty(len(order), dtype=np.intp)
    pattern[ranked] = is_new.cumsum() - 1
    return pattern, (np.unpackbits(packed[is_new], axis=1, count=x.shape[1] + 1) == 0).astype(np.float64)


def _renumbered(pattern: Indices, observed: Floats) -> tuple[Indices, Floats]:
    """The same patterns, without those that no row has."""
    used = np.bincount(pattern, minlength=len(observed)) > 0
    return (used.cumsum() - 1)[pattern], observed[used]
