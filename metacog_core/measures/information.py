"""The information that confidence carries about correctness, in bits (Dayan 2023)."""

import numpy as np

from metacog_core.arrays import Floats, ratio
from metacog_core.measures.counts import CountTable, Estimate, one_outcome


def meta_i_max(counts: CountTable) -> Estimate:
    """H(a) − Σ P(k)·H(a_k) over two levels, split at the best cutoff (Yoshizawa et al. 2026).

    Every row is a cutoff. A cell's last row leaves the upper level empty, and gives 0.
    """
    right, wrong = counts.n_correct[counts.cell], counts.n_incorrect[counts.cell]
    low_right = counts.running_total(counts.correct)
    low_wrong = counts.running_total(counts.incorrect)
    left = _bits(low_right, low_wrong) + _bits(right - low_right, wrong - low_wrong)
    gain = _bits(counts.n_correct, counts.n_incorrect) - np.minimum.reduceat(left, counts.starts)
    return Estimate(np.maximum(gain, 0) / counts.n)


def meta_i2r_max(counts: CountTable) -> Estimate:
    entropy = _bits(counts.n_correct, counts.n_incorrect) / counts.n
    return Estimate(ratio(meta_i_max(counts).values, entropy), one_outcome(counts))


def _bits(right: Floats, wrong: Floats) -> Floats:
    """The number of trials times the binary entropy of their accuracy."""
    return _n_log_n(right + wrong) - _n_log_n(right) - _n_log_n(wrong)


def _n_log_n(count: Floats) -> Floats:
    return count * np.log2(np.maximum(count, 1))
