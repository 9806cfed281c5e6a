"""A fitted mixture: scoring, sampling and storage."""

from dataclasses import asdict, dataclass
from functools import cached_property
from math import lgamma
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from occupancy.mixture.density import Flags, Floats, Indices, as_table, log_shares, normalise

FORMAT = 1
_BLOCK_ROWS = 4096
_FEW_ROWS, _MOST_PATTERNS = 32, 8

Outcome = Literal["accepted", "postponed", "no_gain", "one_died", "both_died"]


@dataclass(frozen=True)
class Split:
    """One local test: of which component, out of how many at the time, and the rise of the bound in nats."""

    component: int
    components: int
    outcome: Outcome
    gain: float


@dataclass(frozen=True, eq=False)
class Mixture:
    """Weights (M,) and posterior means alpha (M, D + 1), with the record of the fit that found them."""

    weights: Floats
    alpha: Floats
    converged: bool = True
    bound_trace: tuple[float, ...] = ()
    splits: tuple[Split, ...] = ()

    def __post_init__(self) -> None:
        for name in ("weights", "alpha"):
            values = np.array(getattr(self, name), dtype=np.float64, order="C")
            if not (np.isfinite(values) & (values > 0)).all():
                raise ValueError(f"{name} must be positive and finite.")
            values.flags.writeable = False
            object.__setattr__(self, name, values)
        if self.alpha.ndim != 2 or self.alpha.shape[1] < 2 or self.weights.shape != self.alpha.shape[:1]:
            shapes = f"{self.weights.shape} and {self.alpha.shape}"
            raise ValueError(f"weights and alpha must have shapes (M,) and (M, columns + 1), not {shapes}.")
        if abs(self.weights.sum() - 1) > 1e-6:
            raise ValueError(f"weights must sum to 1, not {self.weights.sum()}.")

    @classmethod
    def from_parameters(cls, weights: ArrayLike, alpha: ArrayLike) -> Self:
        """A mixture with known parameters. The weights are scaled to sum to 1."""
        shares = np.asarray(weights, dtype=np.float64)
        total = shares.sum()
        return cls(shares / total if 0 < total < np.inf else shares, np.asarray(alpha, dtype=np.float64))

    def log_joint(self, x: ArrayLike) -> Floats:
        """ln π_j + ln p(x_i | α_j): (n, M). NaN marks a missing value."""
        table = as_table(x)
        if table.shape[1] != self.alpha.shape[1] - 1:
            raise ValueError(f"x has {table.shape[1]} columns, but the mixture has {self.alpha.shape[1] - 1}.")
        if len(table) <= _BLOCK_ROWS:
            return self._log_joint(table).T
        joint = np.empty((len(self.weights), len(table)))
        for first in range(0, len(table), _BLOCK_ROWS):
            joint[:, first : first + _BLOCK_ROWS] = self._log_joint(table[first : first + _BLOCK_ROWS])
        return joint.T

    def predict(self, x: ArrayLike) -> Indices:
        """Each row's most probable component: (n,)."""
        components: Indices = self.log_joint(x).argmax(axis=1)
        return components

    def predict_proba(self, x: ArrayLike) -> Floats:
        """Each component's probability for each row: (n, M)."""
        joint = self.log_joint(x)
        normalise(joint.T)
        return joint

    def score_samples(self, x: ArrayLike) -> Floats:
        """The log density of each row's observed values: (n,)."""
        return normalise(self.log_joint(x).T)

    def sample(self, n: int, seed: int = 0) -> tuple[Floats, Indices]:
        """Random rows (n, D), and the component that each came from (n,)."""
        rng = np.random.default_rng(seed)
        components = rng.choice(len(self.weights), size=n, p=self.weights / self.weights.sum())
        # A very small α can draw a Gamma variate that underflows to zero.
        gammas = np.maximum(rng.standard_gamma(self.alpha[components]), 1e-150)
        return gammas[:, :-1] / gammas[:, -1:], components

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON, from which `from_dict` restores the mixture exactly."""
        return {
            "format": FORMAT,
            "weights": self.weights.tolist(),
            "alpha": self.alpha.tolist(),
            "converged": self.converged,
            "bound_trace": list(self.bound_trace),
            "splits": [asdict(split) for split in self.splits],
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        if stored.get("format") != FORMAT:
            raise ValueError(f"The stored mixture has format {stored.get('format')!r}; this release reads {FORMAT}.")
        try:
            splits = tuple(Split(**split) for split in stored["splits"])
            return cls(stored["weights"], stored["alpha"], stored["converged"], tuple(stored["bound_trace"]), splits)
        except (KeyError, TypeError) as error:
            raise ValueError(f"The stored mixture is damaged: {error!r}.") from error

    def _log_joint(self, x: Floats) -> Floats:
        t, log_volume, observed = log_shares(x)
        joint = self.alpha @ t
        joint -= log_volume
        if len(x) <= _FEW_ROWS:
            joint += self._remembered_offsets(observed.tobytes())
        else:
            joint += self._offsets_by_run(observed[:, :1] if observed.all() else observed)
        return joint

    def _offsets_by_run(self, observed: Flags) -> Floats:
        """A dead sensor leaves the same gap in row after row, so work out each run of like rows once."""
        is_new = np.append(True, (observed[:, 1:] != observed[:, :-1]).any(axis=0))
        offsets: Floats = self._offsets(observed[:, is_new].astype(np.float64)).take(is_new.cumsum() - 1, axis=1)
        return offsets

    def _offsets(self, observed: Floats) -> Floats:
        """ln π + ln Γ(Σα) − Σ ln Γ(α) over each row's observed coordinates: (M, n), from (K, n) of 0 and 1."""
        offsets: Floats = _log_gamma(self.alpha @ observed) + self._separable_terms @ observed
        return offsets

    @cached_property
    def _separable_terms(self) -> Floats:
        """−ln Γ(α), with ln π on the last coordinate, which every row has."""
        terms: Floats = -_log_gamma(self.alpha)
        terms[:, -1] += np.log(self.weights)
        return terms

    def _remembered_offsets(self, gaps: bytes) -> Floats:
        """Live answers ask for the same few patterns of gaps again and again."""
        if (offsets := self._known_offsets.get(gaps)) is None:
            if len(self._known_offsets) >= _MOST_PATTERNS:
                self._known_offsets.clear()
            observed = np.frombuffer(gaps, dtype=bool).reshape(self.alpha.shape[1], -1)
            offsets = self._known_offsets[gaps] = self._offsets(observed.astype(np.float64))
        return offsets

    @cached_property
    def _known_offsets(self) -> dict[bytes, Floats]:
        return {}


def _log_gamma(values: Floats) -> Floats:
    return np.fromiter(map(lgamma, values.ravel().tolist()), np.float64, values.size).reshape(values.shape)
