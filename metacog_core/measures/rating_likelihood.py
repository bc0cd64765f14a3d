"""How likely a participant's ratings are at each meta-d′, with the rating criteria at their best.

This is the model of HMeta-d (Fleming 2017). The counts are not padded, and the criterion of the
ratings equals that of the decision. Evidence is measured from that criterion towards the response
given, and the thresholds 0 < t₁ < t₂ … divide it into ratings. The two responses share no
threshold, so each is fitted on its own.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import chebyshev
from scipy.special import ndtr, ndtri

from metacog_core.domain.arrays import Floats
from metacog_core.runtime.cores import on_all_cores

LARGEST_M_RATIO = 10
_LARGEST_META_D = 7
# The log-likelihood is smooth in meta-d′, so a polynomial through this many fits stands for it.
_FITS = 14
_MOST_STEPS, _MOST_HALVINGS, _CONVERGED = 60, 30, 1e-7
_CELLS_AT_ONCE = 250
# No evidence lies above this threshold, which closes the highest rating that was used.
_BEYOND = 1e3


@dataclass(frozen=True, eq=False)
class RatingLikelihood:
    """Each cell's log-likelihood, as a polynomial in the M-ratio up to its `largest`."""

    coefficients: Floats
    largest: Floats

    def at(self, log_m_ratios: Floats) -> Floats:
        """The log-likelihood as cells × values, less each cell's highest."""
        share = np.minimum(np.exp(log_m_ratios) / self.largest[:, None], 1)
        found = chebyshev.chebval(2 * share - 1, self.coefficients[..., None], tensor=False)
        return np.asarray(found - found.max(axis=1, keepdims=True))


def rating_likelihood(ratings: Floats, d_prime: Floats, criterion: Floats) -> RatingLikelihood:
    """`ratings` are counts, as cells × response × stimulus × rating."""
    largest = _LARGEST_META_D / np.maximum(np.abs(d_prime), _LARGEST_META_D / LARGEST_M_RATIO)
    nodes = chebyshev.chebpts1(_FITS)
    meta_d = (largest * d_prime)[:, None] * (nodes + 1) / 2

    def fit(own: slice) -> Floats:
        counts = np.repeat(ratings[own], _FITS, axis=0)
        shares = expected_shares(counts, meta_d[own].ravel(), np.repeat(criterion[own], _FITS))
        return np.asarray(_log_likelihood(counts, shares).sum(axis=1).reshape(-1, _FITS))

    parts = [
        slice(start, start + _CELLS_AT_ONCE) for start in range(0, len(ratings), _CELLS_AT_ONCE)
    ]
    values = np.vstack([meta_d[:0], *on_all_cores(fit, parts, "Fitting the rating criteria")])
    coefficients = np.asarray(chebyshev.chebfit(nodes, values.T, _FITS - 1), dtype=np.float64)
    return RatingLikelihood(coefficients, largest)


def expected_shares(ratings: Floats, meta_d: Floats, criterion: Floats) -> Floats:
    """The share of each rating among the trials with one response and one stimulus."""
    towards = np.array([[-1.0], [1.0]])
    means = towards * (np.array([-0.5, 0.5]) * meta_d[:, None, None] - criterion[:, None, None])
    counts = ratings.reshape(-1, *ratings.shape[2:])
    # A rating that was never given is best fitted with no width, so those are moved to the end.
    order = np.argsort(counts.sum(axis=1, keepdims=True) == 0, kind="stable")
    with np.errstate(all="ignore"):  # A step too far gives a likelihood of NaN, and is halved.
        shares = _best_shares(np.take_along_axis(counts, order, axis=2), means.reshape(-1, 2))
    return np.take_along_axis(shares, np.argsort(order), axis=2).reshape(ratings.shape)


def _best_shares(counts: Floats, means: Floats) -> Floats:
    """Newton's method. The log-likelihood is concave in the thresholds, so it has one peak."""
    at_least = np.cumsum(counts.sum(axis=1)[:, ::-1], axis=1)[:, ::-1]
    trials = np.maximum(at_least[:, :1], 1)
    centre = (counts.sum(axis=2) * means).sum(axis=1, keepdims=True) / trials
    thresholds = np.minimum(centre - ndtri(at_least[:, 1:] / trials * ndtr(centre)), _BEYOND)
    active = np.flatnonzero((thresholds < _BEYOND).any(axis=1))
    for _ in range(_MOST_STEPS):
        if not len(active):
            break
        step, gain = _newton_step(thresholds[active], counts[active], means[active])
        active, step = active[gain > _CONVERGED], step[gain > _CONVERGED]
        thresholds[active] = _climb(thresholds[active], step, counts[active], means[active])
    return _shares(thresholds, means)


def _shares(thresholds: Floats, means: Floats) -> Floats:
    above = ndtr(means[..., None] - np.pad(thresholds, [(0, 0), (1, 0)])[:, None])
    return np.asarray(-np.diff(above, append=0) / above[..., :1])


def _log_likelihood(counts: Floats, shares: Floats) -> Floats:
    return np.asarray((counts * np.log(np.where(counts > 0, shares, 1))).sum(axis=(-2, -1)))


def _newton_step(thresholds: Floats, counts: Floats, means: Floats) -> tuple[Floats, Floats]:
    """Return the step to the peak of the quadratic approximation, and twice its expected gain."""
    shares = np.where(counts > 0, _shares(thresholds, means), 1)
    distance = means[..., None] - thresholds[:, None]
    density = np.exp(-(distance**2) / 2) / (np.sqrt(2 * np.pi) * ndtr(means)[..., None])
    first, second = counts / shares, counts / shares**2
    slopes = -density * np.diff(first)
    diagonal = (density**2 * (second[..., 1:] + second[..., :-1]) - distance * slopes).sum(axis=1)
    beside = (density[..., 1:] * density[..., :-1] * second[..., 1:-1]).sum(axis=1)

    place = np.arange(thresholds.shape[1])
    curvature = np.zeros((*thresholds.shape, len(place)))
    curvature[:, place, place] = diagonal + 1e-9
    curvature[:, place[1:], place[:-1]] = curvature[:, place[:-1], place[1:]] = -beside
    gradient = slopes.sum(axis=1)
    step = np.linalg.solve(curvature, gradient[..., None])[..., 0]
    return step, (gradient * step).sum(axis=1)


def _climb(thresholds: Floats, step: Floats, counts: Floats, means: Floats) -> Floats:
    """Take the step, halving it until the likelihood rises."""
    start, result = _log_likelihood(counts, _shares(thresholds, means)), thresholds.copy()
    left = np.arange(len(thresholds))
    for halvings in range(_MOST_HALVINGS):
        tried = thresholds[left] + step[left] / 2**halvings
        is_better = _log_likelihood(counts[left], _shares(tried, means[left])) >= start[left]
        result[left[is_better]] = tried[is_better]
        if not len(left := left[~is_better]):
            break
    return result
