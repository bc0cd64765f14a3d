"""Turns a table with a pair of columns for each question or model into a row for each answer."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from metacog_core.domain import limits
from metacog_core.domain.labels import unused_name
from metacog_core.domain.phrases import count, listed, quoted
from metacog_core.ingest.roles.column_names import bare, clear_names
from metacog_core.ingest.roles.guessing import guess_firm_roles
from metacog_core.ingest.shapes.survey import rated_questions
from metacog_core.ingest.table import Table, concatenated, constant, is_filled, text_column

PAIR = "pair"
_FIELDS = {
    "confidence_pre": {"preconfidence", "confidencepre", "confpre", "preconf", "confidencebefore"},
    "response_time": {"rt", "responsetime", "reactiontime"},
    "stimulus": (clear_names("stimulus") | {"key", "target", "truth"}),
    "correct": (clear_names("correct") | {"score", "cor"}),
    "confidence": (clear_names("confidence") - {"a2"}) | {"certainty", "sure", "rating"},
    "response": (clear_names("response") | {"answer", "ans", "choice", "pred", "prediction"}),
    "reply": clear_names("reply"),
}
_NEEDED = ("correct", "confidence")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+|[^\W\d_A-Za-z]+")
_UNIT = re.compile(r"\s*[(\[](?:%|[0-9]+\s*[-–]\s*[0-9]+\s*%?)[)\]]$")
_SUMMARIES = {"total", "sum", "mean", "avg", "average", "overall", "n", "num", "percent", "prev"}
_QUESTION = re.compile(r"(?:q|question|item|i|trial|t|problem|p|task)?\W?_?[0-9]+[a-z]?", re.I)

_Pairs = dict[str, dict[str, str]]


def to_long_table(table: Table, given: Mapping[str, str | None]) -> Table:
    """Unchanged if it has fewer than two pairs, or the user gave a role to a pair's column."""
    pairs = _pairs(list(table.columns))
    if table.grader:
        pairs = _with_rated_questions(pairs, table)
    used = {header for fields in pairs.values() for header in fields.values()}
    rest = {name: column for name, column in table.columns.items() if name not in used}
    if (
        len(pairs) < 2
        or _is_long(replace(table, columns=rest))
        or {bare(name or "") for name in given.values()} & set(map(bare, used))
    ):
        return table
    rows = np.repeat(np.arange(len(table)), len(pairs))
    limits.check_shape(len(rows), len(rest) + 3)
    of_pair = np.tile(np.arange(len(pairs)), len(table))
    columns = {name: column[rows] for name, column in rest.items()}
    settled: dict[str, str | None] = {}
    for role in dict.fromkeys(role for fields in pairs.values() for role in fields):
        parts = [
            table.columns.get(f.get(role, ""), constant("", len(table))) for f in pairs.values()
        ]
        settled[role] = name = unused_name(role, columns)
        columns[name] = concatenated(parts)[of_pair * len(table) + rows]
    settled.setdefault("correct", None)
    others = guess_firm_roles(replace(table, columns=rest, file_column=None)).roles
    pair, kind = (
        unused_name(PAIR, columns),
        "item"
        if table.grader and "item" not in others
        else _role_of_pairs(replace(table, columns=rest), list(pairs)),
    )
    columns[pair], settled[kind] = text_column(of_pair, list(pairs)), pair
    unit = {"item": "participant", "agent": "item"}.get(kind)
    if unit and unit not in others and len(table) > len(table.places.files.categories):
        # With no ID, each row is still one person or one question.
        number = next((name for name in rest if bare(name) == "id"), unused_name("row", columns))
        columns.setdefault(number, text_column(rows, [str(n + 1) for n in range(len(table))]))
        settled[unit] = number
    asked = {stem: table.descriptions.get(f.get("response", ""), "") for stem, f in pairs.items()}
    long = replace(
        table,
        columns=columns,
        places=table.places[rows],
        settled=settled,
        descriptions=asked if table.descriptions else {},
    )
    answers = [
        columns[settled[role] or ""]
        for role in ("correct", "response", "confidence")
        if settled.get(role)
    ]
    notes = [
        f"Read as a wide table: each of {count(len(pairs), 'pair')} of columns "
        f"({listed(pairs, most=4)}) gives a row, named in {quoted(pair)}."
    ]
    notes += _notes_on_unread(list(rest), pairs)
    is_empty = ~np.logical_or.reduce([is_filled(column) for column in answers])
    return long.noting(*notes).without(is_empty, "an empty pair of cells")


