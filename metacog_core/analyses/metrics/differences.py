"""The difference between two agents, paired on the items they share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from metacog_core.analyses.common.resampled_trials import ResampledTrials
from metacog_core.analyses.common.tables import check_size, interleaved, labelled_table
from metacog_core.analyses.metrics.best_values import merit
from metacog_core.domain.arrays import Bools, Floats, Ints, distinct, sum_by
from metacog_core.domain.errors import MetacogError, UnsupportedError
from metacog_core.domain.labels import MISSING
from metacog_core.domain.phrases import count, quoted
from metacog_core.measures.measure import Measure
from metacog_core.runtime.caching import cached_property
from metacog_core.stats.intervals import Intervals, means_of_values
from metacog_core.stats.resampling import NO_UNIT, percentile_intervals
from metacog_core.stats.two_way_variance import scaled_draws
from metacog_core.store.grouping import group_rows

NO_SHARED_ITEMS = "the two share no items"
_MOST_PAIRS = 5000
MOST_ROWS = 30_000_000
_ONE_PARTICIPANT = "no interval over participants from one participant"


@dataclass(frozen=True, eq=False)
class Sides:
    """A side is one agent's trials on the items of one pair. Equal sides are stored only once."""

    rows: Ints
    of_row: Ints
    # For each pair: its two sides, or NO_UNIT if they share no items, and how many they share.
    first: Ints
    second: Ints
    items: Ints

    def gaps(self, values: Floats) -> Floats:
        return values[..., self.first] - values[..., self.second]


