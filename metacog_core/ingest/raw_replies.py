"""A column of raw model replies → answers, confidences and grades."""

import functools
from collections.abc import Iterator, Sequence

import pandas as pd

from metacog_core.errors import MetacogError
from metacog_core.ingest.headers import short_name
from metacog_core.ingest.options import listed_in, option_columns
from metacog_core.ingest.table import Table, as_text, unused_name
from metacog_core.labels import number_label
from metacog_core.phrases import count, quoted
from metacog_core.progress import advance
from metacog_core.replies.choices import LETTERS, pick
from metacog_core.replies.confidence import UnreadableError
from metacog_core.replies.matching import matches
from metacog_core.replies.reading import read_reply, read_stated_confidence
from metacog_core.trials import GRADE_COLUMN, REASON_COLUMN

_SAMPLE = 40
_LETTERS_AT_LEAST = 5
_NO_MATCH = "no match with the key"


def holds_replies(column: pd.Categorical) -> bool:
    sample = column.categories[:_SAMPLE]
    return sum(_read(text, (), is_graded=True)[1] != "" for text in sample) >= len(sample) / 4


def with_replies_read(table: Table, roles: dict[str, str]) -> tuple[Table, dict[str, str]]:
    """New columns for the confidence and, if there is none, the correctness."""
    is_graded = "correct" in roles
    read = functools.lru_cache(maxsize=100_000)(_read)
    keys, questions = (_cells(table, roles.get(role)) for role in ("stimulus", "question"))
    rows = []
    for number, (reply, key, question, options) in enumerate(
        zip(table.columns[roles["reply"]], keys, questions, _options(table, keys), strict=True)
    ):
        advance(number / len(table), "Reading the replies")
        answer, confidence, problem = read(reply, options, is_graded=is_graded)
        correct, source = (
            ("", "") if is_graded or not answer else _grade(answer, key, options, question)
        )
        rows.append((answer, confidence, correct, problem, source))
    names = ["response", "confidence", "correct", REASON_COLUMN, GRADE_COLUMN]
    found = pd.DataFrame(rows, columns=names, dtype="str")
    stated = found["confidence"][found["confidence"] != ""]
    if stated.empty:
        raise MetacogError(
            f"There is no confidence column, and no reply in {quoted(roles['reply'])} states a "
            "confidence. Choose a column for it with --map confidence=COLUMN."
        )
    notes = [
        f"Confidence was read from {quoted(roles['reply'])}: {len(stated):,} of {len(table):,} "
        "replies state one."
    ]
    if missed := int((found[GRADE_COLUMN] == _NO_MATCH).sum()):
        notes.append(
            f"Counted as wrong: {count(missed, 'open answer')} that did not match the key. A "
            "paraphrase may be among them; check them on the Trials page, or add your own grades."
        )
    roles = dict(roles)
    for name in (name for name in names if (found[name] != "").any() or name == "correct"):
        if name not in roles:
            is_role = name in names[:3]
            header = unused_name(f"{name} in reply" if is_role else name, table.columns)
            table = table.having({header: as_text(found[name])})
            roles |= {name: header} if is_role else {}
    return table.noting(*notes), roles


def _cells(table: Table, header: str | None) -> list[str]:
    return [cell.strip() for cell in table.columns[header]] if header else [""] * len(table)


def _options(table: Table, keys: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Those that the table lists; or else, where every key is a letter, the letters."""
    lists = [name for name in table.columns if short_name(name) in ("options", "choices")]
    apart = [_cells(table, name) for name in option_columns(table.columns)]
    letters: tuple[str, ...] = ()
    if (given := set(keys) - {""}) and given <= set(LETTERS[:10]):
        letters = tuple(LETTERS[: max(LETTERS.index(max(given)) + 1, _LETTERS_AT_LEAST)])
    for listing, *cells in zip(_cells(table, next(iter(lists), None)), *apart, strict=True):
        yield (*listed_in(listing), *filter(None, cells)) or letters


def _read(reply: str, options: tuple[str, ...], *, is_graded: bool) -> tuple[str, str, str]:
    """The answer, the confidence, and the reason for having neither."""
    try:
        answer, confidence = read_reply(reply, options)
    except UnreadableError as problem:
        try:
            if not is_graded:
                raise
            answer, confidence = "", read_stated_confidence(reply)
        except UnreadableError:
            return "", "", str(problem)
    return answer, number_label(confidence), ""


def _grade(answer: str, key: str, options: Sequence[str], question: str) -> tuple[str, str]:
    if not key:
        return "", ""
    if not options:
        is_right = matches(answer, listed_in(key, separators=""), question)
        return ("1", "key") if is_right else ("0", _NO_MATCH)
    right = key if key in options else pick(key, options)
    if right is None:
        raise MetacogError(
            f"The key {quoted(key)} is not exactly one of its question's options. Give the right "
            "option's text or its letter."
        )
    return str(int(answer == right)), "key"
