"""Measures for each participant, their summary, and the same measures on pooled trials."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from metacog_core.analyses.result import WHY_BLANK, Result, explain, extremes, group_names, tidy
from metacog_core.analyses.slicing import mapped_scale_notes
from metacog_core.arrays import sum_by
from metacog_core.measures.catalogue import Measure, find_measures
from metacog_core.measures.counts import CountTable, Estimate
from metacog_core.phrases import count
from metacog_core.stats.intervals import Means, means_of_values
from metacog_core.store.grouping import Groups, group_rows
from metacog_core.store.selection import Selection

_FEW_TRIALS = 100
_ONE_PARTICIPANT = "no SD or interval from one participant"


@dataclass(frozen=True, eq=False)
class Cells:
    keys: pd.DataFrame
    counts: CountTable
    estimates: dict[str, Estimate]


class Metrics(Result):
    tables: ClassVar[tuple[str, ...]] = ("summary", "participants", "pooled")

    def __init__(
        self, selection: Selection, by: Sequence[str], measures: Sequence[str] | None = None
    ) -> None:
        super().__init__(selection, by)
        self.measures = find_measures(measures)

    @cached_property
    def cells(self) -> Cells:
        """A cell is one participant within one group."""
        return self._measure([*self.by, *self.selection.participant_keys])

    @cached_property
    def groups(self) -> Groups:
        return group_rows(self.cells.keys, self.by)

    def means(self, measure: Measure) -> Means:
        values = self.cells.estimates[measure.name].values
        return means_of_values(self.groups.of_row, values, len(self.groups))

    @property
    def headline(self) -> str:
        return self.sentence(self.measures[0])

    def sentence(self, measure: Measure) -> str:
        values = extremes(group_names(self.groups.keys), self.means(measure).mean, "z.3f")
        if not values:
            return f"{measure.title} is blank throughout this slice; the table says why."
        return f"{measure.title} averages {values}."

    def cautions(self, name: str) -> list[str]:
        notes = super().cautions(name)
        if as_probability := [m.name for m in self.measures if m.assumes_probability]:
            notes += mapped_scale_notes(self.selection, ", ".join(as_probability))
        if name != "pooled" and (few := int((self.cells.counts.n < _FEW_TRIALS).sum())):
            notes.append(
                f"Per-participant values are noisy: {few:,} of "
                f"{count(len(self.cells.keys), 'value')} rest on fewer than {_FEW_TRIALS} trials."
            )
        if moving := [m.name for m in self.measures if m.moves_with_accuracy]:
            notes.append(f"Accuracy also moves {', '.join(moving)}, so read them side by side.")
        return notes

    def blanks(self, name: str) -> list[str]:
        if name != "summary":
            return super().blanks(name)
        notes = []
        for measure, estimate in self.cells.estimates.items():
            reasons = [
                f"{why} ({n:,})" for why, blank in estimate.blank.items() if (n := blank.sum())
            ]
            if reasons:
                notes.append(
                    f"Blank, so left out of the summary of {measure}: {', '.join(reasons)}."
                )
        if (self.table("summary")["n"] == 1).any():
            notes.append(f"Blank: {_ONE_PARTICIPANT}.")
        return notes

    @property
    def method(self) -> list[str]:
        return [
            "Each measure is computed for each participant within each group. The summary is the "
            "mean and SD (n − 1) of those values, leaving out the blank ones, with a 95% t "
            "interval. The pooled table computes each measure once, on all of a group's trials.",
            "The interval covers new participants on these same items, not new items. Repeated "
            "runs of one model are near-copies, so for a model it is too narrow.",
            *(f"{m.title} ({m.name}): {m.definition}" for m in self.measures),
        ]

    def _measure(self, keys: Sequence[str]) -> Cells:
        tally, scale = self.selection.tally(keys), self.selection.scale
        cells = group_rows(tally.keys, keys)
        columns = (tally.values[name].to_numpy() for name in ("confidence", "correct", "incorrect"))
        counts = CountTable.collect(cells.of_row, *columns, low=scale.low, high=scale.high)
        return Cells(cells.keys, counts, {m.name: m.compute(counts) for m in self.measures})

    def _build_summary(self) -> pd.DataFrame:
        frames = []
        for measure in self.measures:
            means = self.means(measure)
            values = {
                "measure": [measure.name] * len(self.groups),
                "n": means.n.astype(np.int64),
                "mean": means.mean,
                "sd": means.sd,
                "ci_low": means.mean - means.margin,
                "ci_high": means.mean + means.margin,
                WHY_BLANK: self._explain_summary(measure, means),
            }
            frames.append(tidy(self.groups.keys, values))
        return pd.concat(frames).sort_index(kind="stable").reset_index(drop=True)

    def _explain_summary(self, measure: Measure, means: Means) -> list[str]:
        reasons = [[_ONE_PARTICIPANT] if n == 1 else [] for n in means.n]
        for reason, is_blank in self.cells.estimates[measure.name].blank.items():
            left_out = sum_by(self.groups.of_row, is_blank, len(self.groups))
            for group in np.flatnonzero(left_out):
                reasons[group].append(f"{left_out[group]:,.0f} left out: {reason}")
        return ["; ".join(texts) for texts in reasons]

    def _build_participants(self) -> pd.DataFrame:
        keys = self.cells.keys
        # The agent and the dataset are shown when an ID alone would not say who is meant.
        shown = [n for n in keys if n in self.by or n == "participant" or keys[n].nunique() > 1]
        return _wide(self.cells, keys[shown])

    def _build_pooled(self) -> pd.DataFrame:
        pooled = self._measure(self.by)
        return _wide(pooled, pooled.keys)


def _wide(cells: Cells, keys: pd.DataFrame) -> pd.DataFrame:
    reasons = {
        f"{name} ({reason})": is_blank
        for name, estimate in cells.estimates.items()
        for reason, is_blank in estimate.blank.items()
    }
    return tidy(
        keys,
        {
            "trials": cells.counts.n.astype(np.int64),
            **{name: estimate.values for name, estimate in cells.estimates.items()},
            WHY_BLANK: explain(len(keys), reasons),
        },
    )
