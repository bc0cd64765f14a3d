"""A selection's trials by participant and item, and its measures in each resample of both."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from metacog_core.analyses.cells import NO_SIDE, count_table, task_columns, with_task
from metacog_core.arrays import Bools, Floats, Ints, ratio, run_starts
from metacog_core.errors import MetacogError, check_range
from metacog_core.labels import MISSING
from metacog_core.measures.counts import CountTable, as_probability, number_rows
from metacog_core.measures.measure import Measure
from metacog_core.phrases import count, quoted
from metacog_core.stats.intervals import Intervals
from metacog_core.stats.resampling import (
    NO_UNIT,
    RESAMPLES,
    Crossing,
    Units,
    percentile_intervals,
)
from metacog_core.store.grouping import group_rows
from metacog_core.store.selection import Aggregate, Selection

BOTH = "both"
_FEW_ITEMS = 15


@dataclass(frozen=True)
class Resampling:
    """What an interval covers: new participants, or new participants and new items."""

    over: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.over not in (None, "participants", BOTH):
            raise MetacogError(
                f"Cannot resample {quoted(str(self.over))}. Choose participants or both."
            )
        check_range("The seed", self.seed, 0, 2**63)

    @property
    def is_both(self) -> bool:
        return self.over == BOTH

    @property
    def method(self) -> str:
        return (
            f"Intervals hold the middle 95% of {RESAMPLES:,} resamples (seed {self.seed}), each "
            "drawing participants and items with replacement, so they cover new participants and "
            "new items. With one run of a model, only its items vary. An interval is never "
            "narrower than the one without resampling."
        )


class CrossedTrials:
    """A row for each participant, item, confidence and outcome, within the further `keys`."""

    def __init__(
        self, selection: Selection, by: Sequence[str], seed: int, keys: Sequence[str] = ()
    ) -> None:
        self.selection = selection
        texts = ["question"] if selection.item_keys and "question" in selection.columns else []
        tally = selection.tally(
            [*by, *selection.participant_keys, *selection.item_keys, *texts, *keys]
        )
        self.tally = _by_outcome(tally)
        self.keys = self.tally.keys
        self.confidence = self.tally.values["confidence"].to_numpy()
        self.probability = as_probability(
            self.confidence, selection.scale.low, selection.scale.high
        )
        self.correct = (self.tally.values["correct"].to_numpy() > 0).astype(np.int64)
        self.n = self.tally.values[["correct", "incorrect"]].to_numpy().sum(axis=1)
        people = group_rows(self.keys, selection.participant_keys).of_row
        self.crossing = Crossing(
            self.n,
            _units(self.keys, people, ["agent", *by]),
            _units(self.keys, _questions(self.keys, selection.item_keys), by),
            seed,
        )

    def counts(self, rows: Ints, cell: Ints, *, task: bool) -> tuple[CountTable, Ints]:
        """The count table of some rows, and each row's stimulus."""
        tally = Aggregate(self.keys.iloc[rows], self.tally.values.iloc[rows])
        counts = count_table(self.selection, tally, cell)
        if task:
            return with_task(counts, self.selection, tally, cell)
        return counts, np.full(len(rows), NO_SIDE)

    def cells(self, rows: Ints, group: Ints) -> tuple[Ints, Ints, Ints]:
        """Each row's cell, and each cell's group and participant."""
        people = self.crossing.participants
        pairs, cell = np.unique(group * len(people) + people.of_row[rows], return_inverse=True)
        return cell, pairs // len(people), pairs % len(people)

    def mean_draws(self, rows: Ints, group: Ints, measures: Sequence[Measure]) -> dict[str, Floats]:
        """For each measure, resamples × groups: the mean over the group's participants."""
        cell, cell_group, participant = self.cells(rows, group)
        counts, side = self.counts(rows, cell, task=bool(task_columns(self.selection, measures)))
        starts = run_starts(cell_group)
        kinds = 6 if counts.task else 2
        _, count_row = number_rows(cell, self.confidence[rows])
        target = kinds * count_row + 2 * (side - NO_SIDE) + self.correct[rows]

        draws: dict[str, list[Floats]] = {measure.name: [] for measure in measures}
        for weights, totals in self.crossing.totals(rows, target, np.ones(len(rows))):
            totals = np.pad(totals, [(0, 0), (0, kinds * len(counts.cell) - totals.shape[1])])
            weight = weights[:, participant]
            table, kept = _stacked(counts, totals.reshape(-1, kinds // 2, 2), weight > 0)
            for measure in measures:
                values = np.full(weight.shape, np.nan)
                if len(kept):
                    values.flat[kept] = table.once(measure.uncorrected or measure.compute).values
                present = weight * ~np.isnan(values)
                total = np.add.reduceat(present * np.nan_to_num(values), starts, axis=1)
                draws[measure.name].append(ratio(total, np.add.reduceat(present, starts, axis=1)))
        return {name: np.concatenate(batches) for name, batches in draws.items()}

    def pooled_intervals(
        self, rows: Ints, point: Ints, draws: Floats, plain: Intervals, limits: tuple[float, float]
    ) -> Intervals:
        has_one_item = self.crossing.has_one_item(rows, point, len(plain.estimate))
        return percentile_intervals(draws, plain, has_one_item, limits=limits)

    def text_notes(self) -> list[str]:
        """For what pairs items by their labels."""
        if not self.selection.item_keys or "question" not in self.keys:
            return []
        keys = self.keys[(self.keys[["item", "question"]] != MISSING).all(axis=1)]
        texts = group_rows(keys, [*self.selection.item_keys, "question"]).keys
        if clashes := int(
            (np.bincount(group_rows(texts, self.selection.item_keys).of_row) > 1).sum()
        ):
            return [
                f"The question's text varies within {count(clashes, 'item')}. If those are "
                "different questions, give them different IDs: agents are paired on the ID."
            ]
        return []

    def notes(self) -> list[str]:
        items = self.crossing.items
        notes = ["Intervals resample participants and items."]
        if (np.bincount(self.crossing.participants.stratum) == 1).any():
            notes.append("An interval from one participant or run speaks of that one alone.")
        if (items.of_row == NO_UNIT).any():
            notes.append("Each trial without an item is resampled as an item of its own.")
        if len(items) and (fewest := np.bincount(items.stratum).min()) < _FEW_ITEMS:
            notes.append(
                f"A group has only {fewest} of the items. With fewer than {_FEW_ITEMS}, resampled "
                "intervals are too narrow."
            )
        return notes


def _by_outcome(tally: Aggregate) -> Aggregate:
    """Split each row into its correct and its incorrect trials, in an order that never varies."""
    values = tally.values
    split = pd.concat([values.assign(incorrect=0.0), values.assign(correct=0.0)])
    split = split[split["correct"] + split["incorrect"] > 0]
    keys = tally.keys.loc[split.index]
    order = np.lexsort(
        (split["correct"] > 0, split["confidence"], group_rows(keys, list(keys.columns)).of_row)
    )
    return Aggregate(*(frame.iloc[order].reset_index(drop=True) for frame in (keys, split)))


def _questions(keys: pd.DataFrame, item_keys: Sequence[str]) -> Ints:
    """Each row's item. One question asked in several conditions is one: its answers go together."""
    if not item_keys:
        return np.full(len(keys), NO_UNIT)
    items = group_rows(keys, item_keys)
    unit = np.arange(len(items))
    if "question" in keys:
        text = np.full(len(items), -1)
        codes = np.where(keys["question"] == MISSING, -1, keys["question"].cat.codes)
        np.maximum.at(text, items.of_row, codes)
        label = group_rows(items.keys, [name for name in item_keys if name != "condition"]).of_row
        unit = np.where(text < 0, unit, len(items) * (text + 1) + label)
    return np.where(keys["item"] == MISSING, NO_UNIT, unit[items.of_row])


def _units(keys: pd.DataFrame, ids: Ints, by: Sequence[str]) -> Units:
    """Units are drawn within the groups that they belong to, so that no group comes out empty."""
    known, of_row = np.flatnonzero(ids != NO_UNIT), ids.copy()
    _, first, of_row[known] = np.unique(ids[known], return_index=True, return_inverse=True)
    codes = {name: keys[name].cat.codes.to_numpy()[known] for name in by}
    strata = [name for name, code in codes.items() if (code == code[first][of_row[known]]).all()]
    return Units(of_row, group_rows(keys.iloc[known[first]], strata).of_row)


def _stacked(counts: CountTable, totals: Floats, is_drawn: Bools) -> tuple[CountTable, Ints]:
    """Several resamples as one count table, and its cells' places among resamples × cells."""
    outcomes = totals[:, 0] if totals.shape[1] == 1 else totals.sum(axis=1)
    has_trials = outcomes[:, 0] + outcomes[:, 1] > 0
    filled = np.flatnonzero(has_trials & is_drawn[:, counts.cell].ravel())
    resample, row = np.divmod(filled, len(counts.cell))
    place = resample * len(counts.n) + counts.cell[row]
    is_first = np.diff(place, prepend=-1) != 0
    task = counts.task and replace(
        counts.task,
        is_two_choice=counts.task.is_two_choice[counts.cell[row[is_first]]],
        by_stimulus=totals[filled, 1:],
    )
    table = replace(
        counts,
        cell=np.cumsum(is_first) - 1,
        confidence=counts.confidence[row],
        correct=outcomes[filled, 1],
        incorrect=outcomes[filled, 0],
        task=task,
    )
    return table, place[is_first]
