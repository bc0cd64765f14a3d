"""The agents ranked on one measure, with how sure each rank is."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from metacog_core.analyses.common.notes import Detail
from metacog_core.analyses.common.tables import check_size, labelled_table
from metacog_core.analyses.metrics.best_values import first_place, first_values, merit
from metacog_core.analyses.metrics.differences import NO_SHARED_ITEMS, Differences
from metacog_core.domain.arrays import Bools, Floats, Ints, run_starts, sum_by
from metacog_core.domain.errors import UnsupportedError
from metacog_core.domain.labels import MISSING
from metacog_core.domain.phrases import count
from metacog_core.runtime.caching import cached_property
from metacog_core.stats.intervals import Intervals
from metacog_core.stats.ranks import participant_draws, rank_ranges, ranks
from metacog_core.stats.resampling import ALL_AGREE
from metacog_core.stats.two_way_variance import median_of_draws
from metacog_core.store.grouping import group_rows

if TYPE_CHECKING:
    from metacog_core.analyses.metrics.analysis import Metrics

_MOST_RANKED = 5000
METHOD = (
    "The leaderboard ranks the agents' means, within each group of any other columns. Equal means "
    "share a rank, and a blank has none. The range holds the middle 95% of an agent's ranks over "
    "the resamples, in which all agents get the same draw of items. An agent cannot be told from "
    "the best if its range includes 1, or if the 95% interval of its difference from the best, on "
    "the items that both answered, does not show it to be behind. Its range then starts at 1."
)


@dataclass(frozen=True, eq=False)
class Standings:
    """Each array has an entry for each group."""

    intervals: Intervals
    rank_low: Floats
    rank_high: Floats
    # Whether the agent cannot be told from the one that is listed first, and whether it shares no
    # items with that one.
    is_close: Bools
    is_apart: Bools


class Leaderboard:
    """Ranks the agents on the only measure of `metrics`, which must be grouped by agent.

    A contest is one group of the other columns.
    """

    def __init__(self, metrics: "Metrics") -> None:
        self.metrics, (self.measure,), self.keys = metrics, metrics.measures, metrics.groups.keys
        self.within = [name for name in metrics.by if name != "agent"]
        self.contests = group_rows(self.keys, self.within)
        if len(self.contests) == len(self.keys):
            raise UnsupportedError(
                "A leaderboard needs two agents in the same group, and this slice has none. "
                "Widen the filters, group by less, or open a second dataset."
            )
        check_size(len(self.keys), _MOST_RANKED, "groups", "rank")
        self.means, contest = metrics.means(self.measure), self.contests.of_row
        by_contest = np.argsort(contest, kind="stable")
        self._rivals = np.split(by_contest, run_starts(contest[by_contest])[1:])
        self.rank = np.empty(len(contest))
        for rivals in self._rivals:
            self.rank[rivals] = ranks(merit(self.measure, self.means.mean[rivals]))
        # The groups as they are listed, and for each group the one that heads its contest.
        self.order: Ints = np.lexsort((self.rank, contest))
        self.leader: Ints = self.order[run_starts(contest[self.order])][contest]

    @cached_property
    def standings(self) -> Standings:
        intervals, draws = self._intervals_and_draws()
        has_rank = ~np.isnan(self.rank)
        low, high = np.full((2, len(has_rank)), np.nan)
        for rivals in self._rivals:
            if len(ranked := rivals[has_rank[rivals]]):
                scores = (merit(self.measure, v[..., ranked]) for v in (draws, self.means.mean))
                low[ranked], high[ranked] = rank_ranges(*scores)
        low, high = np.fmin(low, self.rank), np.fmax(high, self.rank)

        follows = has_rank & (self.leader != np.arange(len(has_rank)))
        is_behind, is_apart = self._against_leaders(np.flatnonzero(follows))
        is_close = follows & ((low == 1) | ~(is_behind | is_apart))
        low[is_close] = 1
        high[self.leader[is_close]] = np.fmax(high[self.leader[is_close]], 2)
        # A perfect score is the same in every resample, yet its rank can still vary.
        for reason, holds in intervals.blank.items():
            if reason != ALL_AGREE:
                low[holds] = high[holds] = np.nan
        return Standings(intervals, low, high, is_close, is_apart)

    def _intervals_and_draws(self) -> tuple[Intervals, Floats]:
        metrics, measure = self.metrics, self.measure
        if not metrics.resampling.is_both:
            values = metrics.cells.estimates[measure.name].values
            draws = participant_draws(metrics.groups.of_row, values, metrics.resampling.seed)
            return metrics.intervals(measure), draws
        draws = metrics.draws()[measure.name]
        intervals = metrics.intervals_of_draws({measure.name: draws})[measure.name]
        if measure.inflated_by_repeats:
            # Agents differ in how much repeated items inflate them, which must not decide a rank.
            draws = draws + self.means.mean - median_of_draws(draws)
        return intervals, draws

    def _against_leaders(self, groups: Ints) -> tuple[Bools, Bools]:
        """Which groups are clearly behind their leader, and which share no items with it."""
        is_behind, is_apart = np.zeros((2, len(self.keys)), dtype=bool)
        if len(groups):
            place = group_rows(self.keys, [*self.within, "agent"]).of_row
            gaps = Differences(
                self.metrics.resampled_trials,
                self.metrics.by,
                [self.measure],
                resampled=self.metrics.resampling.is_both,
                pairs=list(zip(place[self.leader[groups]], place[groups], strict=True)),
                of_merit=True,
            ).intervals[self.measure.name]
            is_behind[groups], is_apart[groups] = gaps.side_of(0) > 0, gaps.blank[NO_SHARED_ITEMS]
        return is_behind, is_apart

    def table(self) -> pd.DataFrame:
        standings, groups = self.standings, self.metrics.groups
        values = {
            "rank": pd.Series(self.rank).astype("Int64"),
            "measure": [self.measure.name] * len(groups),
            "mean": self.means.mean,
            **standings.intervals.columns(),
            "rank_low": pd.Series(standings.rank_low).astype("Int64"),
            "rank_high": pd.Series(standings.rank_high).astype("Int64"),
        }
        blank = {
            reason: (sum_by(groups.of_row, holds, len(groups)) > 0) & np.isnan(self.rank)
            for reason, holds in self.metrics.cells.estimates[self.measure.name].blank.items()
        }
        table = labelled_table(self.keys, values, blank | standings.intervals.blank)
        table.insert(0, "rank", table.pop("rank"))
        return table.iloc[self.order].reset_index(drop=True)

    @property
    def rule(self) -> str:
        """Which value has rank 1."""
        if self.measure.better is None:
            return f"{self.measure.title} has no better direction, so rank 1 is just the highest."
        return f"The value that is {first_values(self.measure)} is the best."

    def notes(self) -> list[str]:
        trials = self.metrics.resampled_trials
        notes = [*self._item_notes(), *trials.question_text_notes()]
        if len(self.keys) > 2:
            notes.append(Detail("The ranges are not adjusted for the number of comparisons."))
        return notes

    def _item_notes(self) -> list[str]:
        keys, item_keys = self.metrics.resampled_trials.asked.keys, self.metrics.selection.item_keys
        if not item_keys:
            return ["There are no items to pair the agents on, so each is resampled on its own."]
        answered = group_rows(keys, [*self.metrics.by, *item_keys]).keys
        items = group_rows(answered, [*self.within, *item_keys])
        rivals = np.bincount(self.contests.of_row)[group_rows(items.keys, self.within).of_row]
        is_item = (items.keys["item"] != MISSING).to_numpy()
        is_common = (np.bincount(items.of_row) == rivals)[is_item]
        if is_common.all():
            return []
        return [
            f"The agents answered different items: {is_common.sum():,} of "
            f"{count(len(is_common), 'item')} are common to all. Each mean is over the agent's own "
            f"items, so easier items can raise a rank. Comparisons with the "
            f"{first_place(self.measure)} use only shared items."
        ]
