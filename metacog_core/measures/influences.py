"""How much one trial moves its cell's measure: the derivative by that trial's weight.

Each function returns an array of 2 × rows of the count table: for a wrong and for a right answer
with that row's confidence.
"""

from collections.abc import Callable

import numpy as np

from metacog_core.domain.arrays import Floats, Ints, ratio, sum_by
from metacog_core.measures import calibration, information, means, ranking, timing
from metacog_core.measures.counts import CountTable, errors_up_to
from metacog_core.measures.measure import Compute

_OUTCOME = np.array([[0.0], [1.0]])


def _of_mean(counts: CountTable, values: Floats) -> Floats:
    """For the mean of a value that depends on a trial's outcome and confidence."""
    values = np.broadcast_to(values, (2, len(counts.cell)))
    mean = counts.total(counts.incorrect * values[0] + counts.correct * values[1]) / counts.n
    return np.asarray((values - mean[counts.cell]) / counts.n[counts.cell])


def _ece(counts: CountTable) -> Floats:
    p, bins = counts.probability, calibration.ECE_BINS
    slot = counts.cell * bins + calibration.equal_bins(p, bins)
    gaps = sum_by(slot, p * counts.trials - counts.correct, len(counts.n) * bins)
    return _of_mean(counts, np.sign(gaps)[slot] * (p - _OUTCOME))


def _auroc(counts: CountTable) -> Floats:
    """Each trial has a share of the other outcome's trials that it is rightly ranked against."""
    right, wrong = counts.n_correct[counts.cell], counts.n_incorrect[counts.cell]
    outranked = counts.cached(errors_up_to) - counts.incorrect / 2
    outranking = right - counts.running_total(counts.correct) + counts.correct / 2
    auroc = counts.cached(ranking.auroc).values[counts.cell]
    pairs = np.maximum(right * wrong, 1)
    return np.array([(outranking - auroc * right) / pairs, (outranked - auroc * wrong) / pairs])


def _meta_i_max(counts: CountTable) -> Floats:
    """The cutoff is the best one, so to first order it makes no difference that it can move."""
    level = 2 * counts.cell + information.is_above_best_cutoff(counts)
    return _of_mean(counts, _surprise(counts, counts.cell) - _surprise(counts, level))


def _meta_i2r_max(counts: CountTable) -> Floats:
    surprise = _surprise(counts, counts.cell)
    entropy = information.entropy(counts)
    share = information.meta_i2r_max(counts).values[counts.cell]
    return ratio(_meta_i_max(counts) - share * _of_mean(counts, surprise), entropy[counts.cell])


def _surprise(counts: CountTable, level: Ints) -> Floats:
    """The bits that each outcome carries, given the level of its row."""
    wrong, right = (np.bincount(level, own) for own in (counts.incorrect, counts.correct))
    bits = np.log2(np.maximum(wrong + right, 1) / np.maximum([wrong, right], 1))
    return np.asarray(bits.take(level, axis=1))


INFLUENCES: dict[Compute, Callable[[CountTable], Floats]] = {
    means.accuracy: lambda counts: _of_mean(counts, _OUTCOME),
    means.confidence: lambda counts: _of_mean(counts, counts.confidence),
    means.overconfidence: lambda counts: _of_mean(counts, counts.probability - _OUTCOME),
    calibration.brier: lambda counts: _of_mean(counts, (counts.probability - _OUTCOME) ** 2),
    calibration.ece: _ece,
    ranking.auroc: _auroc,
    information.meta_i_max: _meta_i_max,
    information.meta_i2r_max: _meta_i2r_max,
    timing.response_time: lambda counts: _of_mean(counts, counts.confidence),
}
