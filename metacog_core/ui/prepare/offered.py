"""The columns and levels that the forms of the steps offer."""

from collections.abc import Iterable

from metacog_core.store.selection import Selection
from metacog_core.ui.prepare.fields import Fields

MOST_LISTED = 2000


def column_choice(
    fields: Fields, selection: Selection, columns: Iterable[str], default: str = ""
) -> str | None:
    """A steps file may name a column by its header, which stands here for the column itself."""
    options = {name: name for name in columns}
    given = fields.given.get("column")
    if isinstance(given, str) and given not in options:
        options[given] = selection.find_column(given) or given
    usual = default if default in options else None
    clears = ("values", "labels", "levels", "into", "edges", "below", "above", "ends")
    return fields.one("Column", "column", options, usual, clears=clears)


def groups(selection: Selection) -> list[str]:
    """The columns within which something can be done."""
    labels = label_columns(selection)
    return [c for c in labels if c in ("participant", "item") or selection.level_count(c) <= 200]


def label_columns(selection: Selection) -> list[str]:
    stored = selection.datasets[0].database.columns
    return [name for name in selection.columns if name not in stored or not stored[name].is_number]


def levels(selection: Selection, column: str) -> list[str]:
    """The labels that trials still have, in order, or none if they are too many to list."""
    if selection.level_count(column) > MOST_LISTED:
        return []
    present = {
        label
        for scored in (True, False)
        for label in selection.counts([column], scored=scored).keys[column]
    }
    return [label for label in selection.levels(column) if label in present]
