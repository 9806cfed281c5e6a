"""The inverted Dirichlet density: ln p(x | α) = ln Γ(Σα) − Σ ln Γ(α) + α·T(x) − Σ ln x.

Any subset of the columns is again inverted Dirichlet, so a missing value is marginalised by leaving it out of each sum.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]
Precision = type[np.float32] | type[np.float64]

LARGEST_VALUE = 1e300  # A row's sum must not overflow.
# Fitting takes exp and ln of each row's terms in single precision, which is several times faster and errs by far less
# than any tolerance. The terms themselves, and all sums over rows, need double precision.
FITTING: Precision = np.float32
_LARGEST_EXPONENT: dict[Precision, float] = {np.float32: 80.0, np.float64: 200.0}


def as_table(x: ArrayLike) -> Floats:
    """`x` as an (n, D) array of positive numbers and NaN, or a ValueError that names the first bad value."""
    if hasattr(x, "toarray"):
        raise ValueError("x is sparse, but every value must be above 0. Pass a dense table.")
    table = np.asarray(x)
    if table.dtype.kind == "c":
        raise ValueError("x holds complex numbers, but values must be real.")
    table = table.astype(np.float64, copy=False)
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


def normalise(log_joint: Floats, weights: Floats | float = 1.0, precision: Precision = np.float64) -> Floats:
    """Turn (M, n) log terms into weighted responsibilities in place, as in (45). Returns the log totals: (n,)."""
    peak = log_joint.max(axis=0)
    log_joint -= peak
    exponentiate(log_joint, precision)
    total = log_joint.sum(axis=0)
    log_joint *= weights / total
    peak += np.log(total, dtype=precision)
    log_total: Floats = peak
    return log_total


def exponentiate(values: Floats, precision: Precision) -> None:
    """exp in place, kept clear of overflow and of subnormal numbers, which are many times slower."""
    limit = _LARGEST_EXPONENT[precision]
    exponents = values.astype(precision, copy=False)
    values[:] = np.exp(exponents.clip(-limit, limit, out=exponents), out=exponents)
