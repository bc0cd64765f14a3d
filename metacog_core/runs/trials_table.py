"""The graded trials of a run or a quiz as a dataset's table."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from metacog_core.domain.trials import GRADE_COLUMN, RATINGS, REASON_COLUMN, Coding, Trials
from metacog_core.ingest.table import as_text
from metacog_core.runs.banks.bank import Question
from metacog_core.runs.banks.choosing import chance_by_format
from metacog_core.runs.graded_trials import Graded
from metacog_core.runs.plan import Plan
from metacog_core.runs.protocols.protocol import Protocol

Row = Mapping[str, object]
# A dataset with no trials yet still has these columns.
_ALWAYS = ("agent", "participant", "condition", "item", "stimulus", "response", "question")
# These are left out of a run in which no trial has them.
_WHERE_PRESENT = ("reasoning", "reasoning_tokens", "discarded_tokens", "retries", "server_message")


def run_trials(plan: Plan, graded: Sequence[Graded], notes: Sequence[str]) -> Trials:
    graded = sorted(graded, key=lambda trial: trial.task.number)
    rows = [_run_row(plan, trial) for trial in graded]
    ratings = [name for name in _ratings(plan) if name in RATINGS]
    frame = frame_of(graded, rows, plan.questions, ratings)
    if any(protocol.scale != plan.scale for protocol in plan.protocols):
        frame[ratings] = _in_percent(frame[ratings], [plan.protocol_of(t.task) for t in graded])
    frame = frame.drop(columns=[n for n in _WHERE_PRESENT if rows and not any(r[n] for r in rows)])
    chance = chance_by_format(plan.questions, plan.formats)
    coding = Coding({name: tuple(levels) for name, levels in plan.crossed.items()})
    return Trials(frame, plan.scale, {}, chance, (*notes,), coding=coding)


def _ratings(plan: Plan) -> list[str]:
    return list(dict.fromkeys(name for protocol in plan.protocols for name in protocol.ratings))


def _in_percent(ratings: pd.DataFrame, protocols: Sequence[Protocol]) -> pd.DataFrame:
    low = pd.Series([protocol.scale.low for protocol in protocols], dtype="float64")
    high = pd.Series([protocol.scale.high for protocol in protocols], dtype="float64")
    return ratings.sub(low, axis=0).mul(100 / (high - low), axis=0).clip(0, 100)


def frame_of(
    graded: Sequence[Graded],
    rows: Sequence[Row],
    questions: Sequence[Question],
    ratings: Sequence[str] = ("confidence",),
) -> pd.DataFrame:
    """The text columns in `rows`, and then each trial's numbers."""
    texts = pd.DataFrame(rows or {name: [] for name in _ALWAYS}, dtype=object)
    columns: dict[str, object] = {name: as_text(texts[name]) for name in texts.columns}
    for name in ("category", "difficulty"):
        if not any(getattr(question, name) for question in questions):
            columns.pop(name, None)
    numbers = {
        "correct": [trial.correct for trial in graded],
        "chance": [trial.task.chance for trial in graded],
        **{name: [trial.outcome.ratings.get(name) for trial in graded] for name in ratings},
    }
    columns |= {name: pd.Series(values, dtype="float64") for name, values in numbers.items()}
    return pd.DataFrame(columns)


def labels_of(trial: Graded, agent: str, participant: object) -> dict[str, object]:
    question = trial.task.question
    return {
        "agent": agent,
        "participant": participant,
        "condition": trial.task.format,
        "category": question.category,
        "difficulty": question.difficulty,
        "item": question.id,
        "stimulus": question.answer,
        "response": trial.outcome.answer,
        "question": question.text,
    }


def _run_row(plan: Plan, trial: Graded) -> Row:
    original = trial.original
    replies = [exchange.reply for exchange in trial.exchanges.values()]
    other_ratings = (name for name in _ratings(plan) if name not in RATINGS)
    return {
        **labels_of(trial, trial.task.model, trial.task.repeat),
        "reply": trial.replies,
        GRADE_COLUMN: trial.graded_by,
        "judge": trial.decision and trial.decision.judge,
        REASON_COLUMN: trial.outcome.problem,
        "original_response": original.answer,
        "original_correct": None if original.correct is None else int(original.correct),
        "original_confidence": original.ratings.get("confidence"),
        **{name: original.ratings.get(name) for name in other_ratings},
        **original.columns,
        "protocol": plan.protocol_of(trial.task).name,
        **plan.levels_of(trial.task),
        "prompt": trial.prompts,
        "reported_model": _distinct(reply.reported_model for reply in replies),
        "requests": len(replies),
        "prompt_tokens": _total([reply.prompt_tokens for reply in replies]),
        "completion_tokens": _total([reply.completion_tokens for reply in replies]),
        "reasoning": trial.reasoning,
        # A server may leave the count out of a reply that has no reasoning.
        "reasoning_tokens": _total(
            [r.reasoning_tokens for r in replies if r.reasoning or r.reasoning_tokens is not None]
        ),
        "discarded_tokens": sum(reply.discarded_tokens for reply in replies),
        "retries": trial.retries,
        "server_message": _distinct(reply.server_message for reply in replies),
    }


def _total(counts: Sequence[int | None]) -> int | None:
    """A sum that lacks one of its parts is unknown."""
    return None if None in counts or not counts else sum(filter(None, counts))


def _distinct(texts: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(filter(None, texts)))
