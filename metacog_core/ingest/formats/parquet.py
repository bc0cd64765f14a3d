"""Reads Parquet files."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from metacog_core.domain import limits
from metacog_core.domain.phrases import quoted
from metacog_core.ingest.formats.content import cut_off
from metacog_core.ingest.formats.file_format import FileFormat, OpenFile
from metacog_core.ingest.formats.json_values import as_cell
from metacog_core.ingest.formats.table_builder import TableBuilder
from metacog_core.ingest.table import Table
from metacog_core.runtime.progress import advance

_BATCH_CELLS = 1_000_000


def _read(opened: OpenFile) -> list[Table]:
    import pyarrow.parquet

    content = opened.content
    columns, done = TableBuilder(content.name, "row"), 0
    try:
        with content.open() as stream:
            about = pyarrow.parquet.read_metadata(stream)
            limits.check_parquet(about)
            # As dictionaries, so that one long text on a million rows is held once.
            fields = about.schema.to_arrow_schema()
            texts = [field.name for field in fields if _is_text(field.type)]
            file = pyarrow.parquet.ParquetFile(stream, read_dictionary=texts, pre_buffer=False)
            rows = _BATCH_CELLS // max(about.num_columns, 1) + 1
            for batch in file.iter_batches(rows, use_threads=False):
                named = zip(batch.schema.names, batch.columns, strict=True)
                cells = dict(leaf for name, values in named for leaf in _leaves(name, values))
                columns.add(cells, np.arange(done + 1, (done := done + len(batch)) + 1))
                advance(done / max(about.num_rows, 1), f"Reading {quoted(content.name)}")
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError):
        raise cut_off("it starts as Parquet, but cannot be read to its end") from None
    return [columns.table()]


def _is_text(kind: Any) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def _leaves(name: str, values: Any) -> Iterator[tuple[str, Any]]:
    if pa.types.is_struct(values.type):
        for field, inner in zip(values.type, values.flatten(), strict=True):
            yield from _leaves(f"{name}.{field.name}", inner)
    elif pa.types.is_nested(values.type) or pa.types.is_binary(values.type):
        yield name, list(map(as_cell, values.to_pylist()))
    else:
        if pa.types.is_float16(values.type):
            # Through text, since 0.7 would otherwise become 0.7001953.
            meant = values.to_numpy(zero_copy_only=False).astype(str).astype(float)
            values = pa.array(meant, from_pandas=True)
        coded = values if pa.types.is_dictionary(values.type) else values.dictionary_encode()
        empty = pa.array([""], pa.large_string())
        texts = pa.concat_arrays([coded.dictionary.cast(pa.large_string()).fill_null(""), empty])
        texts.validate(full=True)
        codes = coded.indices.cast(pa.int32()).fill_null(len(texts) - 1).dictionary_encode()
        used = texts.take(codes.dictionary).dictionary_encode()
        yield name, used.take(codes.indices)


def _is_parquet(file: OpenFile) -> bool:
    return file.content.start[:5] in (b"PAR1\x15", b"PAR1")


FORMAT = FileFormat((".parquet",), _is_parquet, _read)
