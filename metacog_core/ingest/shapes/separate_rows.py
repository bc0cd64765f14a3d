"""An experiment's log, with a row for each screen → a row for each answer and its rating."""

import numpy as np
import pandas as pd

from metacog_core.arrays import Bools, Ints
from metacog_core.ingest.choices import QuestionError
from metacog_core.ingest.table import Table, compact, is_filled
from metacog_core.ingest.values import is_given
from metacog_core.phrases import count

_NOT_A_TRIAL = "neither an answer nor a rating"


def on_one_row(table: Table, roles: dict[str, str], layout: str | None) -> Table:
    if layout == "as-is":
        return table
    is_answer = is_given(table.columns[roles.get("correct") or roles["stimulus"]])
    is_rating = is_given(table.columns[roles["confidence"]])
    if (is_answer & is_rating).any() or not is_answer.any() or not is_rating.any():
        return table.without(~is_answer & ~is_rating, _NOT_A_TRIAL) if _is_log(table) else table
    events = np.flatnonzero(is_answer | is_rating)
    is_same_trial = _may_belong_together(table, roles, events)
    if layout is None:
        _ask_if_rated_first(is_rating[events], is_same_trial)
    first, second = events[:-1][is_same_trial], events[1:][is_same_trial]
    answer, rating = (second, first) if layout == "rating-before" else (first, second)
    is_pair = is_answer[answer] & is_rating[rating]
    answer, rating = answer[is_pair], rating[is_pair]
    if len(answer) < min(is_rating.sum(), is_answer.sum()) / 2:
        return table
    source = np.arange(len(table))
    source[answer] = rating
    # What only the rating's row has, such as its own response time, moves with it.
    moved = {
        name: compact(column[source])
        for name, column in table.columns.items()
        if name == roles["confidence"] or not is_filled(column)[is_answer].any()
    }
    is_joined = np.zeros(len(table), dtype=bool)
    is_joined[rating] = True
    is_answer, is_rating = is_answer[~is_joined], is_rating[~is_joined]
    side = "before" if layout == "rating-before" else "after"
    table = table.having(moved).take(~is_joined).without(~is_answer & ~is_rating, _NOT_A_TRIAL)
    return table.without(~is_answer[is_answer | is_rating], "a rating without an answer").noting(
        f"{count(len(answer), 'answer')} took the rating from a row {side} it."
    )


def _is_log(table: Table) -> bool:
    """Whether jsPsych or PsychoPy wrote it, with rows for instructions and pauses."""
    names = table.columns
    is_jspsych = {"trial_type", "trial_index"} <= names.keys()
    return is_jspsych or any(n == "psychopyVersion" or n.endswith(".thisN") for n in names)


def _may_belong_together(table: Table, roles: dict[str, str], events: Ints) -> Bools:
    """For each event but the last, whether nothing says that the next is someone else's."""
    labels = [
        table.columns[roles[role]] for role in ("agent", "participant", "item") if role in roles
    ]
    is_same = np.ones(len(events) - 1, dtype=bool)
    for column in (table.places.files, *labels):
        known = pd.Series(np.where(is_filled(column), column.codes, np.nan)[events])
        is_same &= (
            (known.ffill().shift() == known) | known.isna() | known.shift().isna()
        ).to_numpy()[1:]
    return is_same


def _ask_if_rated_first(is_rating: Bools, is_same_trial: Bools) -> None:
    starts, ends = np.r_[True, ~is_same_trial], np.r_[~is_same_trial, True]
    if (is_rating[starts] & ~is_rating[ends]).mean() >= 0.5:
        raise QuestionError(
            "Answers and confidence ratings are on separate rows, and a rating comes first.",
            "Say which answer it belongs to with --layout rating-before or --layout rating-after.",
            "layout",
            options={
                "rating-before": "Each rating is given before its answer",
                "rating-after": "Each rating is given after its answer",
            },
        )
