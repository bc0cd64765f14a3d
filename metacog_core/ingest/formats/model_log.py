"""Builds the table for a log of an evaluation tool, and finds the confidence in it."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from metacog_core.domain.errors import MetacogError
from metacog_core.domain.labels import number_label
from metacog_core.domain.phrases import quoted
from metacog_core.domain.trials import ROLES
from metacog_core.ingest.formats.json_values import as_cell
from metacog_core.ingest.formats.table_builder import TableBuilder
from metacog_core.ingest.table import Table, is_filled
from metacog_core.replies.reading import read_volunteered_confidence
from metacog_core.replies.unreadable import UnreadableReplyError

STATED, TOKEN, OPTION = "stated_confidence", "token_confidence", "option_confidence"
_MEANINGS = {
    STATED: "the percentage that the reply states",
    TOKEN: "the probability of the answer's tokens, from their logprobs, as a percentage",
    OPTION: "the chosen option's share of the likelihood of all options, as a percentage",
}
_OWN_NAMES = {"category": ("subject", "topic"), "difficulty": ("level",)}
_LONGEST_LABEL = 200


class UnusableLogError(MetacogError):
    """A log without samples or without a confidence. Beside other logs, it is passed over."""


def stated_in(reply: str) -> str:
    with suppress(UnreadableReplyError):
        return percent(read_volunteered_confidence(reply).percent / 100)
    return ""


def percent(probability: float) -> str:
    """With its sign, so that the scale needs no guess."""
    return f"{number_label(round(100 * probability, 12))}%"


def labels_of(fields: Any, prefix: str) -> dict[str, str]:
    """The short fields of a sample's own data, to slice by."""
    simple = fields.items() if isinstance(fields, dict) else ()
    cells = {
        f"{prefix}.{as_cell(k)}": as_cell(v) for k, v in simple if not isinstance(v, dict | list)
    }
    return {name: cell for name, cell in cells.items() if len(cell) <= _LONGEST_LABEL}


def log_table(
    columns: TableBuilder,
    rows: Iterable[tuple[int, Mapping[str, str]]],
    tool: str,
    remedy: Callable[[], str],
) -> Table:
    """`remedy` says how to get a confidence, once the rows have shown that there is none."""
    try:
        columns.add_records(rows)
    except (KeyError, IndexError, TypeError, AttributeError, ValueError, OverflowError):
        raise MetacogError(
            f"It looks like a log of {tool}, but a sample is not laid out as in one. Write the "
            "samples as a table with correct and confidence."
        ) from None
    table = columns.table()
    kept = {name: column for name, column in table.columns.items() if is_filled(column).any()}
    sources = [name for name in kept if name in _MEANINGS or name.endswith(".confidence")]
    if not sources:
        raise UnusableLogError(f"This log of {tool} holds no confidence. {remedy()}")
    open_roles = ["agent", "participant", "correct", "confidence"]
    settled: dict[str, str | None] = {
        role: role if role in kept else None
        for role in ROLES
        if role in kept or role not in open_roles
    }
    for role in ("category", "difficulty"):
        own = [name for name in kept if name.partition(".")[2] in (role, *_OWN_NAMES[role])]
        settled[role] = settled[role] or next(iter(own), None)
    if len(sources) == 1:
        settled["confidence"] = sources[0]
    notes = [f"{quoted(name)} is {_MEANINGS[name]}." for name in sources if name in _MEANINGS]
    return replace(table, columns=kept, settled=settled).noting(f"Read as a log of {tool}.", *notes)
