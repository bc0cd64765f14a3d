"""Reads the sheets of an .xlsx, .xls or .ods workbook that hold the trials."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from metacog_core.domain import limits
from metacog_core.domain.errors import MetacogError
from metacog_core.domain.labels import number_label
from metacog_core.domain.phrases import listed, quoted
from metacog_core.ingest.formats.content import Content
from metacog_core.ingest.formats.file_format import FileFormat, OpenFile
from metacog_core.ingest.formats.header_row import (
    SAMPLE_ROWS,
    Header,
    find_header,
    refuse_headless,
)
from metacog_core.ingest.formats.sheet_choice import Sheet, choose_sheets
from metacog_core.ingest.formats.sheet_extent import check_extent
from metacog_core.ingest.formats.table_builder import TableBuilder
from metacog_core.ingest.formats.zip_archive import (
    UNREADABLE_WORKBOOK,
    ZIP_STARTS,
    member_names,
    open_archive,
)
from metacog_core.ingest.table import LeftOut, Places, Table
from metacog_core.runtime.progress import advance

_XLS_START = b"\xd0\xcf\x11\xe0"
_MAIN_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def is_workbook(content: Content) -> bool:
    parts = {name.lower() for name in member_names(content)}
    return content.start.startswith(_XLS_START) or bool(parts & _MAIN_PARTS)


@contextmanager
def open_workbook(content: Content) -> Iterator[Any]:
    """The workbook as python-calamine opens it, once its size is known to be within the limits."""
    from python_calamine import CalamineError, CalamineWorkbook

    if content.start.startswith(ZIP_STARTS):
        with open_archive(content) as archive:
            limits.check_bytes(sum(m.file_size for m in archive.infolist()), is_unpacked=True)
            for member in archive.infolist():
                with archive.open(member) as part:
                    check_extent(member.filename, part)
    try:
        with content.open() as stream:
            yield CalamineWorkbook.from_filelike(stream)
    except BaseException as error:
        # A panic in the library's Rust code is no Exception, and its class cannot be imported.
        is_panic = type(error).__name__ == "PanicException"
        if is_panic or isinstance(error, CalamineError | OSError | ValueError | OverflowError):
            raise MetacogError(UNREADABLE_WORKBOOK) from None
        raise


def _read(file: OpenFile) -> list[Table]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    content = file.content
    with open_workbook(content) as workbook:
        sheets = {}
        for about in workbook.sheets_metadata:
            if about.typ != SheetTypeEnum.WorkSheet:
                continue
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
            limits.check_shape(sheet.height, sheet.width)
            first = [list(map(cell_text, row)) for row in sheet.to_python(nrows=SAMPLE_ROWS)]
            if any(cell.strip() for row in first for cell in row):
                is_hidden = about.visible != SheetVisibleEnum.Visible
                sheets[about.name] = Sheet(find_header(first), sheet.height, is_hidden)
        chosen = choose_sheets(
            content.name, sheets, file.sheets, is_one_of_several=file.is_one_of_several
        )
        tables = []
        for name in chosen:
            label = f"{content.name} › {name}" if len(chosen) > 1 else content.name
            table = _read_sheet(workbook, name, sheets[name].header, label)
            tables.append(replace(table, sheet=name))
    others = [name for name in sheets if name not in chosen]
    notes = [f"Sheets read: {listed(chosen)}; not {listed(others)}."] if others else []
    read = {name: name in chosen for name in sheets}
    return [replace(table, sheets=read).noting(*notes) for table in tables]


def _read_sheet(workbook: Any, name: str, header: Header, label: str) -> Table:
    refuse_headless(header)
    sheet, merged = sheet_and_merged_ranges(workbook, name)
    rows: list[list[Any]] = sheet.to_python()
    top, _ = sheet.start
    fill_merged_cells(sheet, merged, rows, below=header.index)
    # A stray cell far below the table makes a million empty rows, which need no reading.
    is_empty = np.array([row.count("") == len(row) for row in rows])
    below = np.arange(header.index + 1, len(rows))

    def below_header() -> Iterator[tuple[int, list[str]]]:
        for index in below[~is_empty[below]].tolist():
            if index % 5000 == 0:
                advance(index / len(rows), f"Reading {quoted(label)}")
            yield top + index + 1, list(map(cell_text, rows[index]))

    columns = TableBuilder(label, "row")
    columns.add_rows(below_header(), sheet.width)
    table = columns.table(header.names)
    if len(empty := below[is_empty[below]]):
        places = Places.within(label, top + empty + 1, "row")
        table = replace(table, left_out=(LeftOut(places, "empty"), *table.left_out))
    return header.with_rows_above(table, range(top + 1, top + 1 + len(rows)))


def sheet_and_merged_ranges(workbook: Any, name: str) -> tuple[Any, list[Any]]:
    """The library cannot tell which cells of an .ods file are merged."""
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges


def fill_merged_cells(sheet: Any, merged: list[Any], rows: list[list[Any]], *, below: int) -> None:
    """A cell that is merged down over several rows is stored in the first of them only."""
    top, left = sheet.start or (0, 0)
    for (first, column), (last, _) in merged:
        if below < first - top < len(rows) and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]


def cell_text(cell: object) -> str:
    # A spreadsheet shows 15 digits; beyond them lies the rounding error of its formulas.
    return number_label(float(f"{cell:.15g}")) if isinstance(cell, float) else str(cell)


FORMAT = FileFormat((".xlsx", ".xlsm", ".xls", ".ods"), lambda f: is_workbook(f.content), _read)
