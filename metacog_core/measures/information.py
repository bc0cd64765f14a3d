"""The information that confidence carries about correctness, in bits (Dayan 2023)."""

from collections.abc import Callable

import numpy as np

from metacog_core.arrays import Floats, Ints, ratio
from metacog_core.measures.counts import CountTable, Estimate, no_incorrect, one_outcome

MOST_LEVELS = 10
# The shuffled mean falls as 1/trials, and its error with it, so large cells need fewer shuffles.
FEWEST_SHUFFLES, MOST_SHUFFLES = 20, 1000
_SHUFFLED_TRIALS = 100_000
_BATCH = 2_000_000
_QUADRATURE_POINTS = 120

# Correct and all trials in each row (the last axis) → bits left in each cell.
_Remaining = Callable[[Floats, Floats, Ints], Floats]


def meta_i(counts: CountTable) -> Estimate:
    """H(a) − Σ P(k)·H(a_k) over confidence levels k."""
    return Estimate(_information(_binned(counts), _left_by_levels))


def meta_i_max(counts: CountTable) -> Estimate:
    """The same over two levels, split at the best cutoff (Yoshizawa et al. 2026)."""
    return Estimate(_information(counts, _left_by_best_cutoff))


def meta_i2r(counts: CountTable) -> Estimate:
    return Estimate(ratio(meta_i(counts).values, _entropy(counts)), one_outcome(counts))


def meta_i2r_max(counts: CountTable) -> Estimate:
    return Estimate(ratio(meta_i_max(counts).values, _entropy(counts)), one_outcome(counts))


def meta_i_corrected(counts: CountTable) -> Estimate:
    return Estimate(meta_i(counts).values - _when_shuffled(_binned(counts), _left_by_levels))


def meta_i_max_corrected(counts: CountTable) -> Estimate:
    return Estimate(meta_i_max(counts).values - _when_shuffled(counts, _left_by_best_cutoff))


def meta_i1r(counts: CountTable) -> Estimate:
    """Against G(d) = H(Φ(d/2)) − E[log₂(1 + e^(−dx))], x ~ N(d/2, 1), where Φ(d/2) = a."""
    from scipy.special import ndtri

    accuracy, position = np.unique(counts.n_correct / counts.n, return_inverse=True)
    d = 2 * ndtri(np.where((accuracy > 0.5) & (accuracy < 1), accuracy, 0.75))[:, None]
    x, weights = np.polynomial.hermite_e.hermegauss(_QUADRATURE_POINTS)
    left = np.logaddexp(0, -d * (x + d / 2)) @ (weights / weights.sum()) / np.log(2)
    return _against(counts, _entropy(counts) - left[position])


def rmi(counts: CountTable) -> Estimate:
    return _against(counts, _entropy(counts) - 2 * counts.n_incorrect / counts.n)


def _against(counts: CountTable, ideal: Floats) -> Estimate:
    is_two_choice = counts.task.is_two_choice if counts.task else np.zeros(len(ideal), dtype=bool)
    blank = {
        "not known to be a two-choice task": ~is_two_choice,
        "accuracy is not above chance": counts.n_correct <= counts.n_incorrect,
    }
    return Estimate.unless(ratio(meta_i(counts).values, ideal), blank | no_incorrect(counts))


def _binned(counts: CountTable) -> CountTable:
    has_many = (counts.levels > MOST_LEVELS)[counts.cell]
    return counts.merged(np.where(has_many, counts.quantile_bins(MOST_LEVELS), counts.confidence))


def _entropy(counts: CountTable) -> Floats:
    return _bits(counts.n_correct, counts.n) / counts.n


def _information(counts: CountTable, remaining: _Remaining) -> Floats:
    left = remaining(counts.correct, counts.trials, counts.starts)
    return np.maximum(_bits(counts.n_correct, counts.n) - left, 0) / counts.n


def _left_by_levels(right: Floats, trials: Floats, starts: Ints) -> Floats:
    return np.add.reduceat(_bits(right, trials), starts, axis=-1)


def _left_by_best_cutoff(right: Floats, trials: Floats, starts: Ints) -> Floats:
    """Every row is a cutoff. A cell's last row leaves the upper level empty, and gains nothing."""
    rows = np.diff(starts, append=len(trials))

    def below_and_above(counts: Floats) -> tuple[Floats, Floats]:
        running = np.cumsum(counts, axis=-1)
        below = running - np.repeat((running - counts)[..., starts], rows, axis=-1)
        return below, np.repeat(below[..., starts + rows - 1], rows, axis=-1) - below

    (low_right, high_right), (low, high) = below_and_above(right), below_and_above(trials)
    return np.minimum.reduceat(_bits(low_right, low) + _bits(high_right, high), starts, axis=-1)


def _when_shuffled(counts: CountTable, remaining: _Remaining) -> Floats:
    """The mean information left when each cell's confidence is shuffled against its outcomes.

    Shuffles are seeded by a cell's numbers of trials and of correct answers alone, so no label,
    order or other cell can change its value. Cells that agree in both are shuffled together.
    """
    margins, kind = np.unique(np.c_[counts.n, counts.n_correct], axis=0, return_inverse=True)
    ends = counts.running_total(counts.trials).astype(np.int64)
    kind_of_row = kind[counts.cell]
    rows_by_kind = np.split(
        np.argsort(kind_of_row, kind="stable"), np.cumsum(np.bincount(kind_of_row))[:-1]
    )
    left = np.zeros(len(counts.n))
    for (n, right), rows in zip(margins.astype(np.int64), rows_by_kind, strict=True):
        rng = np.random.default_rng([n, right])
        shuffles = int(np.clip(_SHUFFLED_TRIALS // n, FEWEST_SHUFFLES, MOST_SHUFFLES))
        cells, starts = np.unique(counts.cell[rows], return_index=True)
        trials, step = counts.trials[rows], max(_BATCH // max(n, len(rows)), 1)
        for done in range(0, shuffles, step):
            outcomes = np.tile(np.arange(n) < right, (min(step, shuffles - done), 1))
            running = np.pad(np.cumsum(rng.permuted(outcomes, axis=1), axis=1), ((0, 0), (1, 0)))
            in_row = running[:, ends[rows]] - running[:, ends[rows] - trials.astype(np.int64)]
            left[cells] += remaining(in_row, trials, starts).sum(axis=0) / shuffles
    gain = (_bits(counts.n_correct, counts.n) - left) / counts.n
    return np.where(counts.levels == 1, 0, gain)


def _bits(right: Floats, trials: Floats) -> Floats:
    """The number of trials times the binary entropy of their accuracy."""
    return _n_log_n(trials) - _n_log_n(right) - _n_log_n(trials - right)


def _n_log_n(count: Floats) -> Floats:
    return count * np.log2(np.maximum(count, 1))
