"""The joint posterior of two groups that may share members, whose two values are then correlated.

The correlation has a uniform prior. The five parameters are too many for a grid, so they are
integrated over a fixed sequence of evenly spread points, and nothing is random. The points start
as the two groups' own posteriors. Each is then weighted by how much better the shared members are
explained with its correlation than without.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from metacog_core.domain.arrays import Floats, Ints
from metacog_core.stats.group_posterior import SUMMARY, GroupPosterior, quantiles

_POINTS_TO_AIM, _POINTS, _POINTS_AT_ONCE = 512, 4096, 256
_MOST_AIMS = 8
# The points are aimed well once their weights are worth this share of as many equal ones.
_WELL_AIMED = 0.25
# The points reach a little further than the posterior does, so that its tails are covered.
_OVERREACH = 1.2
_VALUES = 40
# A normal distribution that is narrower than this many steps would fall between the values.
_NARROWEST = 0.55
_TINY = 1e-300


@dataclass(frozen=True, eq=False)
class PairPosterior:
    """The two means and the correlation at each point, and the points' weights."""

    first: Floats
    second: Floats
    correlation: Floats
    weights: Floats

    def summary(self, values: Floats) -> Floats:
        """The `SUMMARY` of any quantity that has a value at each point."""
        order = np.argsort(values)
        below = np.cumsum(self.weights[order]) - self.weights[order] / 2
        return np.asarray(np.interp(SUMMARY, below, values[order]))


def pair_posterior(
    first: GroupPosterior, second: GroupPosterior, in_first: Ints, in_second: Ints
) -> PairPosterior:
    """`in_first` and `in_second` give the places of the shared members in the two groups."""
    shared = _Shared(first, second, in_first, in_second) if len(in_first) else None
    centre, spread = np.zeros(5), np.eye(5)

    def weighted(points: int) -> tuple[Floats, PairPosterior]:
        """Parameters go by their normal scores, in which the groups' own posteriors are round."""
        standard = ndtri((np.arange(points)[:, None] + 0.5) * np.sqrt([2, 3, 5, 7, 11]) % 1)
        scores = centre + _OVERREACH * standard @ spread.T
        shares = ndtr(scores).T
        one, other = first.at_quantiles(*shares[:2]), second.at_quantiles(*shares[2:4])
        correlation = 2 * shares[4] - 1
        log_weights = (standard**2 - scores**2).sum(axis=1) / 2
        if shared:
            parameters = np.array([*one, *other, correlation])
            parts = np.split(parameters, points // _POINTS_AT_ONCE, axis=1)
            log_weights += np.concatenate([shared.log_gain(*part) for part in parts])
        weights = np.exp(log_weights - log_weights.max())
        return scores, PairPosterior(one[0], other[0], correlation, weights / weights.sum())

    for _ in range(_MOST_AIMS if shared else 0):
        scores, found = weighted(_POINTS_TO_AIM)
        worth = 1 / (found.weights**2).sum()
        centre = found.weights @ scores
        seen = (found.weights * (scores - centre).T) @ (scores - centre)
        # A few heavy points say little about the spread, so the earlier one counts as five.
        spread = np.linalg.cholesky((worth * seen + 5 * spread @ spread.T) / (worth + 5))
        if worth > _WELL_AIMED * _POINTS_TO_AIM:
            break
    return weighted(_POINTS)[1]


class _Shared:
    """The likelihoods of the shared members, on fewer values than a single group uses."""

    def __init__(
        self, first: GroupPosterior, second: GroupPosterior, in_first: Ints, in_second: Ints
    ) -> None:
        self._x, self._of_x = _coarser(first, in_first)
        self._y, self._of_y = _coarser(second, in_second)
        self._of_both = np.einsum("ij,ik->ijk", self._of_x, self._of_y).reshape(len(in_first), -1)

    def log_gain(
        self, mean_x: Floats, sd_x: Floats, mean_y: Floats, sd_y: Floats, correlation: Floats
    ) -> Floats:
        """The log of the joint likelihood over the product of the two separate ones."""
        x = _normal_on(self._x, mean_x, sd_x)
        slope = correlation * sd_y / np.maximum(sd_x, _NARROWEST * (self._x[1] - self._x[0]))
        expected = mean_y[:, None] + slope[:, None] * (self._x - mean_x[:, None])
        joint = _normal_on(self._y, expected, (sd_y * np.sqrt(1 - correlation**2))[:, None])
        joint *= x[..., None]
        together = self._of_both @ joint.reshape(len(joint), -1).T
        apart = (self._of_x @ x.T) * (self._of_y @ joint.sum(axis=1).T)
        return np.asarray(np.log((together + _TINY) / (apart + _TINY)).sum(axis=0))


def _coarser(group: GroupPosterior, members: Ints) -> tuple[Floats, Floats]:
    """Values that span the group, and the members' likelihoods of them."""
    reach = 3.5 * quantiles(group.sd_edges, group.mass.sum(axis=1), 0.9)
    ends = np.clip(group.mean[::2] + reach * np.array([-1, 1]), *group.values[[0, -1]])
    values = np.linspace(ends[0], max(ends[1], ends[0] + 0.1), _VALUES)
    # Each stands for its neighbourhood, so that a sharp likelihood cannot fall between two.
    width = max((values[1] - values[0]) / 2, group.values[1] - group.values[0])
    distance = np.abs(np.clip(values, *group.values[[0, -1]])[:, None] - group.values)
    near = np.clip(1.5 - distance / width, 0, 1)
    return values, group.likelihood[members] @ (near / near.sum(axis=1, keepdims=True)).T


def _normal_on(values: Floats, mean: Floats, sd: Floats) -> Floats:
    """Probabilities of the values, along a new last axis. What lies beyond goes to the ends."""
    sd = np.maximum(sd, _NARROWEST * (values[1] - values[0]))
    found = values - np.clip(mean, values[0], values[-1])[..., None]
    found *= found
    found *= -0.5 / sd[..., None] ** 2
    np.exp(np.maximum(found, -100, out=found), out=found)
    return np.asarray(found / found.sum(axis=-1, keepdims=True))
