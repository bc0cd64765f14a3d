"""Reading a column of raw model replies into columns of answers, confidences and grades."""

import functools
import re
from typing import NamedTuple

import pandas as pd

from metacog_core.domain.errors import MetacogError
from metacog_core.domain.labels import number_label, unused_name
from metacog_core.domain.phrases import count, quoted
from metacog_core.domain.trials import GRADE_COLUMN, IN_REPLY, PENDING, REASON_COLUMN, ROLES
from metacog_core.ingest.choices import Choices
from metacog_core.ingest.raw_replies.reply_keys import (
    Options,
    cells,
    grade,
    options_of,
    without_positions,
)
from metacog_core.ingest.raw_replies.reply_scales import on_one_scale
from metacog_core.ingest.table import Table, as_text
from metacog_core.replies import reading
from metacog_core.replies.unreadable import CUT_OFF, UnreadableReplyError
from metacog_core.runtime.progress import advance

GRADE_IN_REPLY = "correct" + IN_REPLY
_SAMPLE = 40
_CACHED = 100_000
# The column in which logs keep why a reply ended, and its values for the token limit.
_FINISH_COLUMN = re.compile(r"(?:.*[._])?(?:finish|stop|done)[ _]?reason", re.IGNORECASE)
_TOKEN_LIMIT = {"length", "max_tokens", "max_output_tokens", "model_length"}


class _Reading(NamedTuple):
    answer: str = ""
    percent: float | None = None
    # What the confidence was stated out of. None for a bare number.
    top: float | None = None
    problem: str = ""


def holds_replies(column: pd.Categorical) -> bool:
    """Whether at least a quarter of a sample of its texts state a confidence."""
    sample = column.categories[:: max(len(column.categories) // _SAMPLE, 1)]
    stating = sum(_read(text, (), "confidence").percent is not None for text in sample)
    return stating >= len(sample) / 4


def with_replies_read(
    table: Table, roles: dict[str, str], choices: Choices
) -> tuple[Table, dict[str, str]]:
    """The table with a new column for each of answer, confidence and correctness that it lacks."""
    needed = "confidence" if "correct" in roles else "answer" if "confidence" in roles else "both"
    replies, keys, questions = (
        cells(table.columns, roles.get(role), len(table))
        for role in ("reply", "stimulus", "question")
    )
    endings = cells(
        table.columns, next(filter(_FINISH_COLUMN.fullmatch, table.columns), None), len(table)
    )
    shown = list(options_of(table.columns, keys))
    notes: list[str] = []
    if needed != "confidence" and not choices.correct_if:
        keys, notes = without_positions(keys, shown, roles["stimulus"])
    read, graded = functools.lru_cache(_CACHED)(_read), functools.lru_cache(_CACHED)(grade)
    readings, grades, sources = [], [], []
    for row, (reply, key, options) in enumerate(zip(replies, keys, shown, strict=True)):
        advance(row / len(table), "Reading the replies")
        if endings[row].lower() in _TOKEN_LIMIT:
            found = _Reading(problem=CUT_OFF)
        else:
            found = read(reply, options, needed)
        readings.append(found)
        is_right, source = None, ""
        if needed != "confidence" and found.answer and key:
            is_right, source = graded(found.answer, key, options, questions[row])
        grades.append("" if is_right is None else str(int(is_right)))
        sources.append(source)
    confidences = [] if needed == "answer" else _confidences(readings, roles, choices, notes)
    if missed := sources.count(PENDING):
        notes.append(
            f"Counted as wrong: {count(missed, 'open answer')} that did not match the key when "
            "the replies were read. A paraphrase may be among them. Once the replies are "
            "imported, you can grade them on the Review page."
        )
    columns = {
        "response": [found.answer for found in readings],
        "confidence": confidences,
        "correct": grades,
        REASON_COLUMN: [found.problem for found in readings],
        GRADE_COLUMN: sources,
    }
    return _with_columns(table.noting(*notes), roles, columns)


def _read(reply: str, options: Options, needed: str) -> _Reading:
    """`needed` is "answer", "confidence" or "both": what the table has no column for."""
    try:
        if needed == "answer":
            return _Reading(_answer_beside_any_confidence(reply, options))
        answer, confidence = reading.read_answer_and_confidence(reply, options)
    except UnreadableReplyError as problem:
        try:
            if needed != "confidence":
                raise
            answer, confidence = "", reading.read_volunteered_confidence(reply)
        except UnreadableReplyError:
            return _Reading(problem=str(problem))
    return _Reading(answer, confidence.percent, confidence.top)


def _answer_beside_any_confidence(reply: str, options: Options) -> str:
    try:
        return reading.read_reply(reply, options)[0]
    except UnreadableReplyError:
        return reading.read_answer(reply, options)


def _confidences(
    readings: list[_Reading], roles: dict[str, str], choices: Choices, notes: list[str]
) -> list[str]:
    stated = sum(found.percent is not None for found in readings)
    if not stated:
        raise MetacogError(
            f"There is no confidence column, and no reply in {quoted(roles['reply'])} states a "
            "confidence. Choose a column for it.",
            command_hint="Use --map confidence=COLUMN.",
        )
    percents, rescaled = on_one_scale(
        [found.percent for found in readings],
        [found.top for found in readings],
        choices.mixed_scales,
    )
    notes += [
        f"Confidence was read from {quoted(roles['reply'])}: {stated:,} of {len(readings):,} "
        "replies state one.",
        *rescaled,
    ]
    # If every reply gives a bare number, the scale is left to be found, as for any column.
    sign = "%" if any(found.top for found in readings) else ""
    return ["" if percent is None else number_label(percent) + sign for percent in percents]


def _with_columns(
    table: Table, roles: dict[str, str], columns: dict[str, list[str]]
) -> tuple[Table, dict[str, str]]:
    roles = dict(roles)
    for name, texts in columns.items():
        if name not in roles and (any(texts) or name == "correct"):
            header = unused_name(name + IN_REPLY, table.columns) if name in ROLES else name
            if header in table.columns:  # Reviews go by this name, so the table's own gives way.
                table = table.having({unused_name(header, table.columns): table.columns[header]})
            table = table.having({header: as_text(pd.Series(texts, dtype="str"))})
            roles |= {name: header} if name in ROLES else {}
    return table, roles
