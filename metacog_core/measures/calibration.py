"""How close confidence, read as a probability, comes to being right that often."""

import numpy as np

from metacog_core.arrays import sum_by
from metacog_core.measures.counts import CountTable, Estimate

_BINS = 10


def brier(counts: CountTable) -> Estimate:
    p = counts.probability
    return Estimate(
        counts.total(counts.correct * (1 - p) ** 2 + counts.incorrect * p**2) / counts.n
    )


def ece(counts: CountTable) -> Estimate:
    """The trial-weighted mean of |confidence − accuracy| over ten equal bins."""
    p, cells = counts.probability, len(counts.n)
    # Rounding first keeps a value on a bin's edge from slipping below it by float error.
    bins = np.minimum(np.floor(np.round(_BINS * p, 9)), _BINS - 1).astype(np.int64)
    gaps = sum_by(counts.cell * _BINS + bins, p * counts.trials - counts.correct, cells * _BINS)
    return Estimate(np.abs(gaps).reshape(cells, _BINS).sum(axis=1) / counts.n)
