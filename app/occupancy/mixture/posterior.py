"""The Gamma posterior of α, (56), and the expectations that the bound takes under it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import digamma, gammaln

from occupancy.mixture.density import Floats, Indices

PRIOR_SHAPE = 1.0  # u
PRIOR_RATE = 0.01  # ν


@dataclass(frozen=True)
class Posterior:
    """α_jl ~ Gamma(u*, ν*), held as its mean u*/ν* and its shape u*, both (M, K)."""

    mean: Floats
    shape: Floats

    def __getitem__(self, components: Indices | slice) -> "Posterior":
        return Posterior(self.mean[components], self.shape[components])

    def joined(self, other: "Posterior") -> "Posterior":
        return Posterior(np.concatenate([self.mean, other.mean]), np.concatenate([self.shape, other.shape]))

    @cached_property
    def log_gap(self) -> Floats:
        """d = ⟨ln α⟩ − ln ⟨α⟩: (M, K)."""
        gap: Floats = digamma(self.shape) - np.log(self.shape)
        return gap

    @cached_property
    def divergence(self) -> Floats:
        """KL(Q(α_j) ‖ p(α_j)), the price that the bound charges for each component: (M,)."""
        shape, scaled_mean = self.shape, PRIOR_RATE * self.mean
        terms = (shape - PRIOR_SHAPE) * self.log_gap + shape * (np.log(shape) - 1.0) - gammaln(shape)
        terms += scaled_mean - PRIOR_SHAPE * np.log(scaled_mean) + gammaln(PRIOR_SHAPE)
        price: Floats = terms.sum(axis=1)
        return price

    def expected_log_normaliser(self, observed: Floats) -> Floats:
        """R̃, the second-order lower bound on (40), for each component and pattern: (M, P)."""
        a, coordinates = self.mean, self.mean.shape[1]
        # ln Γ of each α and of each pattern's Σα are expanded alike, so do them side by side.
        parts = np.array([a, a * self.log_gap, a * a * trigamma(self.shape)])
        value, shift, variance = np.concatenate([parts, parts @ observed.T], axis=2)
        expanded = gammaln(value) + digamma(value) * shift + 0.5 * trigamma(value) * (shift * shift + variance)
        bound: Floats = expanded[:, coordinates:] - expanded[:, :coordinates] @ observed.T
        return bound


def trigamma(x: Floats) -> Floats:
    """ψ′ to nine digits, as a central difference of ψ. scipy's is many times slower."""
    step = x * 2.0**-15
    slope: Floats = (digamma(x + step) - digamma(x - step)) / (step + step)
    return slope
