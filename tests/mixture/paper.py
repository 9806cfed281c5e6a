"""The paper's equations, term by term and with no regard for speed, as an oracle. Nothing here uses the engine."""

import numpy as np
from scipy.special import digamma, gammaln, polygamma

U, NU = 1.0, 0.01


def phi(x, r, u_star, nu_star):
    """(54), for one component. A row counts only for the coordinates that it has."""
    mean = u_star / nu_star
    log_gap = digamma(u_star) - np.log(nu_star) - np.log(mean)  # ⟨ln α⟩ − ln ᾱ
    has = ~np.isnan(np.column_stack([x, np.ones(len(x))]))
    total = has @ mean
    psi_total, psi_prime_total = digamma(total), polygamma(1, total)
    result = np.zeros(len(mean))
    for d in range(len(mean)):
        others = sum(has[:, s] * mean[s] * log_gap[s] for s in range(len(mean)) if s != d)
        result[d] = np.sum(r * has[:, d] * mean[d] * (psi_total - digamma(mean[d]) + psi_prime_total * others))
    return result


def theta(x, r):
    """(55), for one component."""
    extended = np.column_stack([x, np.ones(len(x))])
    return np.nansum(r[:, None] * (np.log(extended) - np.log(1 + np.nansum(x, axis=1))[:, None]), axis=0)


def fixed_point(x, r):
    """u* and ν* of the Gamma posterior (56), by repeating (57) from α = 1 until nothing moves."""
    nu_star = NU - theta(x, r)
    u_star = nu_star.copy()
    for _ in range(100_000):
        before, u_star = u_star, U + phi(x, r, u_star, nu_star)
        if np.abs(u_star / before - 1).max() < 1e-11:
            return u_star, nu_star
    raise AssertionError("(57) did not settle")


def r_tilde(u_star, nu_star):
    """The second-order lower bound on (40), for one component."""
    a = u_star / nu_star
    total = a.sum()
    d = digamma(u_star) - np.log(u_star)
    e = d**2 + polygamma(1, u_star)
    pairs = sum(a[k] * d[k] * a[s] * d[s] for k in range(len(a)) for s in range(len(a)) if k != s)
    return (
        gammaln(total)
        - gammaln(a).sum()
        + np.sum(a * d * (digamma(total) - digamma(a)))
        + 0.5 * np.sum(a**2 * e * (polygamma(1, total) - polygamma(1, a)))
        + 0.5 * polygamma(1, total) * pairs
    )


def log_r_tilde(x, log_weight, u_star, nu_star):
    """(42) for a free component and (43) for a fixed one, on complete rows."""
    a = u_star / nu_star
    return log_weight + r_tilde(u_star, nu_star) + np.log(x) @ (a[:-1] - 1) - a.sum() * np.log(1 + x.sum(axis=1))
