"""Variables, which are measures or numeric columns, and their values in each unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from metacog_core.analyses.common.headers import label_header
from metacog_core.analyses.common.notes import Detail
from metacog_core.analyses.common.probability_notes import mapped_scale_notes
from metacog_core.analyses.common.wording import left_out_notes
from metacog_core.datasets.count_tables import Cells, measure_cells
from metacog_core.domain.arrays import Bools, ratio, sum_by
from metacog_core.domain.errors import MetacogError, UnsupportedError
from metacog_core.domain.labels import MISSING
from metacog_core.domain.phrases import count, joined, listed, quoted
from metacog_core.measures.catalogue import MEASURES
from metacog_core.measures.counts import Estimate
from metacog_core.measures.measure import Measure, Needs
from metacog_core.stats.intervals import means_of_values
from metacog_core.store.grouping import group_rows
from metacog_core.store.selection import Selection

Unit = Literal["participant", "item", "agent"]
# The means of these columns are the measures of the same names.
_ALSO_MEASURES = ("confidence", "response_time")
_NOT_VARIABLES = ("correct", "stimulus", "response", *_ALSO_MEASURES)


@dataclass(frozen=True)
class Variable:
    name: str
    # None for a numeric column, which is averaged within the unit.
    measure: Measure | None = None

    @property
    def title(self) -> str:
        return self.measure.title if self.measure else label_header(self.name)


@dataclass(frozen=True, eq=False)
class UnitValues:
    # A row for each combination of the keys that has a scored trial.
    keys: pd.DataFrame
    # Each variable's values by its name, with the reasons for its blanks.
    estimates: dict[str, Estimate]
    notes: list[str]


def find_variable(selection: Selection, name: str) -> Variable:
    if name in MEASURES:
        return Variable(name, MEASURES[name])
    if (column := selection.find_column(name)) is None:
        raise MetacogError(
            f"There is no measure or column {quoted(name)}. Choose a numeric column "
            f"({listed(_numeric_columns(selection)) or 'this data has none'}) or a measure: "
            f"{', '.join(MEASURES)}."
        )
    if column in _ALSO_MEASURES:
        return find_variable(selection, column)
    if reason := selection.why_not_numeric(column):
        raise MetacogError(
            f"{quoted(column)} cannot be a variable, because {reason}. Group by it, or choose a "
            "measure or a numeric column."
        )
    return Variable(column)


def offered_variables(selection: Selection) -> list[str]:
    """The data's own numeric columns, and then the measures."""
    has_times = "response_time" in selection.columns
    measures = [name for name, m in MEASURES.items() if has_times or m.needs is not Needs.TIMES]
    return list(dict.fromkeys([*_numeric_columns(selection), *measures]))


def _numeric_columns(selection: Selection) -> list[str]:
    return [name for name in selection.likely_numeric_columns if name not in _NOT_VARIABLES]


def unit_keys(selection: Selection, unit: str) -> list[str]:
    if unit == "item" and not selection.item_keys:
        raise UnsupportedError("Items need an item column, and this data has none.")
    keys = {"participant": selection.participant_keys, "item": selection.item_keys}
    return keys.get(unit, ["agent"])


def unit_values(
    selection: Selection, keys: Sequence[str], variables: Sequence[Variable]
) -> UnitValues:
    """Compute each variable on the scored trials of each combination of the keys.

    An item's value is of all its trials. An agent's is the mean over its participants.
    """
    keys = list(dict.fromkeys(keys))
    if "item" not in keys and "participant" not in keys:
        people = unit_values(selection, [*keys, *selection.participant_keys], variables)
        return _averaged(people, keys)
    measures = [variable.measure for variable in variables if variable.measure]
    columns = [variable.name for variable in variables if not variable.measure]
    cells = measure_cells(selection, keys, measures or [MEASURES["accuracy"]], columns)
    estimates, notes = dict(cells.estimates), detection_notes(cells)
    if as_probability := [m.title for m in measures if m.needs is Needs.PROBABILITY]:
        notes += mapped_scale_notes(selection, joined(as_probability))
    notes += [
        f"{quoted(m.name)} is the measure, and not the data's column of that name."
        for m in measures
        if m.name in selection.columns and m.name not in _ALSO_MEASURES
    ]
    if columns:
        trials = selection.mean_outcomes(keys, columns)
        for name, values in zip(columns, trials.ratings[1:], strict=True):
            n, cell = trials.n * ~np.isnan(values), trials.groups[0].of_row
            known = sum_by(cell, n, len(cells.keys))
            means = ratio(sum_by(cell, n * np.nan_to_num(values), len(cells.keys)), known)
            estimates[name] = Estimate(means, {f"no value of {quoted(name)}": known == 0})
            if partly := int((cells.n - known)[known > 0].sum()):
                notes.append(
                    f"The means of {quoted(name)} leave out {count(partly, 'blank trial')}."
                )
    found = UnitValues(cells.keys, {v.name: estimates[v.name] for v in variables}, notes)
    if "item" not in keys:
        return found
    has_item = (cells.keys["item"] != MISSING).to_numpy()
    notes += left_out_notes(int(cells.n[~has_item].sum()), "trial", "without an item")
    return _only(found, has_item)


def detection_notes(cells: Cells) -> list[str]:
    """How the ratings were binned for meta-d′, which is a detail, and which trials it lacks."""
    return [*map(Detail, cells.task_notes[:1]), *cells.task_notes[1:]]


def _only(units: UnitValues, is_kept: Bools) -> UnitValues:
    estimates = {
        name: Estimate(own.values[is_kept], {why: rows[is_kept] for why, rows in own.blank.items()})
        for name, own in units.estimates.items()
    }
    return UnitValues(units.keys[is_kept].reset_index(drop=True), estimates, units.notes)


def _averaged(people: UnitValues, keys: Sequence[str]) -> UnitValues:
    groups, estimates, notes = group_rows(people.keys, keys), {}, list(people.notes)
    for name, own in people.estimates.items():
        means = means_of_values(groups.of_row, own.values, len(groups))
        blank = {
            why: (sum_by(groups.of_row, rows, len(groups)) > 0) & (means.n == 0)
            for why, rows in own.blank.items()
        }
        estimates[name] = Estimate(means.mean, blank)
        left_out = int((np.isnan(own.values) & (means.n > 0)[groups.of_row]).sum())
        notes += left_out_notes(left_out, "participant", f"with a blank {quoted(name)}")
    return UnitValues(groups.keys, estimates, notes)
