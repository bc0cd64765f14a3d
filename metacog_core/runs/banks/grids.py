"""The questions in a CSV file or a sheet, with or without a header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from metacog_core.domain import limits
from metacog_core.domain.errors import MetacogError
from metacog_core.domain.labels import unused_name
from metacog_core.domain.phrases import count
from metacog_core.runs.banks.json_records import Numbered
from metacog_core.runs.banks.roles import Roles, guess_roles
from metacog_core.table_formats.csv_and_json import GUARDED_FORMULA

# A line with its cells, or with the reason why they cannot be read.
Row = tuple[int, Sequence[str] | str]

_SEPARATORS = ",;\t|"
_SPACED_HEADER = re.compile(r'"[^"\n]+"(?: "[^"\n]+")+\r?\n')
_ROWS_LOOKED_AT = 100
_WORDS_IN_A_NAME = 4
_LABEL = re.compile(r"\(?[A-Ja-j0-9]\)?")


def delimited_rows(text: str) -> list[Row]:
    """The rows, split at the separator that reveals a header, or else gives the most even rows."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))
    lines = list(io.StringIO(text, newline=""))

    def fit(separator: str) -> tuple[bool, int]:
        rows = list(islice(_split(lines, separator), _ROWS_LOOKED_AT))
        widths = Counter(len(row) for row in _readable(rows) if len(row) > 1)
        return has_header(rows), max(widths.values(), default=0)

    # R's write.table puts spaces between quoted cells.
    separator = " " if _SPACED_HEADER.match(text) else max(_SEPARATORS, key=fit)
    return list(_split(lines, separator))


def has_header(rows: Sequence[Row]) -> bool:
    """Whether one of the first rows names a question and an answer."""
    return any(map(_is_header, _readable(rows[:_ROWS_LOOKED_AT])))


def grid_records(
    rows: Sequence[Row], mapped: Collection[str]
) -> tuple[list[Numbered], Roles, list[str]]:
    """The records, the roles that follow from the order of the columns, and notes."""
    rows = [(line, cells) for line, cells in rows if "".join(cells).strip()]
    first_rows = _readable(rows[:_ROWS_LOOKED_AT])
    if not first_rows:
        raise MetacogError("It holds no questions. Add a header and a row for each question.")
    width = Counter(map(len, first_rows)).most_common(1)[0][0]
    header = _find_header(first_rows, width, mapped)
    notes = []
    if header is None:
        names = [f"column {number}" for number in range(1, width + 1)]
        notes.append("It has no header, so its first row is read as a question.")
    else:
        names = _distinct_names(header)
        above = next(index for index, (_, cells) in enumerate(rows) if cells is header)
        rows = rows[above + 1 :]
        notes += [f"Above the header, and not read: {count(above, 'row')}."] * bool(above)
    if not rows:
        raise MetacogError("It holds no questions. Add a row for each question below the header.")
    if all(_has_row_name(cells, len(names)) for _, cells in rows):
        names = ["row name", *names]
    roles: Roles = {}
    is_keyed = _ends_in_keys(_readable(rows[:_ROWS_LOOKED_AT]))
    # A table that pandas read without a header is written back with the names 0, 1, 2 and so on.
    if (header is None or all(map(str.isdecimal, names))) and (is_keyed or len(names) == 2):
        roles = {"question": (names[0],), "options": tuple(names[1:-1]), "answer": (names[-1],)}
    return [(line, _named(names, cells)) for line, cells in rows], roles, notes


def _split(lines: Sequence[str], separator: str) -> Iterator[Row]:
    """A stray double quote costs its own line only, and not the lines that it would swallow."""
    start = 0
    while start < len(lines):
        rest = (lines[index] for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        offset = start
        try:
            for cells in reader:
                yield start + 1, [re.sub(GUARDED_FORMULA, r"\1", cell) for cell in cells]
                start = offset + reader.line_num
        except csv.Error:
            line, start = lines[start], start + 1
            if line.count('"') % 2 or len(line) > limits.CELL_CHARACTERS:
                yield start, "has a double quote that is never closed, or a cell that is too long"
            else:
                yield start, next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _readable(rows: Sequence[Row]) -> list[Sequence[str]]:
    return [cells for _, cells in rows if not isinstance(cells, str)]


def _is_header(cells: Sequence[str]) -> bool:
    return {"question", "answer"} <= guess_roles(cells).keys()


def _find_header(
    rows: Sequence[Sequence[str]], width: int, mapped: Collection[str]
) -> Sequence[str] | None:
    """The first full row, unless that is a question, or a later row names the columns."""
    wanted = {name.casefold() for name in mapped if not name.isdecimal()}

    def names_columns(cells: Sequence[str]) -> bool:
        return _is_header(cells) or any(cell.strip().casefold() in wanted for cell in cells)

    filled = [sum(bool(cell.strip()) for cell in cells) for cells in rows]
    start = next((index for index, cells in enumerate(filled) if cells > width / 2), 0)
    first = rows[start]
    header = next(filter(names_columns, rows[: start + 1]), None)
    is_question = _is_keyed(first) and _ends_in_keys(rows) and not guess_roles(first[:1])
    # The options of a question can be words such as "Problem" and "Solution".
    if header and not (header is first and is_question and len(first[0].split()) > 1):
        return header
    if all(cell.strip().isdecimal() for cell in first):
        return first
    if is_question or first[0].strip().endswith("?"):
        return None
    is_sentence = len(first[0].split()) > _WORDS_IN_A_NAME and not guess_roles(first)
    return next(filter(names_columns, rows), None if is_sentence else first)


def _is_keyed(cells: Sequence[str]) -> bool:
    """Whether the row could be a question, two or more options and a key, in that order."""
    key = cells[-1].strip()
    return len(cells) > 3 and bool(_LABEL.fullmatch(key) or (key and key in cells[1:-1]))


def _ends_in_keys(rows: Sequence[Sequence[str]]) -> bool:
    return sum(map(_is_keyed, rows)) > len(rows) / 2


def _has_row_name(cells: Sequence[str] | str, columns: int) -> bool:
    """R's write.table numbers the rows, in a column that the header leaves out."""
    return len(cells) == columns + 1 and cells[0].isdecimal() and bool(cells[-1])


def _distinct_names(header: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, name in enumerate(header, start=1):
        names[unused_name(name.strip() or f"column {number}", names)] = None
    return list(names)


def _named(names: Sequence[str], cells: Sequence[str] | str) -> dict[str, str] | str:
    if isinstance(cells, str):
        return cells
    if "".join(cells[len(names) :]).strip():
        return "has more cells than there are columns"
    return dict(zip(names, cells, strict=False))
