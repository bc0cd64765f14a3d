"""Tables for other programs to read: CSV and JSON, at full precision."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from metacog_core.domain.arrays import Ints
from metacog_core.domain.labels import NUMBER, number_label

_FORMULA = r"'*[=+\-@\t\r]"
# A cell as `to_csv` writes it. A reader keeps only the group, without the apostrophe.
GUARDED_FORMULA = f"^'({_FORMULA})"


def to_csv(frame: pd.DataFrame, *, header: bool = True) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    encoded = [_as_texts(pd.Series(frame.columns, dtype="str"))]
    encoded += [_as_texts(values) for _, values in frame.items()]
    names, *columns = (np.array(texts, dtype=object)[codes].tolist() for texts, codes in encoded)
    # Before Python 3.13, minimal quoting overlooks a carriage return without a line feed.
    has_return = any("\r" in text and "\n" not in text for texts, _ in encoded for text in texts)
    quoting: Any = csv.QUOTE_ALL if has_return else csv.QUOTE_MINIMAL
    writer = csv.writer(written := io.StringIO(), lineterminator="\n", quoting=quoting)
    writer.writerows(chain([names] if header else [], zip(*columns, strict=True)))
    return written.getvalue()


def csv_batches(batches: Iterable[pd.DataFrame]) -> Iterator[str]:
    return (to_csv(batch, header=number == 0) for number, batch in enumerate(batches))


def to_json(frame: pd.DataFrame) -> str:
    return "".join(json_batches([frame]))


def json_batches(batches: Iterable[pd.DataFrame]) -> Iterator[str]:
    """One JSON array, with a row on each line."""
    rows = (row for batch in batches for row in records(batch))
    yield "["
    for number, row in enumerate(rows):
        yield ("," if number else "") + "\n" + json.dumps(row, ensure_ascii=False, allow_nan=False)
    yield "\n]\n"


def records(frame: pd.DataFrame) -> list[dict[Any, Any]]:
    """Rows as dicts of plain Python values, with None for a blank."""
    columns = {name: _plain_values(values) for name, values in frame.items()}
    rows = zip(*columns.values(), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _plain_values(values: "pd.Series[Any]") -> list[Any]:
    plain = values.tolist()
    if values.dtype == object:
        plain = [value.item() if isinstance(value, np.generic) else value for value in plain]
    for row in np.flatnonzero(pd.isna(values.array)):
        plain[row] = None
    return plain


def _as_texts(values: "pd.Series[Any]") -> tuple[list[str], Ints]:
    """Return the distinct cells as text, with the blank last, and each row's position in them."""
    codes, distinct = pd.factorize(values)
    if pd.api.types.is_numeric_dtype(values):
        return [*map(number_label, distinct), ""], codes
    texts = pd.Series(distinct, dtype="str")
    is_formula = texts.str.match(_FORMULA) & ~texts.str.fullmatch(NUMBER)
    return [*texts.where(~is_formula, "'" + texts).tolist(), ""], codes
