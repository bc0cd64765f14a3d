"""Grouping rows by their labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from metacog_core.domain.arrays import LARGEST_ID, Ints, a_row_of_each, numbered


@dataclass(frozen=True, eq=False)
class Groups:
    """`keys` has one row for each group, in order; `of_row` is each input row's group."""

    keys: pd.DataFrame
    of_row: Ints

    def __len__(self) -> int:
        return len(self.keys)

    def of(self, rows: Ints) -> "Groups":
        """The groups of just these rows, numbered anew."""
        used, of_row = numbered(self.of_row[rows])
        return Groups(self.keys.iloc[used].reset_index(drop=True), of_row)


def group_rows(keys: pd.DataFrame, by: Sequence[str]) -> Groups:
    """Group by categorical columns. With no columns, all rows are one group."""
    columns = {name: keys[name].array for name in by}
    ids, span = np.zeros(len(keys), dtype=np.int64), 1
    for column in columns.values():
        labels = column if isinstance(column, pd.Categorical) else pd.Categorical(column)
        levels = len(labels.categories)
        if span * levels > LARGEST_ID:
            ids, span = numbered(ids)[1], len(keys)
        ids *= levels
        ids += labels.codes
        span *= levels
    distinct, of_row = numbered(ids)
    examples = a_row_of_each(of_row, len(distinct))
    # Selecting the columns and rows from the frame would take several times as long.
    of_groups = {name: column.take(examples) for name, column in columns.items()}
    return Groups(pd.DataFrame(of_groups, index=pd.RangeIndex(len(distinct)), copy=False), of_row)


def levels_in(keys: pd.DataFrame, column: str) -> list[str]:
    """The labels that occur in a column, in their order."""
    return group_rows(keys, [column]).keys[column].astype("str").tolist()


def is_constant_within(keys: pd.DataFrame, column: str, units: Sequence[str]) -> bool:
    return len(group_rows(keys, [*units, column])) == len(group_rows(keys, units))
