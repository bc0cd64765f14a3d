"""A table as readers see it. The page, the report and every document format draw this value."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, groupby, product
from string import ascii_lowercase
from typing import Literal, Self

from metacog_core.domain.phrases import printable

# APA style sets these in italics.
_SYMBOLS = ("M", "SD", "SE", "MSE", "n", "N", "p", "t", "F", "r", "z", "b", "d", "df")
_LONGEST_SHOWN = 1000


def one_line(text: str) -> str:
    """Text without line breaks, or characters that a document cannot hold."""
    return printable(" ".join(text.split())).replace("\ufffe", "").replace("\uffff", "")


@dataclass(frozen=True)
class Cell:
    text: str
    # What the cell sorts by and a spreadsheet holds, and the decimals with which it is shown.
    number: float | None = None
    digits: int = 0
    # The further numbers in the text, such as ("SD", 0.12). A spreadsheet gives each a column.
    details: tuple[tuple[str, float], ...] = ()
    is_bold: bool = False
    # Whole sentences. The table gives each distinct one a letter.
    footnotes: tuple[str, ...] = ()

    @property
    def shown(self) -> str:
        """The text as a page or a paper has room for it. A model's reply can be far longer."""
        return one_line(self.text[:_LONGEST_SHOWN]) + "…" * (len(self.text) > _LONGEST_SHOWN)


@dataclass(frozen=True)
class Column:
    header: str
    cells: Sequence[Cell]
    # Numbers are aligned to the right and never wrap. Labels and sentences are to the left.
    kind: Literal["label", "number", "prose"] = "number"
    # Neighbours with the same text here share one header above their own.
    spanner: str = ""
    footnotes: tuple[str, ...] = ()
    # What the header says on a page when it is pointed at.
    help: str = ""

    @property
    def is_number(self) -> bool:
        return self.kind == "number"

    @property
    def is_symbol(self) -> bool:
        return self.is_number and self.header in _SYMBOLS

    @property
    def full_header(self) -> str:
        """For a format that has only one row of headers."""
        return ": ".join(filter(None, [self.spanner, self.header]))


def spanners_of(columns: Sequence[Column]) -> list[tuple[str, int]]:
    """Each spanning header with the number of columns under it. Empty if there are none."""
    spans = [(text, len(list(run))) for text, run in groupby(one.spanner for one in columns)]
    return spans if any(text for text, _ in spans) else []


@dataclass(frozen=True)
class ReadableTable:
    columns: Sequence[Column]
    title: str = ""
    # How to read the cells, such as "Cells are M (SD)." These stand directly under the table.
    legend: Sequence[str] = ()
    # Where the data comes from, and the cautions.
    notes: Sequence[str] = ()
    # So many rows at the end, such as "All", are set apart, and stay last when a page sorts.
    total_rows: int = 0

    def __len__(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0

    @property
    def rows(self) -> Iterator[tuple[Cell, ...]]:
        return zip(*(column.cells for column in self.columns), strict=True)

    @cached_property
    def footnotes(self) -> dict[str, str]:
        """The letter of each footnote, in the order of reading."""
        marked: list[Column | Cell] = [*self.columns, *(cell for row in self.rows for cell in row)]
        sentences = dict.fromkeys(sentence for one in marked for sentence in one.footnotes)
        letters = ("".join(word) for n in count(1) for word in product(ascii_lowercase, repeat=n))
        return dict(zip(sentences, letters, strict=False))

    @property
    def general_note(self) -> str:
        return one_line(" ".join([*self.legend, *self.notes]))

    @property
    def first_total_row(self) -> int:
        return len(self) - self.total_rows

    def marks(self, marked: Cell | Column) -> str:
        if not marked.footnotes:
            return ""
        letters = {self.footnotes[sentence] for sentence in marked.footnotes}
        return ",".join(sorted(letters, key=lambda letter: (len(letter), letter)))

    def head(self, most: int) -> Self:
        if len(self) <= most:
            return self
        columns = [replace(column, cells=column.cells[:most]) for column in self.columns]
        return replace(self, columns=columns, total_rows=0)
