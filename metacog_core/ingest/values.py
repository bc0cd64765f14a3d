"""Cells of text → numbers, correctness and labels."""

import numpy as np
import pandas as pd

from metacog_core.arrays import Bools, Floats
from metacog_core.errors import MetacogError
from metacog_core.ingest.table import text_column
from metacog_core.labels import NUMBER
from metacog_core.phrases import count, listed, quoted

_MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "missing", ".", "-", "--", "?")
_RIGHT = ("true", "t", "yes", "y", "correct", "c", "right")
_WRONG = ("false", "f", "no", "n", "incorrect", "i", "wrong", "error")


def spellings(column: pd.Categorical) -> "pd.Index[str]":
    """A column's distinct values, without case or outer spaces."""
    return pd.Index(column.categories.str.strip().str.lower())


def parse_numbers(texts: "pd.Index[str]") -> Floats:
    """NaN for what is not a finite number. A decimal comma and a percent sign are allowed."""
    bare = pd.Series(texts.str.removesuffix("%").str.strip().str.replace(",", ".", regex=False))
    numeric = bare.where(bare.str.fullmatch(NUMBER))
    numbers = numeric.astype("float64[pyarrow]").to_numpy(dtype=np.float64, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def read_numbers(column: pd.Categorical, header: str, role: str) -> Floats:
    texts = spellings(column)
    numbers = parse_numbers(texts)
    refuse_values(
        column,
        np.isnan(numbers) & ~texts.isin(_MISSING),
        f"The {role} column {quoted(header)} must hold numbers",
        f"Correct or empty those cells, or choose another column as {role}.",
    )
    return np.asarray(numbers[column.codes])


def read_correct(column: pd.Categorical, header: str) -> Floats:
    texts = spellings(column)
    numbers = np.where(texts.str.endswith("%"), np.nan, parse_numbers(texts))
    right, wrong = (numbers == 1) | texts.isin(_RIGHT), (numbers == 0) | texts.isin(_WRONG)
    refuse_values(
        column,
        ~(right | wrong | texts.isin(_MISSING)),
        f"The correct column {quoted(header)} must hold 1/0, true/false, yes/no or correct/wrong",
        "Recode those cells, empty them to leave the trials unscored, or choose another column.",
    )
    return np.asarray(np.select([right, wrong], [1.0, 0.0], np.nan)[column.codes])


def read_labels(column: pd.Categorical, role: str) -> tuple[pd.Categorical, list[str]]:
    """Merge labels that differ only in case or outer spaces, keeping the first spelling."""
    same, distinct = pd.factorize(spellings(column))
    _, first = np.unique(same, return_index=True)
    kept = column.categories[first].str.strip()
    notes = []
    if len(distinct) < len(same):
        merged = listed(kept[np.bincount(same) > 1], most=5)
        notes.append(f"Spellings of {role} that differ only in case or spaces merged: {merged}.")
    return text_column(same[column.codes], kept), notes


def refuse_values(column: pd.Categorical, is_bad: Bools, rule: str, fix: str) -> None:
    """Raise if any row holds a category marked bad, naming the values and the first row."""
    rows = np.flatnonzero(is_bad[column.codes])
    if len(rows):
        raise MetacogError(
            f"{rule}, but has {listed(column.categories[is_bad], most=5)} in "
            f"{count(len(rows), 'row')}, first in data row {rows[0] + 1:,}. {fix}"
        )
