"""All trials of a selection, in a form that gives the same numbers when it is imported."""

from collections.abc import Iterator

import pandas as pd

from metacog_core.labels import number_label
from metacog_core.store.selection import Selection
from metacog_core.trials import SCALE_COLUMN


def exported_rows(
    selection: Selection,
    *,
    scored: bool | None = None,
    search: str = "",
    among: pd.DataFrame | None = None,
) -> Iterator[pd.DataFrame]:
    scale = f"{number_label(selection.scale.low)} to {number_label(selection.scale.high)}"
    dataset = selection.dataset_column
    people = selection.counts(selection.participant_keys).keys if dataset else None
    # In one file, "1" of one dataset would be the same person as "1" of another.
    shares_ids = people is not None and people.duplicated(["agent", "participant"]).any()
    for rows in selection.all_rows(scored=scored, search=search, among=among):
        if shares_ids:
            rows["participant"] = rows[dataset] + ": " + rows["participant"].fillna("")
        yield rows.assign(**{SCALE_COLUMN: scale})
