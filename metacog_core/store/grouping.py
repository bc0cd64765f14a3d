"""Numbering the distinct combinations of labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from metacog_core.arrays import Ints

_LARGEST_ID = 2**62


@dataclass(frozen=True, eq=False)
class Groups:
    """`keys` has one row for each group, in order; `of_row` is each input row's group."""

    keys: pd.DataFrame
    of_row: Ints

    def __len__(self) -> int:
        return len(self.keys)


def group_rows(keys: pd.DataFrame, by: Sequence[str]) -> Groups:
    """Group by categorical columns. With no columns, all rows are one group."""
    by = list(dict.fromkeys(by))
    ids, span = np.zeros(len(keys), dtype=np.int64), 1
    for name in by:
        levels = len(keys[name].cat.categories)
        if span * levels > _LARGEST_ID:
            ids, span = np.unique(ids, return_inverse=True)[1], len(keys)
        ids, span = ids * levels + keys[name].cat.codes.to_numpy(), span * levels
    _, first, of_row = np.unique(ids, return_index=True, return_inverse=True)
    return Groups(keys[by].iloc[first].reset_index(drop=True), of_row)


def is_constant_within(keys: pd.DataFrame, column: str, units: Sequence[str]) -> bool:
    return len(group_rows(keys, [*units, column])) == len(group_rows(keys, units))
