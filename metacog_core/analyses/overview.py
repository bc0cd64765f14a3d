"""The design of the data, and accuracy and confidence for each agent and condition."""

from typing import Annotated

import numpy as np
import pandas as pd

from metacog_core.analyses import metrics
from metacog_core.analyses.common.grouping_columns import agent_and_condition
from metacog_core.analyses.common.near_copies import too_narrow_note
from metacog_core.analyses.common.notes import Detail
from metacog_core.analyses.common.options import Names, Option, Options, Resample, Seed
from metacog_core.analyses.common.record import Analysis, Table
from metacog_core.analyses.common.slice_notes import slice_notes
from metacog_core.analyses.common.tables import labelled_table
from metacog_core.analyses.common.wording import confidence_format, extremes, group_names
from metacog_core.analyses.metrics.analysis import Metrics, MetricsOptions
from metacog_core.analyses.metrics.options import RESAMPLE_MEANS
from metacog_core.domain.arrays import Floats, sum_by
from metacog_core.domain.labels import MISSING
from metacog_core.runtime.caching import cached_property
from metacog_core.stats.intervals import means_of_values
from metacog_core.store.grouping import group_rows
from metacog_core.store.selection import Selection


class OverviewOptions(Options):
    by: Annotated[Names, Option("The columns to group by, besides agent and condition.")] = ()
    resample: Annotated[Resample, RESAMPLE_MEANS] = None
    seed: Seed = 0


class Overview(Metrics):
    def __init__(self, selection: Selection, options: OverviewOptions) -> None:
        by = [*agent_and_condition(selection), *options.by]
        measures, resample, seed = ["accuracy", "confidence"], options.resample, options.seed
        super().__init__(
            selection, MetricsOptions(by=by, measures=measures, resample=resample, seed=seed)
        )
        self.options = options

    @property
    def headline(self) -> str:
        names, accuracy, confidence = self._by_agent
        digits = confidence_format(self.selection.scale)
        if len(names) > 3:
            return (
                f"Accuracy is {extremes(names, accuracy, '.1%')}, and mean confidence "
                f"{extremes(names, confidence, digits)}, on {self.selection.scale}."
            )
        clauses = (
            f"{name} is {right:.1%} correct at a confidence of {sure:{digits}}"
            for name, right, sure in zip(names, accuracy, confidence, strict=True)
        )
        return f"{'; '.join(clauses)} (scale {self.selection.scale})."

    def cautions(self, name: str) -> list[str]:
        notes = slice_notes(self.selection)
        if name == "summary" and self.resampling.is_both:
            notes += self.resampled_trials.notes()
        elif name == "summary" and np.bincount(self.groups.of_row).max() > 1:
            findings = " Those of the findings cover both." * bool(self.selection.item_keys)
            notes += too_narrow_note(self.selection) or [
                f"These intervals cover new participants or runs, but not new items.{findings}"
            ]
        return notes + [Detail(note) for note in self.measure_notes() if name == "summary"]

    @cached_property
    def _by_agent(self) -> tuple[list[str], Floats, Floats]:
        """The agents, and the means of their participants' accuracy and confidence."""
        people = group_rows(self.cells.keys, self.selection.participant_keys)
        agents, n = group_rows(people.keys, ["agent"]), self.cells.n
        accuracy, confidence = (
            means_of_values(
                agents.of_row,
                np.bincount(people.of_row, n * estimate.values) / np.bincount(people.of_row, n),
                len(agents),
            ).mean
            for estimate in self.cells.estimates.values()
        )
        return group_names(agents.keys, short=True), accuracy, confidence

    def design_table(self) -> pd.DataFrame:
        groups = self.groups
        values: dict[str, object] = {"participants": np.bincount(groups.of_row)}
        reasons = {}
        if item_keys := self.selection.item_keys:
            items = self.selection.counts([*self.by, *item_keys]).keys
            distinct = group_rows(items, list(items.columns)).keys
            group, is_item = group_rows(distinct, self.by).of_row, distinct["item"] != MISSING
            found = sum_by(group, is_item, len(groups)).astype(np.int64)
            values["items"] = pd.arrays.IntegerArray(found, found == 0)
            reasons = {"no trial has an item": found == 0}
        values["trials"] = sum_by(groups.of_row, self.cells.n, len(groups)).astype(np.int64)
        return labelled_table(groups.keys, values, reasons)


ANALYSIS = Analysis(
    name="overview",
    title="Overview",
    question="How accurate is each agent, and how confident?",
    options=OverviewOptions,
    result=Overview,
    tables=(
        Table(
            "summary",
            "Accuracy and confidence",
            Overview.summary_table,
            "by…, measure, n, mean, sd, ci_low, ci_high",
            chart="distribution:distribution_chart",
            in_report="figure",
        ),
        Table(
            "design",
            "Design",
            Overview.design_table,
            "by…, participants, items, trials",
            in_report="table",
        ),
    ),
    figure_choices=metrics.ANALYSIS.figure_choices,
    example="""
        >>> mc.overview(mc.simulate(participants=5, items=20)).table("design").head(2)
                     agent condition  participants  items  trials
        0  Simulated ideal        2C             5     20     100
        1  Simulated ideal        4C             5     20     100
    """,
)
