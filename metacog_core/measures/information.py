"""The information that confidence carries about correctness, in bits (Dayan 2023)."""

from collections.abc import Callable, Iterator

import numpy as np

from metacog_core.domain.arrays import Bools, Floats, Ints, numbered, ratio, run_starts
from metacog_core.measures.counts import (
    CountTable,
    Estimate,
    errors_up_to,
    no_incorrect,
    one_outcome,
)

MOST_LEVELS = 10
# The shuffled mean and its error both fall as 1/trials, so large cells need fewer shuffles.
FEWEST_SHUFFLES, MOST_SHUFFLES = 20, 1000
_SHUFFLED_TRIALS = 100_000
_BATCH = 2_000_000
_QUADRATURE_POINTS = 120

# For cells of equal size, this takes a batch from `_shuffles`, the trial at which each row ends and
# each cell's first row. It returns each cell's remaining uncertainty in bits, summed over shuffles.
_Remaining = Callable[[Ints, Ints, Ints], Floats]


def meta_i(counts: CountTable) -> Estimate:
    """H(a) − Σ P(k)·H(a_k) over confidence levels k."""
    levels = counts.cached(_binned)
    return Estimate(_gain(counts, levels.total(bits(levels.correct, levels.trials))))


def meta_i_max(counts: CountTable) -> Estimate:
    """Meta-I over two levels of confidence, split at the best cutoff (Yoshizawa et al. 2026)."""
    return Estimate(_gain(counts, counts.cached(_left_by_best_cutoff)))


def meta_i2r(counts: CountTable) -> Estimate:
    return Estimate(ratio(meta_i(counts).values, entropy(counts)), one_outcome(counts))


def meta_i2r_max(counts: CountTable) -> Estimate:
    return Estimate(ratio(meta_i_max(counts).values, entropy(counts)), one_outcome(counts))


def meta_i_corrected(counts: CountTable) -> Estimate:
    by_chance = _when_shuffled(counts.cached(_binned), _shuffled_by_levels)
    return Estimate(meta_i(counts).values - by_chance)


def meta_i_max_corrected(counts: CountTable) -> Estimate:
    return Estimate(meta_i_max(counts).values - _when_shuffled(counts, _shuffled_by_cutoff))


def meta_i1r(counts: CountTable) -> Estimate:
    """Meta-I over G(d) = H(Φ(d/2)) − E[log₂(1 + e^(−dx))], x ~ N(d/2, 1), where Φ(d/2) = a."""
    from scipy.special import ndtri

    accuracy, position = np.unique(counts.n_correct / counts.n, return_inverse=True)
    d = 2 * ndtri(np.where((accuracy > 0.5) & (accuracy < 1), accuracy, 0.75))[:, None]
    x, weights = np.polynomial.hermite_e.hermegauss(_QUADRATURE_POINTS)
    left = np.logaddexp(0, -d * (x + d / 2)) @ (weights / weights.sum()) / np.log(2)
    return _relative_to(counts, entropy(counts) - left[position])


def rmi(counts: CountTable) -> Estimate:
    return _relative_to(counts, entropy(counts) - 2 * counts.n_incorrect / counts.n)


def _relative_to(counts: CountTable, ideal: Floats) -> Estimate:
    is_two_choice = counts.task.is_two_choice if counts.task else np.zeros(len(ideal), dtype=bool)
    blank = {
        "not known to be a two-choice task": ~is_two_choice,
        "accuracy is not above chance": counts.n_correct <= counts.n_incorrect,
    }
    return Estimate.unless(ratio(meta_i(counts).values, ideal), blank | no_incorrect(counts))


def has_many_levels(counts: CountTable) -> Bools:
    """Whether each cell's confidence is cut into quantile bins for meta-I."""
    return counts.levels > max(MOST_LEVELS, counts.bins)


def _binned(counts: CountTable) -> CountTable:
    has_many = has_many_levels(counts)[counts.cell]
    return counts.merged(np.where(has_many, counts.quantile_bins(MOST_LEVELS), counts.confidence))


def entropy(counts: CountTable) -> Floats:
    return bits(counts.n_correct, counts.n) / counts.n


def _gain(counts: CountTable, left: Floats) -> Floats:
    return np.maximum(bits(counts.n_correct, counts.n) - left, 0) / counts.n


def ends_a_run(counts: CountTable) -> Bools:
    """Mark the rows that end a run of ratings with only correct, or only wrong, answers.

    The remaining uncertainty is concave along a run, so the best cutoff is at one of its ends.
    """
    no_errors, only_errors = counts.incorrect == 0, counts.correct == 0
    is_end = np.ones(len(counts.cell), dtype=bool)
    is_end[:-1] = ~((no_errors[:-1] & no_errors[1:]) | (only_errors[:-1] & only_errors[1:]))
    is_end[counts.starts - 1] = True
    return is_end


