"""The sheet of a workbook that holds the questions, as rows of text."""

from typing import Any

from metacog_core.domain import limits
from metacog_core.domain.phrases import listed, quoted
from metacog_core.ingest.formats.content import Content
from metacog_core.ingest.formats.workbook import (
    cell_text,
    fill_merged_cells,
    open_workbook,
    sheet_and_merged_ranges,
)
from metacog_core.runs.banks.grids import Row, has_header


def sheet_rows(content: Content) -> tuple[list[Row], list[str]]:
    """The rows of the first sheet that names a question and an answer, or else of the longest."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    with open_workbook(content) as workbook:
        tabs = [tab for tab in workbook.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
        tabs.sort(key=lambda tab: tab.visible != SheetVisibleEnum.Visible)
        sheets = {tab.name: _rows(*sheet_and_merged_ranges(workbook, tab.name)) for tab in tabs}
    if not (filled := [name for name, rows in sheets.items() if rows]):
        return [], []
    longest = max(filled, key=lambda name: len(sheets[name]))
    chosen = next((name for name in filled if has_header(sheets[name])), longest)
    others = [name for name in filled if name != chosen]
    note = f"Only the sheet {quoted(chosen)} was read, and not {listed(others)}."
    return sheets[chosen], [note] * bool(others)


def _rows(sheet: Any, merged: list[Any]) -> list[Row]:
    limits.check_shape(sheet.height, sheet.width)
    rows = [list(map(cell_text, row)) for row in sheet.to_python()]
    fill_merged_cells(sheet, merged, rows, below=0)
    top, _ = sheet.start or (0, 0)
    return list(enumerate(rows, start=top + 1))