def _with_rated_questions(named: _Pairs, table: Table) -> _Pairs:
    """The pairs that names such as Q1 and Q1_conf make, and those that a survey's wording does."""
    used = {header for fields in named.values() for header in fields.values()}
    return named | {
        answer: {"response": answer, "confidence": rating}
        for answer, rating in rated_questions(table).items()
        if not {answer, rating} & used and not _is_role(answer) and not _is_role(rating)
    }


def _is_long(rest: Table) -> bool:
    """Whether each row is a trial already, with a confidence and a grade outside the pairs."""
    if not any(bare(name) in clear_names("confidence") - {"a2"} for name in rest.columns):
        return False
    own = {name: column for name, column in rest.columns.items() if not _split(name)}
    guess = guess_firm_roles(replace(rest, columns=own, file_column=None))
    found = {*guess.roles, *guess.ties}
    return "correct" in found or {"response", "stimulus"} <= found


def _notes_on_unread(headers: list[str], pairs: _Pairs) -> Iterator[str]:
    chosen = {_key(header): header for fields in pairs.values() for header in fields.values()}
    left = {name: key for name in headers if (key := _key(name)) and key[1] in _NEEDED}
    left = {n: key for n, key in left.items() if key[0] not in _FIELDS["response_time"]}
    if alone := [name for name, key in left.items() if key not in chosen]:
        yield f"Without a partner, and so not read as trials: {listed(alone, most=5)}."
    if rivals := {name: chosen[key] for name, key in left.items() if key in chosen}:
        is_tie = any(_name_rank(name) == _name_rank(other) for name, other in rivals.items())
        yield (
            f"{'Warning: ' * is_tie}Where two columns fit one role, "
            f"{listed(dict.fromkeys(rivals.values()), most=3)} were read, and not "
            f"{listed(rivals, most=3)}. To read the others, remove or rename the first."
        )


def _key(header: str) -> tuple[str, str] | None:
    split = _split(header)
    return (split[0].casefold(), split[1]) if split else None


def _name_rank(header: str) -> int:
    """Lower for a clearer name, so that "Q1_correct" is preferred to "Q1_score"."""
    stem, role = _split(header) or ("", "confidence")
    name = bare(_UNIT.sub("", header).replace(stem, "", 1)).rstrip("0123456789")
    return int(name not in clear_names(role)) + int(name in ("rating", "score"))


def _pairs(headers: list[str]) -> _Pairs:
    found: _Pairs = {}
    spelled: dict[str, str] = {}
    for header in headers:
        if split := _split(header):
            stem = spelled.setdefault(split[0].casefold(), split[0])
            fields = found.setdefault(stem, {})
            fields[split[1]] = min(fields.get(split[1], header), header, key=_name_rank)
    for header in headers:
        if header.casefold() in spelled and not _split(header):
            found[spelled[header.casefold()]].setdefault("response", header)
    pairs = {
        stem: fields
        for stem, fields in found.items()
        if "confidence" in fields and {"correct", "response"} & fields.keys()
    }
    # Nested names share a start, as in "results.gpt.correct".
    start = next(iter(pairs), "").partition(".")[0] + "."
    is_nested = all(stem.startswith(start) for stem in pairs) and not start[-2:-1].isdigit()
    cut = len(start) if is_nested else 0
    return {stem[cut:]: fields for stem, fields in pairs.items()}


def _split(header: str) -> tuple[str, str] | None:
    """The stem and the role of "Q1_correct" or "conf 1". The longest role name counts."""
    header = _UNIT.sub("", header[:200])
    words = list(_WORD.finditer(header))
    for length in (3, 2, 1):
        if len(words) <= length:
            continue
        for name, stem in (
            (header[words[-length].start() :], header[: words[-length].start()]),
            (header[: words[length - 1].end()], header[words[length - 1].end() :]),
        ):
            role = next((role for role, names in _FIELDS.items() if bare(name) in names), None)
            if role and bare(stem) not in _SUMMARIES and not _is_role(header):
                return stem.strip(" _-.:/()[]"), role
    # Qualtrics numbers the sliders of a question, even if there is only one: "Q1_conf_1".
    slider = re.fullmatch(r"(.+[^\W\d_])_[0-9]{1,2}", header)
    split = _split(slider[1]) if slider else None
    return split if split and split[1] == "confidence" else None


def _is_role(header: str) -> bool:
    return any(bare(header) in names for names in _FIELDS.values())


def _role_of_pairs(rest: Table, stems: list[str]) -> str:
    roles = guess_firm_roles(replace(rest, file_column=None)).roles
    has_items = "item" in roles and bare(roles["item"]) != "id"
    if all(_QUESTION.fullmatch(stem) for stem in stems) and not has_items:
        return "item"
    if "participant" in roles or "agent" in roles:
        return "condition" if has_items else "item"
    return "agent"
