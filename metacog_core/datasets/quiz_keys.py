"""Keeps the right answers of an open quiz from the visitors of a read-only app.

Any dataset on the quiz's questions gives them away: in its keys, in an answer beside its grade, and
in replies and prompts. So such a dataset opens with only the columns that are known to hold none.
Every page, filter and download starts from the opened dataset, and needs no guard of its own.
"""

import copy
from collections.abc import Iterable
from dataclasses import replace

from metacog_core.domain.bets import BET_PREFIX, STATED_CONFIDENCE
from metacog_core.domain.labels import as_number
from metacog_core.domain.trials import FACTORS, GRADE_COLUMN, REASON_COLUMN
from metacog_core.runs.quiz import ATTEMPT_COLUMN, Quiz
from metacog_core.runs.quiz_plan import QuizPlan
from metacog_core.store.database import Database
from metacog_core.store.dataset import Dataset
from metacog_core.store.selection import Selection

HIDDEN = "While a quiz is open, the keys, answers and replies to its questions are hidden."
_HARMLESS = (*FACTORS, "question", "response_time", GRADE_COLUMN, REASON_COLUMN, ATTEMPT_COLUMN)
_WITH_QUESTIONS = ("question", "prompt")
# A column with more labels than this holds measurements, unless it is one of the above.
_MOST_LABELS = 100_000


def without_quiz_keys(dataset: Dataset) -> Dataset:
    if (quiz := Quiz.open_to_visitors()) is None:
        return dataset
    database = dataset.database
    shown = database.cached(
        ("without the keys of", quiz.id),
        lambda: _harmless_part(database) if _is_on_its_questions(dataset, quiz.plan) else None,
    )
    if shown is None:
        return dataset
    orders = {
        name: own for name, own in dataset.coding.level_orders.items() if name in shown.columns
    }
    return replace(
        dataset,
        database=shown,
        roles={role: header for role, header in dataset.roles.items() if role in shown.columns},
        notes=(*dataset.notes, HIDDEN),
        coding=replace(dataset.coding, level_orders=orders),
    )


def _is_on_its_questions(dataset: Dataset, plan: QuizPlan) -> bool:
    selection, columns = Selection([dataset]), dataset.database.columns
    labels = {
        name: _plain(selection.levels(name))
        for name, column in columns.items()
        if not column.is_number and (column.levels <= _MOST_LABELS or name in _WITH_QUESTIONS)
    }
    versions = [q.translated(code) for q in plan.questions for code in ("", *q.translations)]
    texts = _plain(version.text for version in versions)
    asked = "\n".join(label for name in _WITH_QUESTIONS for label in labels.get(name, ()))
    if any(texts & own for own in labels.values()) or any(text in asked for text in texts):
        return True
    ids = _plain(question.id for question in plan.questions) & labels.get("item", set())
    if "question" in labels or not ids or dataset.origin.kind == "simulated":
        return False
    # Any study may number its items from 1, so numbers alone are no sign.
    keys = _plain(version.answer for version in versions)
    has_key = any(keys & own for name, own in labels.items() if not _is_harmless(name))
    return has_key or "reply" in labels or any(as_number(item) is None for item in ids)


def _is_harmless(column: str) -> bool:
    is_bet = column.startswith(BET_PREFIX) and as_number(column.removeprefix(BET_PREFIX))
    return bool(is_bet) or column in (*_HARMLESS, STATED_CONFIDENCE)


def _plain(texts: Iterable[str]) -> set[str]:
    return {" ".join(text.casefold().split()) for text in texts}


def _harmless_part(database: Database) -> Database:
    """With an ID and a cache of its own, so that no result on all the columns is reused."""
    part = copy.copy(database)
    part.id = f"{database.id} without keys"
    part.answers = type(database.answers)(database.answers.maxsize, database.answers.getsizeof)
    part.columns = {
        name: column
        for name, column in database.columns.items()
        if column.is_number or _is_harmless(name)
    }
    return part
