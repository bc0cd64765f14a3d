"""Array types shared by the numerical code."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

# Means of equal numbers can differ in their last bits. A spread this small is no spread.
RELATIVE_NOISE = 1e-12


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """Divide, giving NaN where the denominator is zero."""
    top, bottom = np.broadcast_arrays(np.asarray(numerator), np.asarray(denominator))
    quotient = np.full(top.shape, np.nan)
    np.divide(top, bottom, out=quotient, where=bottom != 0)
    return quotient


def sum_by(group: Ints, values: ArrayLike, groups: int) -> Floats:
    weights = np.asarray(values, dtype=np.float64)
    return np.asarray(np.bincount(group, weights, minlength=groups), dtype=np.float64)


def run_starts(labels: Ints) -> Ints:
    """Where each run of equal labels begins."""
    return np.flatnonzero(np.r_[True, np.diff(labels) != 0])
