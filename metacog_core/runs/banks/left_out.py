"""The note that counts what was left out of a bank for one reason."""

from collections.abc import Sequence

_LINES_NAMED = 8


def left_out_note(noun: str, unit: str, reason: str, lines: Sequence[int]) -> str:
    named = ", ".join(map(str, lines[:_LINES_NAMED]))
    more = f" and {len(lines) - _LINES_NAMED:,} more" if len(lines) > _LINES_NAMED else ""
    if len(lines) == 1:
        return f"Left out: 1 {noun}, on {unit} {named}, which {reason}."
    units = "entries" if unit == "entry" else f"{unit}s"
    return f"Left out: {len(lines):,} {noun}s, on {units} {named}{more}. Each {reason}."
