"""Intervals over participants and items that count trial-by-trial noise once.

Resampling both at once counts that noise three times: among the participants, among the items,
and in their product. So the three parts are told apart, and the resamples are scaled to the
variance that is left.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from metacog_core.domain.arrays import Floats, ratio
from metacog_core.stats.intervals import NORMAL_CRITICAL, t_critical


class Draws(NamedTuple):
    """The same resamples three ways, each as resamples × estimates."""

    both: Floats
    # With only the participants drawn anew, and with only the items.
    participants: Floats
    items: Floats

    def map(self, change: Callable[[Floats], Floats]) -> "Draws":
        return Draws(*map(change, self))


@dataclass(frozen=True, eq=False)
class VarianceParts:
    """The variance of each estimate by its source, and the number of units behind each."""

    # What participants differ by, and what items do, without the noise of single trials.
    of_participants: Floats
    of_items: Floats
    of_noise: Floats
    participants: Floats
    items: Floats

    @classmethod
    def of(cls, draws: Draws, participants: Floats, items: Floats) -> "VarianceParts":
        # A resample's variance has n in its denominator, where an unbiased one has n − 1.
        for_people, for_items = (
            np.maximum(n, 2) / np.maximum(n - 1, 1) for n in (participants, items)
        )
        noise = _variance(draws.both - draws.participants - draws.items) * for_people * for_items
        between_people = _variance(draws.participants) * for_people
        # Drawing participants too can only add variance, unless it hides the few who have a value.
        between_items = np.minimum(_variance(draws.items), _variance(draws.both)) * for_items
        # Repeated items exaggerate the noise of some measures, but not the participants' variance.
        counted = np.minimum(noise, between_people)
        of_items = np.maximum(between_items - noise, 0)
        return cls(between_people - counted, of_items, counted, participants, items)

    @property
    def total(self) -> Floats:
        return self.of_participants + self.of_items + self.of_noise

    @property
    def df(self) -> Floats:
        """Satterthwaite's degrees of freedom."""
        people, items = (np.maximum(n - 1, 1) for n in (self.participants, self.items))
        squares = (self.of_participants + self.of_noise) ** 2 / people
        squares += (self.of_items + self.of_noise) ** 2 / items
        return np.fmax(ratio(self.total**2, squares), np.minimum(people, items))


def scaled_draws(draws: Draws, participants: Floats, items: Floats) -> Floats:
    """The resamples of both, drawn in or out around their median to give a 95% t interval."""
    parts = VarianceParts.of(draws, participants, items)
    factor = np.sqrt(ratio(parts.total, _variance(draws.both)))
    factor = np.nan_to_num(factor * t_critical(parts.df) / NORMAL_CRITICAL, nan=1)
    centre = median_of_draws(draws.both)
    return np.asarray(centre + factor * (draws.both - centre))


def with_least_variance(draws: Draws, participants: Floats, least: Floats) -> Draws:
    """Widen what the items do, until it gives a single participant's value the `least` variance."""
    noise = _variance(draws.both - draws.participants - draws.items)
    factor = np.sqrt(np.fmax(ratio(least, _variance(draws.items) + participants * noise), 1))
    centre = median_of_draws(draws.items)
    both, items = (own + (factor - 1) * (own - centre) for own in (draws.both, draws.items))
    return Draws(both, draws.participants, items)


def median_of_draws(draws: Floats) -> Floats:
    return np.asarray(np.nanmedian(np.where(np.isnan(draws).all(axis=0), 0, draws), axis=0))


def _variance(draws: Floats) -> Floats:
    return np.asarray(np.nanvar(np.where(np.isnan(draws).all(axis=0), 0, draws), axis=0))
