"""Which of a grid's first rows is the header."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from metacog_core.errors import MetacogError
from metacog_core.ingest.headers import bare, names_a_role, names_confidence
from metacog_core.ingest.table import LeftOut, Places, Table
from metacog_core.labels import as_number

SAMPLE_ROWS = 200
_MOST_ABOVE = 100
_QUALTRICS = {"startdate", "enddate", "responseid"}

Row = Sequence[str]


@dataclass(frozen=True)
class Heading:
    names: list[str]
    # The header's place among the rows, and the rows above it that are not part of it.
    index: int
    above: list[int]
    # How many of the names are those of roles, if one of them is the confidence.
    roles: int

    def told(self, table: Table, lines: Sequence[int]) -> Table:
        """The table, with the rows above its header counted as left out."""
        if not self.above:
            return table
        file, unit = table.places.files.categories[0], table.places.unit
        places = Places.within(file, [lines[index] for index in self.above], unit)
        return replace(table, left_out=(LeftOut(places, "above the header"), *table.left_out))


def find_heading(rows: Sequence[Row]) -> Heading:
    """The row that names the most roles, or else the first that is about as full as the rest."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = Counter(filter(None, filled[-SAMPLE_ROWS // 2 :])).most_common(1)
    if not usual:
        raise MetacogError("It is empty. Add a header and a row for each answer.")
    typical = max(usual[0][0], min(max(filled), 2))
    first_full = next(index for index, cells in enumerate(filled) if cells > typical / 2)
    top = rows[:_MOST_ABOVE]
    scores = [_roles_named(row, rows[index + 1 :]) for index, row in enumerate(top)]
    is_survey = any(bare(cell) in _QUALTRICS for cell in rows[first_full])
    index = first_full if is_survey or max(scores) < 2 else scores.index(max(scores))
    names, above = list(rows[index]), [row for row in range(index) if filled[row]]
    if above and above[-1] == index - 1 and (grouped := _grouped(rows[index - 1], names)):
        names, above = grouped, above[:-1]
    return Heading(names, index, above, scores[index] if index < len(scores) else 0)


def refuse_headless(heading: Heading) -> None:
    names = [name for name in heading.names if name.strip()]
    numbers = sum(as_number(name) is not None for name in names)
    if numbers >= len(names) / 2 and not any(map(names_a_role, names)):
        raise MetacogError(
            "Its first row holds numbers, not column names. Add a header above the rows, such as "
            "participant,correct,confidence."
        )


def _roles_named(row: Row, below: Sequence[Row]) -> int:
    """A value such as "correct" or "very sure" comes again further down; a header does not."""
    named = [position for position, cell in enumerate(row) if names_a_role(cell)]
    if not any(names_confidence(row[position]) for position in named):
        return 0
    others = [other for other in below if other != row]
    return sum(
        not any(position < len(other) and other[position] == row[position] for other in others)
        for position in named
    )


def _grouped(upper: Row, names: Row) -> list[str] | None:
    """Repeated names under a row of groups, as "GPT-4 confidence" and "Claude confidence"."""
    repeats = Counter(bare(name) for name in names if name.strip())
    if not any(names_confidence(name) and repeats[bare(name)] > 1 for name in names):
        return None
    group, joined = "", []
    for position, name in enumerate(names):
        own = upper[position].strip() if position < len(upper) else ""
        group = own or group
        joined.append(f"{group} {name}" if repeats[bare(name)] > 1 else name.strip() or own)
    return joined if len(set(joined)) > len(set(names)) else None
