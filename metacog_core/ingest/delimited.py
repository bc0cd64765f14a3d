"""CSV and TSV bytes → a table of text."""

import codecs
import csv
import io
from collections.abc import Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from metacog_core.errors import MetacogError
from metacog_core.ingest.table import Table, named_table, stack, text_column
from metacog_core.phrases import quoted
from metacog_core.trials import SourceFile

_SEPARATORS = ",;\t|"
_HEAD_BYTES = 100_000
_BLOCK_BYTES = 16 << 20
_LEGACY_ENCODINGS = {"cp1252": "Windows-1252", "cp932": "Shift-JIS"}
# Undoes the apostrophe that keeps a spreadsheet from running our own exports as formulas.
_FORMULA_GUARD = r"^'('*[=+\-@\t\r])"


def read_files(files: Sequence[SourceFile]) -> Table:
    tables = []
    for file in files:
        try:
            tables.append(read_delimited(file.content))
        except MetacogError as error:
            raise MetacogError(f"Cannot read {quoted(file.name)}. {error}") from None
    return stack(tables, [file.name for file in files])


def read_delimited(content: bytes) -> Table:
    content, notes = as_utf8(content)
    content = content.lstrip(b"\r\n")
    if not content.strip():
        raise MetacogError("It is empty. Add a header and a row for each answer.")
    if not content.endswith((b"\n", b"\r")):
        content += b"\n"
    separator, width = _layout(content[:_HEAD_BYTES].decode(errors="ignore"))
    columns = _parse(content, separator, width)
    header = [str(column[0]) for column in columns]
    return named_table(header, [c[1:].remove_unused_categories() for c in columns], notes)


def as_utf8(content: bytes) -> tuple[bytes, list[str]]:
    not_text = MetacogError(
        "It is not a text table. Save it as CSV (UTF-8) from your spreadsheet or script."
    )
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        try:
            content = content.decode("utf-16").encode()
        except UnicodeError:
            raise not_text from None
    if b"\0" in content:
        raise not_text
    try:
        if not content.isascii():
            content.decode()
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

        match = from_bytes(content, cp_isolation=list(_LEGACY_ENCODINGS), threshold=1).best()
        if match is None or match.encoding not in _LEGACY_ENCODINGS:
            raise not_text from None
        encoding = _LEGACY_ENCODINGS[match.encoding]
        note = f"Read as {encoding}. If letters look wrong, save the file as CSV (UTF-8)."
        return str(match).encode(), [note]
    return content.removeprefix(codecs.BOM_UTF8), []


def _layout(head: str) -> tuple[str, int]:
    """The separator that splits the most rows like the header, and the header's width."""

    def fit(separator: str) -> tuple[bool, int, int]:
        rows = csv.reader(io.StringIO(head, newline=""), delimiter=separator)
        widths = [len(row) for row in rows if row]
        return widths[0] > 1, widths.count(widths[0]), widths[0]

    fits = {separator: fit(separator) for separator in _SEPARATORS}
    best = max(fits, key=lambda separator: fits[separator])
    return best, fits[best][2]


def _parse(content: bytes, separator: str, width: int) -> list[pd.Categorical]:
    ragged: list[Any] = []

    def on_ragged_row(row: Any) -> str:
        if not row.text.strip():
            return "skip"
        ragged.append(row)
        return "error"

    names = [str(position) for position in range(width)]
    text = pa.dictionary(pa.int32(), pa.string())
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            # One thread, because only then does a ragged row come with its number.
            pyarrow.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, invalid_row_handler=on_ragged_row
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, text)),
        )
    except pa.ArrowInvalid:
        if not ragged:
            raise _unclosed_quote() from None
        row = ragged[0]
        raise MetacogError(
            f"Row {row.number:,} has {row.actual_columns} cells but the header has {width}: "
            f"{quoted(row.text.strip())}. The first row must be the header, and a cell that holds "
            f"{separator!r} must be in double quotes."
        ) from None
    # A quote left open in the last column swallows the rest of the file without an error.
    if table.num_rows == 0 or (
        table.column(width - 1)[-1].as_py().endswith(("\n", "\r"))
        and not content.rstrip().endswith((b'\n"', b'\r"'))
    ):
        raise _unclosed_quote()
    columns = (column.combine_chunks().to_pandas().array for column in table.columns)
    return [
        text_column(column.codes, column.categories.str.replace(_FORMULA_GUARD, r"\1", regex=True))
        for column in columns
    ]


def _unclosed_quote() -> MetacogError:
    return MetacogError(
        "A double quote is opened and never closed. Close it, or check that the file is complete."
    )
