"""d′ and meta-d′ in the equal-variance signal detection model (Maniscalco and Lau 2012)."""

from dataclasses import dataclass

import numpy as np

from metacog_core.domain.arrays import Bools, Floats, ratio, sum_by
from metacog_core.measures.counts import CountTable, Estimate, nothing_to_rank

QUANTILE_BINS = 4
SMALLEST_D_PRIME = 0.2
BOUND = 5


@dataclass(frozen=True, eq=False)
class Decisions:
    # The counts, as cells × response × stimulus × rating.
    ratings: Floats
    # These two come from the padded counts.
    d_prime: Floats
    criterion: Floats
    blank: dict[str, Bools]


def d_prime(counts: CountTable) -> Estimate:
    decisions = counts.cached(count_decisions)
    return Estimate.unless(decisions.d_prime, decisions.blank)


def criterion(counts: CountTable) -> Estimate:
    decisions = counts.cached(count_decisions)
    return Estimate.unless(decisions.criterion, decisions.blank)


def meta_d(counts: CountTable) -> Estimate:
    return counts.cached(_fitted)


def m_diff(counts: CountTable) -> Estimate:
    return Estimate(meta_d(counts).values - d_prime(counts).values, meta_d(counts).blank)


def m_ratio(counts: CountTable) -> Estimate:
    fit, d = meta_d(counts), d_prime(counts).values
    too_small = {f"d′ is below {SMALLEST_D_PRIME}": d < SMALLEST_D_PRIME}
    return Estimate.unless(ratio(fit.values, d), fit.blank | too_small)


def count_decisions(counts: CountTable) -> Decisions:
    from scipy.special import ndtri

    task, cells = counts.task, len(counts.n)
    if task is None or task.levels is None:
        levels, rating = QUANTILE_BINS, counts.quantile_bins(QUANTILE_BINS)
    else:
        levels, rating = len(task.levels), np.searchsorted(task.levels, counts.confidence)
    ratings, place = np.zeros((cells, 2, 2, levels)), counts.cell * levels + rating
    by_stimulus = task.by_stimulus if task else np.zeros((len(place), 2, 2))
    for response, stimulus in np.ndindex(2, 2):
        trials = by_stimulus[:, stimulus, int(response == stimulus)]
        ratings[:, response, stimulus] = sum_by(place, trials, cells * levels).reshape(cells, -1)
    is_usable = ratings.sum(axis=(1, 3)).all(axis=1)

    answers = _padded(ratings).sum(axis=3)
    false_alarms, hits = ndtri(answers[:, 1] / answers.sum(axis=1)).T
    is_contradictory = task.is_contradictory if task else np.zeros(cells, dtype=bool)
    blank = {
        "“correct” contradicts the stimulus and response": is_contradictory,
        "no two-valued stimulus and response": ~is_usable & ~is_contradictory,
    }
    return Decisions(ratings, hits - false_alarms, -(hits + false_alarms) / 2, blank)


def _padded(ratings: Floats) -> Floats:
    return np.asarray(ratings + 1 / (2 * ratings.shape[-1]))


def _fitted(counts: CountTable) -> Estimate:
    from metacog_core.measures.meta_d_fit import fit_meta_d

    decisions = counts.cached(count_decisions)
    is_zero = np.abs(decisions.d_prime) < 1e-9
    blank = decisions.blank | nothing_to_rank(counts) | {"d′ is 0": is_zero}
    wanted = ~np.logical_or.reduce(list(blank.values()))
    values = np.full(len(wanted), np.nan)
    if wanted.any():
        relative = decisions.criterion[wanted] / decisions.d_prime[wanted]
        values[wanted] = fit_meta_d(_padded(decisions.ratings[wanted]), relative, BOUND)
    failures = {
        f"the fit ends on its bound of ±{BOUND}": np.abs(values) >= BOUND,
        "the fit does not converge": np.isnan(values),
    }
    return Estimate.unless(values, blank | failures)
