"""What every analysis returns: its tables, computed on demand, and their notes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import pandas as pd

from metacog_core.analyses.common.notes import Lead
from metacog_core.analyses.common.options import Options
from metacog_core.analyses.common.preview import as_html, as_plain_text
from metacog_core.analyses.common.record import Analysis
from metacog_core.analyses.common.slice_notes import provenance, require_trials, slice_notes
from metacog_core.domain.phrases import count
from metacog_core.runtime.caching import compute_once
from metacog_core.store.selection import Selection

WHY_BLANK = "why_blank"


class Result(ABC):
    """The outcome of an analysis. The page, the command and Python all read the same result.

    Its public parts are `tables`, `table`, `notes`, `headline` and `method`.
    """

    analysis: ClassVar["Analysis[Result]"]

    def __init__(
        self,
        selection: Selection,
        options: Options,
        by: Sequence[str] = (),
        *,
        needs_scored: bool = True,
    ) -> None:
        if needs_scored:
            require_trials(selection)
        self.selection, self.options = selection, options
        self.by = list(dict.fromkeys(selection.column(name) for name in by))
        self._built: dict[str, Any] = {}

    @property
    def tables(self) -> tuple[str, ...]:
        """The names of its tables. The first is the default."""
        return tuple(table.name for table in self.analysis.tables)

    def table(self, name: str | None = None, *, reasons: bool = False) -> pd.DataFrame:
        """One of the result's tables, which is computed when it is first asked for.

        Parameters
        ----------
        name
            One of `tables`. The default is the first.
        reasons
            Add a last column, `why_blank`, that explains the blank cells, if there are any.
        """
        table = self.analysis.table(name)
        frame: pd.DataFrame = compute_once(self._built, table.name, lambda: table.build(self))
        keep = reasons and WHY_BLANK in frame and (frame[WHY_BLANK] != "").any()
        return frame.copy(deep=False) if keep else frame.drop(columns=WHY_BLANK, errors="ignore")

    def first_rows(self, name: str, most: int) -> tuple[pd.DataFrame, int]:
        """Return the first rows of a table, and the number of rows in the whole of it."""
        frame = self.table(name, reasons=True)
        return frame.head(most), len(frame)

    def notes(self, name: str | None = None) -> list[str]:
        """The notes under a table: the data's origin, any cautions, and why cells are blank."""
        name = self.analysis.table(name).name
        notes = [*provenance(self.selection), *self.cautions(name), *self.blanks(name)]
        return sorted(notes, key=lambda note: not isinstance(note, Lead))

    def blanks(self, name: str) -> list[str]:
        frame = self.table(name, reasons=True)
        reasons = frame[WHY_BLANK] if WHY_BLANK in frame else pd.Series([], dtype="str")
        tally = reasons[reasons != ""].str.split("; ").explode().value_counts()
        return [f"Blank in {count(rows, 'row')}: {reason}." for reason, rows in tally.items()]

    def cautions(self, name: str) -> list[str]:
        """The notes on a table. Those that do not change how it is read are each a `Detail`."""
        return slice_notes(self.selection)

    @property
    @abstractmethod
    def headline(self) -> str:
        """One sentence that answers the analysis's question for this slice."""

    @property
    @abstractmethod
    def method(self) -> list[str]:
        """How the numbers were made, a paragraph at a time."""

    @property
    def shows_single_trials(self) -> bool:
        """Whether its figure reveals single trials. A report leaves those out by default."""
        return False

    def __repr__(self) -> str:
        return as_plain_text(self)

    def _repr_html_(self) -> str:
        return as_html(self)