def is_above_best_cutoff(counts: CountTable) -> Bools:
    """Whether each row is in the upper level. Of equally good cutoffs, the lowest counts."""
    rows, left = _left_by_cutoffs(counts)
    cell = counts.cell[rows]
    best = rows[left == np.minimum.reduceat(left, run_starts(cell))[cell]]
    cutoff = best[run_starts(counts.cell[best])]
    return np.asarray(np.arange(len(counts.cell)) > cutoff[counts.cell])


def _left_by_best_cutoff(counts: CountTable) -> Floats:
    rows, left = _left_by_cutoffs(counts)
    return np.minimum.reduceat(left, run_starts(counts.cell[rows]))


def _left_by_cutoffs(counts: CountTable) -> tuple[Ints, Floats]:
    """The rows after which a cutoff is worth trying, and the uncertainty that each leaves.

    A cutoff after a cell's last row leaves the upper level empty, and gains nothing.
    """
    rows = np.flatnonzero(ends_a_run(counts))
    cell, right = counts.cell[rows], counts.running_total(counts.correct)[rows]
    low = right + counts.cached(errors_up_to)[rows]
    return rows, bits(right, low) + bits(counts.n_correct[cell] - right, counts.n[cell] - low)


def _shuffled_by_levels(running: Ints, ends: Ints, starts: Ints) -> Floats:
    begins = np.r_[0, ends[:-1]]
    begins[starts] = 0
    spans, span = np.unique(begins * len(running) + ends, return_inverse=True)
    left = [
        bits(running[last] - running[first], (last - first)[:, None]).sum(axis=1)
        for batch in np.array_split(spans, -(-len(spans) * running.shape[1] // _BATCH))
        for first, last in [np.divmod(batch, len(running))]
    ]
    return np.add.reduceat(np.concatenate(left)[span], starts)


def _shuffled_by_cutoff(running: Ints, ends: Ints, starts: Ints) -> Floats:
    """A cutoff in a given shuffle has the same result in every cell, so it is computed once."""
    cutoffs, cutoff = numbered(ends)
    right, low = running[cutoffs], cutoffs[:, None]
    left = bits(right, low) + bits(running[-1] - right, len(running) - 1 - low)
    with_all = left.min(axis=0).sum()
    return np.array(
        [
            with_all if len(own) == len(cutoffs) else left[own].min(axis=0).sum()
            for own in np.split(cutoff, starts[1:])
        ]
    )


def _when_shuffled(counts: CountTable, remaining: _Remaining) -> Floats:
    """The mean meta-I when each cell's confidence is shuffled against its outcomes.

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
        shuffles = int(np.clip(_SHUFFLED_TRIALS // n, FEWEST_SHUFFLES, MOST_SHUFFLES))
        starts = run_starts(counts.cell[rows])
        cells = counts.cell[rows[starts]]
        for running in _shuffles(n, right, shuffles):
            left[cells] += remaining(running, ends[rows], starts) / shuffles
    gain = (bits(counts.n_correct, counts.n) - left) / counts.n
    return np.where(counts.levels == 1, 0, gain)


def _shuffles(n: int, right: int, shuffles: int) -> Iterator[Ints]:
    """Yield batches of trials × shuffles that count the correct answers in the first k trials."""
    rng, step = np.random.default_rng([n, right]), max(_BATCH // n, 1)
    for done in range(0, shuffles, step):
        outcomes = np.tile(np.arange(n) < right, (min(step, shuffles - done), 1))
        running = np.zeros((n + 1, len(outcomes)), dtype=np.int64)
        running[1:] = np.cumsum(rng.permuted(outcomes, axis=1), axis=1).T
        yield running


def bits(right: Floats | Ints, trials: Floats | Ints) -> Floats:
    """The number of trials times the binary entropy of their accuracy. Counts must be whole."""
    most = int(trials.max(initial=0))
    if most >= right.size:
        return _n_log_n(trials) - _n_log_n(right) - _n_log_n(trials - right)
    table = _n_log_n(np.arange(most + 1))
    hits, total = right.astype(np.int64, copy=False), trials.astype(np.int64, copy=False)
    return table.take(total) - table.take(hits) - table.take(total - hits)


def _n_log_n(count: Floats | Ints) -> Floats:
    return np.asarray(count * np.log2(np.maximum(count, 1)))
