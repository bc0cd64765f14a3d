"""Overconfidence against difficulty."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from metacog_core.analyses.common.notes import Detail
from metacog_core.analyses.common.resampled_trials import ResampledTrials
from metacog_core.analyses.common.tables import labelled_table
from metacog_core.analyses.common.wording import left_out_notes
from metacog_core.analyses.folded_x.analysis import FoldedX, FoldedXOptions
from metacog_core.analyses.folded_x.ease import (
    SUSPECT_ORDER,
    UNKNOWN_ORDER,
    describe,
    runs_backwards,
)
from metacog_core.domain.arrays import Ints, numbered, ratio, sum_by
from metacog_core.domain.errors import UnsupportedError
from metacog_core.domain.labels import MISSING
from metacog_core.stats.intervals import pooled_means
from metacog_core.store.selection import Selection

CIRCULAR = (
    "Items that are called hard because they drew errors will look overconfident for that reason "
    "alone."
)


class HardEasy:
    """Each group's overconfidence at each level, from easy to hard, on its pooled trials."""

    def __init__(self, selection: Selection, by: Sequence[str], seed: int) -> None:
        by = [name for name in by if name not in ("difficulty", "correct")]
        self._folded = None
        if selection.varying("difficulty"):
            trials = ResampledTrials(selection, by, seed, ["difficulty"])
            levels = trials.grouped(["difficulty"])
            rows = np.flatnonzero((levels.keys["difficulty"] != MISSING).to_numpy()[levels.of_row])
            levels = levels.of(rows)
            self.levels: list[str] = levels.keys["difficulty"].astype("str").tolist()
            level = levels.of_row
        else:
            self._folded = _binned(selection, by, seed)
            trials, bins = self._folded.resampled_trials, self._folded.bins
            rows, easier = self._folded.bins_of_trials()
            self.levels, level = [str(number + 1) for number in range(bins)], bins - 1 - easier
        self.is_from_answers = bool(self._folded)
        self.order_is_known = self.is_from_answers or selection.difficulty_order_is_known
        self._trials, self._left_out = trials, int(trials.n.sum() - trials.n[rows].sum())
        self.groups = trials.grouped(by).of(rows)
        ids, point = numbered(self.groups.of_row * len(self.levels) + level)
        self.group: Ints = ids // len(self.levels)
        self.level: Ints = ids % len(self.levels)

        n, excess = trials.n[rows], (trials.probability - trials.correct)[rows]
        plain = pooled_means(point, n, excess, np.zeros(len(n)), len(ids))
        self.n = plain.n
        self.accuracy = sum_by(point, n * trials.correct[rows], len(ids)) / plain.n
        drawn, total = trials.pooled(rows, point, excess)
        self.overconfidence = trials.pooled_intervals(
            rows, point, ratio(total, drawn), plain.intervals(""), (-1, 1)
        )

    @property
    def source(self) -> str:
        return self._folded.ease.description if self._folded else describe("difficulty")

    @property
    def order_is_suspect(self) -> bool:
        """Whether the levels may not run from easy to hard."""
        is_backwards = runs_backwards(self.level, self.n, self.n * self.accuracy)
        return not self._folded and (is_backwards or not self.order_is_known)

    def table(self) -> pd.DataFrame:
        values = {
            "difficulty": np.array(self.levels)[self.level],
            "n": self.n.astype(np.int64),
            "accuracy": self.accuracy,
            "confidence": self.accuracy + self.overconfidence.estimate,
            "overconfidence": self.overconfidence.estimate,
            **self.overconfidence.columns(),
        }
        return labelled_table(self.groups.keys.iloc[self.group], values, self.overconfidence.blank)

    def notes(self) -> list[str]:
        notes = [Detail(f"Difficulty comes from {self.source}."), *self._trials.notes()]
        if self.is_from_answers:
            bins = f"Items are sorted into {len(self.levels)} bins as for the folded X"
            notes += [Detail(f"{bins}, and bin 1 is the easiest."), CIRCULAR]
        if self.order_is_suspect:
            notes.append(SUSPECT_ORDER if self.order_is_known else UNKNOWN_ORDER)
        return notes + left_out_notes(self._left_out, "trial", "without a difficulty")


def _binned(selection: Selection, by: Sequence[str], seed: int) -> FoldedX:
    try:
        return FoldedX(selection, FoldedXOptions(by=by, seed=seed))
    except UnsupportedError:
        raise UnsupportedError(
            "Overconfidence against difficulty needs a difficulty column with two levels or more, "
            "or an item column with several answers to each item, and this slice has neither."
        ) from None
