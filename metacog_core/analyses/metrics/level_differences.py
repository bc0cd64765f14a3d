"""The difference between two levels of any column, paired by participant, by item or by both."""

from collections.abc import Sequence

import numpy as np

from metacog_core.analyses.common.resampled_trials import ResampledTrials
from metacog_core.analyses.common.tables import check_size
from metacog_core.analyses.metrics.differences import MOST_ROWS, Differences, Sides
from metacog_core.domain.arrays import Floats, Ints, numbered
from metacog_core.domain.labels import MISSING
from metacog_core.domain.phrases import count, joined, quoted
from metacog_core.measures.measure import Measure
from metacog_core.runtime.caching import cached_property
from metacog_core.stats.intervals import Intervals, means_of_values
from metacog_core.stats.resampling import NO_UNIT
from metacog_core.store.selection import Selection

# Levels with fewer of their items in common have items of their own, as levels of difficulty do.
_LEAST_SHARE_IN_COMMON = 0.8


def same_items_in_conditions(selection: Selection, column: str) -> bool:
    """Whether the conditions are taken to ask the same items, with only the labels to go by.

    If the labels merely restart in each condition, such pairs are arbitrary but do no harm.
    """
    if column != "condition" or not selection.item_keys or "question" in selection.columns:
        return False
    keys = selection.counts(selection.item_keys).keys.drop_duplicates()
    labels = [name for name in selection.item_keys if name != column]
    conditions = keys.groupby(labels, observed=True).size()
    return bool((conditions > 1).mean() >= _LEAST_SHARE_IN_COMMON)


class LevelDifferences(Differences):
    def __init__(
        self,
        trials: ResampledTrials,
        by: Sequence[str],
        measures: Sequence[Measure],
        column: str,
        *,
        resampled: bool,
    ) -> None:
        super().__init__(trials, by, measures, resampled=resampled, column=column)
        self.is_paired = bool(self.sides.items.any())

    @cached_property
    def _pairing(self) -> list[tuple[Ints, Ints, int, bool]]:
        """For each pair: its two sides' rows, its shared items, and whether it shares people."""
        bootstrap, pairing, total = self.trials.bootstrap, [], 0
        item, person = bootstrap.items.of_row, bootstrap.participants.of_row
        for pair in self._pairs:
            sides = [np.flatnonzero(self._groups.of_row == member) for member in pair]
            people = np.intersect1d(person[sides[0]], person[sides[1]])
            if len(people):
                sides = [rows[np.isin(person[rows], people)] for rows in sides]
            own = [np.setdiff1d(item[rows], [NO_UNIT]) for rows in sides]
            items = np.intersect1d(own[0], own[1])
            if len(items) and len(items) >= _LEAST_SHARE_IN_COMMON * min(map(len, own)):
                sides = [rows[np.isin(item[rows], items)] for rows in sides]
            else:
                items = items[:0]
            total += sum(map(len, sides))
            check_size(total, MOST_ROWS, "trials in pairs", "compare", "Filter the levels")
            pairing.append((sides[0], sides[1], len(items), bool(len(people))))
        return pairing

    @cached_property
    def sides(self) -> Sides:
        rows = [side for pair in self._pairing for side in pair[:2]]
        of_row = np.repeat(np.arange(len(rows)), [len(own) for own in rows])
        first, items = np.arange(0, len(rows), 2), np.array([pair[2] for pair in self._pairing])
        return Sides(np.concatenate(rows), of_row, first, first + 1, items)

    def _over_participants(self, apart: Intervals, side_of_cell: Ints, values: Floats) -> Intervals:
        """Where several participants have both levels, the interval is that of their own gaps."""
        sides, people = self.sides, self.trials.bootstrap.participants
        # Cells are in the order of their sides, and then of their participants.
        person = numbered(sides.of_row * len(people) + people.of_row[sides.rows])[0] % len(people)
        pair, is_first = side_of_cell // 2, side_of_cell % 2 == 0
        ids = pair * len(people) + person
        _, first, second = np.intersect1d(ids[is_first], ids[~is_first], return_indices=True)
        gaps = values[is_first][first] - values[~is_first][second]
        means = means_of_values(pair[is_first][first], gaps, len(self._pairs))
        paired = means.intervals("no interval over participants from one participant")
        is_within = np.array([pair[3] for pair in self._pairing])
        blank = {why: holds & ~is_within for why, holds in apart.blank.items()}
        for why, holds in paired.blank.items():
            blank[why] = blank.get(why, False) | (holds & is_within)
        blank["no participant has a value at both levels"] = is_within & (means.n == 0)
        ends = ((getattr(paired, end), getattr(apart, end)) for end in ("estimate", "low", "high"))
        estimate, low, high = (np.where(is_within, *both) for both in ends)
        return Intervals(estimate, low, high, blank)

    @property
    def pairing(self) -> str:
        by_participant, by_item = [pair[3] for pair in self._pairing], self.sides.items > 0
        ways = [
            f"by {unit}{'' if all(holds) else ' where both levels have the same ones'}"
            for unit, holds in (("participant", by_participant), ("item", by_item.tolist()))
            if any(holds)
        ]
        return f"paired {joined(ways)}" if ways else "not paired"

    def notes(self) -> list[str]:
        selection, column = self.trials.selection, quoted(self.column)
        notes = [*self.trials.question_text_notes(), f"The levels of {column} are {self.pairing}."]
        if self.is_paired and same_items_in_conditions(selection, self.column):
            notes.append(
                "Items are matched across conditions by their labels. If the numbering restarts in "
                "each, do not report them as paired by item; the intervals hold all the same."
            )
        if most := int(self._left_out().max()):
            notes.append(f"Pairing leaves out up to {count(most, 'trial')} of a comparison.")
        is_unlabelled = (self._groups.keys[self.column] == MISSING).to_numpy()
        if unlabelled := int(self.trials.n[is_unlabelled[self._groups.of_row]].sum()):
            notes.append(f"Left out: {count(unlabelled, 'trial')} with no {column}.")
        if len(self._pairs) > 1:
            notes.append("The intervals are not adjusted for the number of comparisons.")
        return notes