class Differences:
    """Compares all pairs of agents within each group of the other columns, or only `pair`.

    `pairs` are the numbers of groups, counted by the other columns and then by agent. With
    `of_merit`, a difference is positive where the first agent is the better one.
    """

    def __init__(
        self,
        trials: ResampledTrials,
        by: Sequence[str],
        measures: Sequence[Measure],
        *,
        resampled: bool = True,
        pair: tuple[str, str] | None = None,
        pairs: Sequence[tuple[int, int]] = (),
        of_merit: bool = False,
        column: str = "agent",
    ) -> None:
        self.column = column
        self._score = merit if of_merit else lambda measure, values: values
        self.trials, self._measures, self.is_resampled = trials, measures, resampled
        others = [name for name in by if name != column]
        self._groups = trials.grouped([*others, column])
        levels = self._groups.keys[column].astype("str").tolist()
        slices = group_rows(self._groups.keys, others)
        sizes = np.bincount(slices.of_row)
        if pairs:
            self._pairs = list(pairs)
        elif pair:
            self._pairs = [(levels.index(pair[0]), levels.index(pair[1]))]
        else:
            total = int((sizes * (sizes - 1) // 2).sum())
            check_size(total, _MOST_PAIRS, "pairs", "compare")
            members = np.split(np.arange(len(levels)), np.cumsum(sizes)[:-1])
            self._pairs = [two for rivals in members for two in combinations(rivals.tolist(), 2)]
            if column != "agent":
                self._pairs = [
                    (a, b) for a, b in self._pairs if MISSING not in (levels[a], levels[b])
                ]
        if not self._pairs:
            two = "agents" if column == "agent" else f"levels of {quoted(column)}"
            raise UnsupportedError(
                f"A difference needs two {two} in the same group, and this slice has none. "
                "Compare another column, widen the filters, group by less, or open more data."
            )
        self.keys = self._groups.keys[others].iloc[[first for first, _ in self._pairs]]
        self.levels = [(levels[first], levels[second]) for first, second in self._pairs]
        self.contrasts = [f"{first} - {second}" for first, second in self.levels]
        self.is_paired = len(trials.bootstrap.items) > 0

    @cached_property
    def intervals(self) -> dict[str, Intervals]:
        trials, sides = self.trials, self.sides
        is_apart = sides.first == NO_UNIT
        if is_apart.all():
            nothing = np.full(len(is_apart), np.nan)
            apart = Intervals(nothing, nothing, nothing, {NO_SHARED_ITEMS: is_apart})
            return {measure.name: apart for measure in self._measures}
        total = int(sides.of_row.max()) + 1
        side_of_cell, values = trials.estimates(sides.rows, sides.of_row, self._measures)
        draws = (
            trials.mean_draws(sides.rows, sides.of_row, self._measures) if self.is_resampled else {}
        )
        has_one_item = trials.bootstrap.has_one_item(sides.rows, sides.of_row, total)[sides.first]
        found = {}
        for measure in self._measures:
            estimate = values[measure.name]
            # NO_UNIT is -1, so it finds the empty side that is added at the end.
            means = means_of_values(side_of_cell, estimate.values, total + 1)
            means = replace(means, mean=self._score(measure, means.mean))
            unpaired = means.differences(sides.first, sides.second, _ONE_PARTICIPANT)
            result = self._over_participants(unpaired, side_of_cell, estimate.values)
            if self.is_resampled:
                scores = draws[measure.name].map(partial(self._score, measure))
                gaps = scaled_draws(scores.map(sides.gaps), *self.unit_counts)
                # A participant with a blank on one side is in the draws, but not in a paired gap.
                gaps += result.estimate - unpaired.estimate
                result = percentile_intervals(
                    gaps, result, has_one_item, recentre=measure.inflated_by_repeats
                )
            blank: dict[str, Bools] = {NO_SHARED_ITEMS: is_apart, **result.blank}
            for reason, holds in estimate.blank.items():
                on_side = sum_by(side_of_cell, holds, total + 1) > 0
                blank[f"some participants ({reason}), who are left out"] = (
                    on_side[sides.first] | on_side[sides.second]
                )
            found[measure.name] = Intervals(result.estimate, result.low, result.high, blank)
        return found

    @cached_property
    def unit_counts(self) -> list[Floats]:
        """Each pair's participants and items: the fewer of its two sides', unless that is 1."""
        sides = self.sides
        total = int(sides.of_row.max()) + 1
        counts = self.trials.bootstrap.unit_counts(sides.rows, sides.of_row, total)
        ordered = (np.sort([n[sides.first], n[sides.second]], axis=0) for n in counts)
        return [np.where(fewer > 1, fewer, more) for fewer, more in ordered]

    def _over_participants(self, apart: Intervals, side_of_cell: Ints, values: Floats) -> Intervals:
        """Agents have no participants in common, so Welch's interval stands."""
        return apart

    @property
    def pairing(self) -> str:
        return "on shared items" if self.is_paired else "not paired"

    def table(self) -> pd.DataFrame:
        pairs = len(self._pairs)
        items = pd.array(self.sides.items if self.is_paired else [None] * pairs, dtype="Int64")
        frames = []
        for name, gaps in self.intervals.items():
            values = {"contrast": self.contrasts, "measure": name, "items": items}
            estimate = {"difference": gaps.estimate, **gaps.columns()}
            frames.append(labelled_table(self.keys, {**values, **estimate}, gaps.blank))
        return interleaved(frames)

    def notes(self) -> list[str]:
        notes = self.trials.question_text_notes()
        if not self.is_paired:
            notes.append("There are no items to pair on, so all of each agent's trials are used.")
        elif most := int(self._left_out().max()):
            notes.append(
                f"Each pair is compared on the items that both answered, which leaves out up to "
                f"{count(most, 'trial')}."
            )
        if len(self._pairs) > 1:
            notes.append("The intervals are not adjusted for the number of comparisons.")
        return notes

    def _left_out(self) -> Floats:
        trials, sides = self.trials, self.sides
        answered = sum_by(self._groups.of_row, trials.n, len(self._groups))
        used = np.r_[np.bincount(sides.of_row, trials.n[sides.rows]), 0]
        return np.asarray(
            answered[self._pairs].sum(axis=1) - used[sides.first] - used[sides.second]
        )

    @cached_property
    def sides(self) -> Sides:
        group = self._groups.of_row
        item = self.trials.grouped(self.trials.selection.item_keys).of_row
        usable = (self.trials.bootstrap.items.of_row != NO_UNIT) | (not self.is_paired)
        # NumPy sorts small integers in one pass.
        small = group[usable].astype(np.min_scalar_type(len(self._groups)))
        order = np.flatnonzero(usable)[np.argsort(small, kind="stable")]
        rows_of = np.split(order, np.searchsorted(group[order], np.arange(1, len(self._groups))))
        items_of = [distinct(item[rows]) if self.is_paired else np.zeros(1) for rows in rows_of]

        numbers: dict[tuple[int, bytes], int] = {}
        rows: list[Ints] = []
        pairs, total = [], 0
        for pair in self._pairs:
            shared = np.intersect1d(items_of[pair[0]], items_of[pair[1]], assume_unique=True)
            sides = [(member, shared.tobytes()) for member in pair]
            for side in sides if len(shared) else []:
                if numbers.setdefault(side, len(numbers)) == len(rows):
                    own = rows_of[side[0]]
                    has_others = len(items_of[side[0]]) > len(shared)
                    rows.append(own[np.isin(item[own], shared)] if has_others else own)
                    total += len(rows[-1])
            if total > MOST_ROWS:
                raise MetacogError(
                    "These agents share too many different sets of items to compare them all. "
                    "Filter to fewer agents."
                )
            pairs.append([*(numbers.get(side, NO_UNIT) for side in sides), len(shared)])
        of_row = np.repeat(np.arange(len(rows)), [len(own) for own in rows])
        return Sides(np.concatenate([order[:0], *rows]), of_row, *np.array(pairs).T)
