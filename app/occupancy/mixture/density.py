"""The inverted Dirichlet density: ln p(x | α) = ln Γ(Σα) − Σ ln Γ(α) + α·T(x) − Σ ln x.

Any subset of the columns is again inverted Dirichlet, so a missing value is marginalised by leaving it out of each sum.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]

LARGEST_VALUE = 1e300  # A row's sum must not overflow.


def as_table(x: ArrayLike) -> Floats:
    """`x` as an (n, D) array of positive numbers and NaN, or a ValueError that names the first bad value."""
    table = np.asarray(x, dtype=np.float64)
    if table.ndim != 2 or table.shape[1] == 0:
        raise ValueError(f"x must have shape (rows, columns), not {table.shape}. For one row, pass [row].")
    if np.fmin.reduce(table, None, initial=1.0) <= 0 or np.fmax.reduce(table, None, initial=1.0) > LARGEST_VALUE:
        row, column = np.argwhere((table <= 0) | (table > LARGEST_VALUE))[0]
        raise ValueError(
            f"x[{row}, {column}] is {table[row, column]}, but values must be above 0 and at most {LARGEST_VALUE}. "
            "Shift the column above zero, or use NaN for a missing value."
        )
    return table


def log_shares(x: Floats) -> tuple[Floats, Floats, Flags]:
    """T_l = ln x_l − ln(1 + Σx) with x_K = 1, as in (55), and 0 where missing: (K, n).

    Also Σ ln x: (n,), and which coordinates are observed: (K, n).
    """
    t = np.empty((x.shape[1] + 1, len(x)))
    t[:-1] = x.T
    t[-1] = 1.0
    observed = t > 0
    log_total = np.log(np.fmax(t, 0.0).sum(axis=0))
    np.log(t, out=t)
    missing = ~observed
    t[missing] = 0.0
    log_volume = t.sum(axis=0)
    t -= log_total
    t[missing] = 0.0
    return t, log_volume, observed


def normalise(log_joint: Floats, weights: Floats | float = 1.0) -> Floats:
    """Turn (M, n) log terms into weighted responsibilities in place, as in (45). Returns the log totals: (n,)."""
    peak = log_joint.max(axis=0)
    log_joint -= peak
    exponentiate(log_joint)
    total = log_joint.sum(axis=0)
    log_joint *= weights / total
    log_total: Floats = peak + np.log(total)
    return log_total


def exponentiate(values: Floats) -> None:
    """exp in place, kept clear of overflow and of subnormal numbers, which are many times slower."""
    np.exp(values.clip(-200.0, 200.0, out=values), out=values)
