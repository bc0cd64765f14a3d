"""The two-way bootstrap: participants and items are each drawn with replacement, independently.

A resample is a weight for each participant and each item, so no trial is ever copied.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from metacog_core.arrays import Bools, Floats, Ints, run_starts
from metacog_core.stats.intervals import Intervals

RESAMPLES = 2000
NO_UNIT = -1
_BATCH = 500_000


@dataclass(frozen=True, eq=False)
class Units:
    """Each row's participant or item, and each of those units' stratum."""

    of_row: Ints
    stratum: Ints

    def __len__(self) -> int:
        return len(self.stratum)

    def draw(self, rng: np.random.Generator, resamples: int) -> Floats:
        """Resamples × units: how often each unit is drawn. Every stratum keeps its size."""
        order, sizes = np.argsort(self.stratum, kind="stable"), np.bincount(self.stratum)
        start, size = (np.cumsum(sizes) - sizes)[self.stratum], sizes[self.stratum]
        picks = order[start + (rng.random((resamples, len(self))) * size).astype(np.int64)]
        picks += len(self) * np.arange(resamples)[:, None]
        drawn = np.bincount(picks.ravel(), minlength=picks.size)
        return drawn.reshape(picks.shape).astype(np.float64)


@dataclass(frozen=True, eq=False)
class Crossing:
    """Rows of `n` like trials. A trial without an item is drawn on its own."""

    n: Floats
    participants: Units
    items: Units
    seed: int

    def totals(self, rows: Ints, target: Ints, values: Floats) -> Iterator[tuple[Floats, Floats]]:
        """Batches of resamples: the participants' weights, and each target's sum over the items.

        Each trial of `rows` adds its entry of `values` to its `target`. The draws depend only on
        the seed and the units, so every sum of one crossing sees the same participants and items.
        """
        item, targets = self.items.of_row[rows], int(target.max()) + 1
        has_item = item != NO_UNIT
        by_item = sparse.csr_array(
            ((self.n[rows] * values)[has_item], (target[has_item], item[has_item])),
            shape=(targets, len(self.items)),
        )
        loose_rows, loose = np.unique(rows[~has_item], return_inverse=True)
        by_row = sparse.csr_array(
            (values[~has_item], (target[~has_item], loose)), shape=(targets, len(loose_rows))
        )
        for_people, for_items, for_trials = np.random.default_rng(self.seed).spawn(3)
        step = max(_BATCH // max(targets, len(self.items), len(loose_rows)), 1)
        for done in range(0, RESAMPLES, step):
            size = min(step, RESAMPLES - done)
            totals = by_item @ self.items.draw(for_items, size).T
            if len(loose_rows):
                totals += by_row @ for_trials.poisson(self.n[loose_rows], (size, len(loose_rows))).T
            yield self.participants.draw(for_people, size), np.ascontiguousarray(totals.T)

    def pooled(self, rows: Ints, point: Ints, values: Floats) -> tuple[Floats, Floats]:
        """Resamples × points, twice: the trials of each point, and the sum of their values."""
        people = len(self.participants)
        pairs, pair = np.unique(
            point * people + self.participants.of_row[rows], return_inverse=True
        )
        starts = run_starts(pairs // people)
        batches = self.totals(
            np.r_[rows, rows], np.r_[pair, pair + len(pairs)], np.r_[np.ones(len(rows)), values]
        )
        sums = [
            np.add.reduceat(
                totals.reshape(len(totals), 2, -1) * weights[:, None, pairs % people], starts, -1
            )
            for weights, totals in batches
        ]
        trials, total = np.concatenate(sums).swapaxes(0, 1)
        return trials, total

    def has_one_item(self, rows: Ints, group: Ints, groups: int) -> Bools:
        lowest, highest = np.full(groups, len(self.items)), np.full(groups, NO_UNIT)
        np.minimum.at(lowest, group, self.items.of_row[rows])
        np.maximum.at(highest, group, self.items.of_row[rows])
        return np.asarray((lowest == highest) & (highest != NO_UNIT))


def percentile_intervals(
    draws: Floats,
    plain: Intervals,
    has_one_item: Bools,
    *,
    recentre: bool = False,
    limits: tuple[float, float] = (-np.inf, np.inf),
) -> Intervals:
    """The middle 95% of each column of draws, widened to hold the interval without resampling.

    The bootstrap is too narrow for a few participants, where that interval is not. With
    `recentre`, the draws are first moved so that their median is the estimate.
    """
    is_scarce = np.isnan(draws).mean(axis=0) > 0.5
    low, median, high = np.nanpercentile(np.where(is_scarce, 0, draws), [2.5, 50, 97.5], axis=0)
    shift = plain.estimate - median if recentre else 0
    low, high = np.fmin(low + shift, plain.low), np.fmax(high + shift, plain.high)
    reasons = {
        "no interval from one item": has_one_item,
        "no interval, since most resamples have no value": is_scarce,
        "no interval, since all resamples agree": high - low < 1e-12,
    }
    is_blank, blank = np.isnan(plain.estimate), {}
    for reason, holds in reasons.items():
        blank[reason] = holds & ~is_blank
        is_blank = is_blank | holds
    low, high = (np.where(is_blank, np.nan, np.clip(end, *limits)) for end in (low, high))
    return Intervals(plain.estimate, low, high, blank)
