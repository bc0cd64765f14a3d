"""The record that declares an analysis.

Its command, Python function, page controls, address, pins, report section and menu entry are all
made from this record. docs/architecture.md has a worked example.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

import pandas as pd

from metacog_core.analyses.common.options import Options
from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import quoted
from metacog_core.runtime.bundled_files import SAMPLE_NAME
from metacog_core.store.selection import Selection
from metacog_core.table_formats.readable import ReadableTable

if TYPE_CHECKING:
    from metacog_core.analyses.common.result import Result

_Result = TypeVar("_Result", bound="Result", covariant=True)


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    # The method of the result that computes the table.
    build: Callable[[Any], pd.DataFrame]
    # Its columns, for the manual and for `help()`. "by…" stands for the grouping columns.
    columns: str
    # The function in `charts/` that draws it, as "module:function". It is named and not imported,
    # because most commands draw nothing. A table without one has the figure of the first table.
    chart: str = ""
    has_tab: bool = True
    # What the report on every analysis shows of it.
    in_report: Literal["", "figure", "table", "both"] = ""
    # A table with a row for each threshold is too long to print under its figure.
    is_long: bool = False
    # Its form for readers, given the result and the decimals asked for, if any. A table without
    # one has its columns put into words by the glossary.
    readable: Callable[[Any, int | None], ReadableTable] | None = None


@dataclass(frozen=True, eq=False)
class Analysis(Generic[_Result]):
    # The name of the Python function. The command has hyphens in place of its underscores.
    name: str
    title: str
    # The heading of its page.
    question: str
    options: type[Options]
    # The class that computes it from a selection and the options.
    result: type[_Result]
    # The first table is the default.
    tables: tuple[Table, ...]
    # A few lines of Python with their output, for `help()`. The tests run them.
    example: str
    # The script in `pages/`, if it is not called by the analysis's name. None if there is no page.
    page_name: str | None = ""
    # The options of each of its sections in the report on every analysis, given the grouping.
    # By default it has one section, with that grouping. A section whose options name a "table"
    # shows only that table and its figure.
    report_options: Callable[[Selection, Sequence[str]], list[Mapping[str, Any]]] | None = None
    # The options of `FigureOptions` that only some figures take, and that its command's help lists.
    figure_choices: tuple[str, ...] = ()
    # The built-in dataset that its page offers when the data cannot support it.
    sample: str = SAMPLE_NAME
    # The dataset that its command reads if it is given none. Most commands need a source.
    usual_source: str = ""

    def __post_init__(self) -> None:
        # A result finds its tables and charts through this link.
        self.result.analysis = self

    @property
    def page(self) -> str | None:
        return self.name if self.page_name == "" else self.page_name

    @property
    def tabs(self) -> list[Table]:
        return [table for table in self.tables if table.has_tab]

    def table(self, name: str | None = None) -> Table:
        for table in self.tables:
            if not name or table.name == name:
                return table
        names = ", ".join(table.name for table in self.tables)
        raise MetacogError(f"There is no table {quoted(str(name))}. Choose {names}.")

    def run(self, selection: Selection, /, **options: Any) -> _Result:
        """The one way in, for commands, Python functions, pages, pins and the report."""
        return self.result(selection, self.options.checked(options))
