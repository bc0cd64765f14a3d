"""The tables of correlations as readers see them, with each variable under its title."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from metacog_core.analyses.common.evidence import with_bayes_factors
from metacog_core.analyses.common.headers import digits_by_size, label_column
from metacog_core.analyses.common.readable_columns import ReadableColumns
from metacog_core.analyses.common.tables import as_text, check_size, reasons_by_row
from metacog_core.table_formats.cells import number_cell
from metacog_core.table_formats.readable import Column, ReadableTable

if TYPE_CHECKING:
    from metacog_core.analyses.correlate.analysis import Correlations

_MOST_CELLS = 2_000_000


def readable_pairs(result: "Correlations", digits: int | None) -> ReadableTable:
    frame, names = result.table("pairs", reasons=True), result.points.names
    titles = {end: [names[getattr(pair, end)].title for pair in result.pairs] for end in "xy"}
    table = ReadableColumns(result, "pairs", frame.assign(**titles), digits).table()
    kind = "Spearman's, of ranks," if result.by_rank else "Pearson's,"
    legend = f"The correlations are {kind} over {result.unit}s."
    table = replace(with_bayes_factors(table), legend=[legend, *table.legend])
    return _with_reliabilities(table, result, 2 if digits is None else digits)


def _with_reliabilities(table: ReadableTable, result: "Correlations", digits: int) -> ReadableTable:
    if (found := result.reliabilities) is None:
        return table
    columns = list(table.columns)
    for end, header in (("x", "First"), ("y", "Second")):
        values = (found.get((pair.group, getattr(pair, end)), np.nan) for pair in result.pairs)
        columns.append(
            Column(header, [number_cell(v, digits) for v in values], spanner="Reliability")
        )
    legend = (
        "Reliability is that of odd against even trials, by Spearman–Brown. It is blank for a "
        "column of the data, and where the halves cannot be correlated."
    )
    return replace(table, columns=columns, legend=[*table.legend, legend])


def readable_points(result: "Correlations", digits: int | None) -> ReadableTable:
    points = result.points
    check_size(len(points.keys) * len(points.values), _MOST_CELLS, "values", "lay out as a table")
    columns = [
        label_column(name, as_text(points.keys[name]), result.selection)
        for name in points.keys.columns
    ]
    for name, values in points.values.items():
        decimals = digits_by_size(values) if digits is None else digits
        cells = [number_cell(value, decimals) for value in values.tolist()]
        reasons = reasons_by_row(len(values), points.blank[name])
        for row in np.flatnonzero(np.isnan(values)):
            cells[row] = replace(cells[row], footnotes=(f"Blank: {reasons[row]}.",))
        columns.append(Column(points.names[name].title, cells))
    return ReadableTable(columns)
