"""A dataset's trials as Parquet, for bundles. Unlike a database, it cannot carry any code."""

import io
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from metacog_core.domain import limits
from metacog_core.domain.errors import MetacogError
from metacog_core.domain.trials import RATINGS
from metacog_core.store.database import Database

_NUMBERS = ("correct", "chance", *RATINGS)


def snapshot_of(database: Database) -> bytes:
    pyarrow.parquet.write_table(database.to_arrow(), stream := io.BytesIO(), compression="zstd")
    return stream.getvalue()


def read_snapshot(content: bytes) -> pd.DataFrame:
    """Read the frame of `Trials`, and check everything about it that the store relies on."""
    try:
        about = pyarrow.parquet.read_metadata(pa.BufferReader(content))
        limits.check_parquet(about)
        # A prepared dataset can have further columns of numbers.
        floats = [f.name for f in about.schema.to_arrow_schema() if pa.types.is_floating(f.type)]
        texts = [name for name in about.schema.names if name not in (*_NUMBERS, *floats)]
        table = pyarrow.parquet.ParquetFile(pa.BufferReader(content), read_dictionary=texts).read()
        table.validate(full=True)
        columns = {name: _column(table[name], is_text=name in texts) for name in table.column_names}
        frame = pd.DataFrame(columns, copy=False)
        numbers = frame[["confidence", *(name for name in frame if name not in texts)]]
        if not frame["correct"].dropna().isin([0, 1]).all() or np.isinf(numbers).any(axis=None):
            raise ValueError("not trials")
        return frame
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, AttributeError):
        raise MetacogError("Its trials are damaged. Ask for the bundle again.") from None


def _column(values: Any, *, is_text: bool) -> Any:
    if not is_text:
        return values.cast(pa.float64()).to_numpy()
    whole = values.cast(pa.dictionary(pa.int32(), pa.large_string())).combine_chunks()
    if whole.null_count:
        raise ValueError("an empty cell is stored as an empty text")
    labels = pd.Index(pd.array(whole.dictionary, dtype="str"))
    return pd.Categorical.from_codes(whole.indices.to_numpy(), labels)
