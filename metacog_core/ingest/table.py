"""A table of text, before any column has a meaning."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import union_categoricals

from metacog_core.errors import MetacogError
from metacog_core.labels import number_label
from metacog_core.phrases import listed, quoted


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of categorical text, with "" for an empty cell.

    Categories let every later step look at each distinct value once instead of at each row.
    """

    columns: dict[str, pd.Categorical]
    notes: tuple[str, ...] = ()
    file_column: str | None = None

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def head(self, rows: int) -> pd.DataFrame:
        return pd.DataFrame({name: list(column[:rows]) for name, column in self.columns.items()})


def text_column(codes: NDArray[Any], texts: "pd.Index[str] | list[str]") -> pd.Categorical:
    """The column `texts[codes]`. Equal texts become one category."""
    merged, distinct = pd.factorize(pd.Index(texts, dtype="str"))
    return pd.Categorical.from_codes(merged[codes], categories=distinct)


def unused_name(name: str, taken: Iterable[str]) -> str:
    taken = set(taken)
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name} ({number})"
    return candidate


def named_table(
    header: Sequence[str], columns: Sequence[pd.Categorical], notes: Sequence[str] = ()
) -> Table:
    """Give every column a name of its own, and drop what holds nothing."""
    named: dict[str, pd.Categorical] = {}
    notes = list(notes)
    for position, (name, column) in enumerate(zip(header, columns, strict=True), start=1):
        if name.strip() or (column.categories != "").any():
            named[unused_name(name.strip() or f"column {position}", named)] = column
    if not named or len(columns[0]) == 0:
        raise MetacogError("The table has no rows. Add a row for each answer below the header.")
    blank = np.logical_and.reduce([np.asarray(column == "") for column in named.values()])
    if blank.all():
        raise MetacogError("Every row of the table is empty. Add a row for each answer.")
    if blank.any():
        notes.append(f"Empty rows skipped: {int(blank.sum()):,}.")
        named = {name: column[~blank].remove_unused_categories() for name, column in named.items()}
    return Table(named, tuple(notes))


def from_frame(frame: pd.DataFrame) -> Table:
    """Read a DataFrame as a file of the same values would be read, leaving it unchanged."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [as_text(frame.iloc[:, position]) for position in range(frame.shape[1])]
    return named_table([str(name) for name in frame.columns], columns)


def as_text(values: "pd.Series[Any]") -> pd.Categorical:
    try:
        codes, distinct = pd.factorize(values)
    except TypeError:  # Cells that hold lists or dicts.
        codes, distinct = pd.factorize(values.astype("str"))
    texts = [number_label(value) if isinstance(value, float) else str(value) for value in distinct]
    return text_column(codes, [*texts, ""] if (codes < 0).any() else texts)


def stack(tables: Sequence[Table], file_names: Sequence[str]) -> Table:
    """Several files with the same columns as one table, with a column for the file's name."""
    first = tables[0]
    if len(tables) == 1:
        return first
    stems: list[str] = []
    for table, file_name in zip(tables, file_names, strict=True):
        stems.append(unused_name(PurePath(file_name).stem, stems))
        if different := sorted(set(table.columns) ^ set(first.columns)):
            raise MetacogError(
                f"{quoted(file_name)} and {quoted(file_names[0])} differ in the columns "
                f"{listed(different)}. Give them the same header, or import them one at a time."
            )
    columns = {
        name: union_categoricals([table.columns[name] for table in tables])
        for name in first.columns
    }
    file_column = unused_name("file", columns)
    lengths = [len(table) for table in tables]
    columns[file_column] = text_column(np.repeat(np.arange(len(tables)), lengths), stems)
    notes = (
        f"{file_name}: {note}"
        for table, file_name in zip(tables, file_names, strict=True)
        for note in table.notes
    )
    return Table(columns, tuple(notes), file_column)
