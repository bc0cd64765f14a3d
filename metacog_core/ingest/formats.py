"""Workbooks and JSON Lines → a table of text."""

import io
import json
from typing import Any

import pandas as pd

from metacog_core.errors import MetacogError
from metacog_core.ingest.delimited import as_utf8, read_delimited
from metacog_core.ingest.table import Table, from_frame
from metacog_core.phrases import quoted

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_any(content: bytes) -> Table:
    """A workbook, JSON, JSON Lines or CSV, told apart by content."""
    if content.startswith(_WORKBOOK_SIGNATURES):
        return _read_workbook(content)
    text = as_utf8(content)[0].decode().lstrip()
    return _read_json(text) if text.startswith(("{", "[")) else read_delimited(content)


def _read_workbook(content: bytes) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {
            name: workbook.get_sheet_by_name(name).to_python() for name in workbook.sheet_names
        }
    except CalamineError:
        raise MetacogError(
            "It is not a readable workbook. Save it again as .xlsx or CSV."
        ) from None
    filled = [name for name, rows in sheets.items() if rows]
    if not filled:
        raise MetacogError("The workbook is empty. Add a header and the rows below it.")
    header, *rows = sheets[filled[0]]
    # As text from the start, because pandas takes the cells TRUE and 1 for the same value.
    cells = [[cell if isinstance(cell, float) else str(cell) for cell in row] for row in rows]
    table = from_frame(pd.DataFrame(cells, columns=list(map(str, header)), dtype=object))
    notes = [f"Only the sheet {quoted(filled[0])} was read."] if len(filled) > 1 else []
    return Table(table.columns, (*table.notes, *notes))


def _read_json(text: str) -> Table:
    """Lists and objects inside a row stay JSON text."""
    is_array = text.startswith("[")
    rows: list[Any] = []
    for number, line in enumerate([text] if is_array else text.split("\n"), start=1):
        try:
            rows += json.loads(line) if is_array else [json.loads(line)] if line.strip() else []
        except (ValueError, RecursionError) as error:
            place = getattr(error, "lineno", 1) if is_array else number
            raise MetacogError(
                f"Line {place:,} is not valid JSON. Write one object a line."
            ) from None
    if not all(isinstance(row, dict) for row in rows):
        raise MetacogError("Each row must be a JSON object, with a field for each column.")
    cells = [{_as_cell(name): _as_cell(value) for name, value in row.items()} for row in rows]
    return from_frame(pd.DataFrame(cells, dtype=object))


def _as_cell(value: Any) -> str:
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value)
    return text.encode(errors="replace").decode()
