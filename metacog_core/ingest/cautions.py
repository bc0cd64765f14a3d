"""What is kept as it is, but may not be what the user thinks."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from metacog_core.arrays import Floats
from metacog_core.ingest import values
from metacog_core.ingest.choices import QuestionError
from metacog_core.ingest.headers import bare, mentions_confidence
from metacog_core.ingest.table import Table, rows_where
from metacog_core.phrases import count, listed, quoted

_PRACTICE = r"^(?:practi[cs]e|training|warm-?up|survey preview|練習)(?:[\W_]|$)"
_PRACTICE_FLAGS = {"practice", "practise", "training", "ispractice", "istraining", "practicetrial"}
_MOST_LEVELS = 30


def cautions(table: Table, roles: dict[str, str]) -> Iterator[str]:
    yield from _practice(table, roles)
    if others := [n for n in table.columns if mentions_confidence(n) and n not in roles.values()]:
        yield f"Also about confidence, and not used: {listed(others, most=5)}."
    file, participant = table.file_column, roles.get("participant")
    if file and participant and file not in roles.values():
        parts = [file, participant, *(roles[r] for r in ("agent", "category") if r in roles)]
        seen = pd.DataFrame({name: table.columns[name].codes for name in parts}).drop_duplicates()
        if seen.drop(columns=file).duplicated().any():
            yield (
                f"Some IDs in {quoted(participant)} are in more than one file, and count as one "
                f"participant. If they are not, make {quoted(file)} the participant or the agent."
            )


def refuse_key_as_grade(table: Table, roles: dict[str, str], correct: Floats) -> None:
    """In a true-or-false quiz, a column named "correct" may hold the right answer."""
    if "stimulus" in roles or not {"item", "response"} <= roles.keys():
        return
    item, response = (table.columns[roles[role]] for role in ("item", "response"))
    if not values.holds_correctness(response):
        return
    said = values.parse_correct(values.spellings(response))[0][response.codes]
    by_item = pd.DataFrame({"correct": correct, "said": said}).groupby(item.codes).nunique()
    if (by_item["correct"] <= 1).all() and (by_item["said"] > 1).sum() >= 2:
        header = roles["correct"]
        raise QuestionError(
            f"The column {quoted(header)} is the same for an item whatever the answer, so it seems "
            "to hold the right answer and not whether the answer was correct.",
            "If so, use --map correct= --map stimulus=COLUMN; if not, --map correct=COLUMN.",
            "roles",
            role="stimulus",
        )


def _practice(table: Table, roles: dict[str, str]) -> Iterator[str]:
    for name, column in table.columns.items():
        if len(column.categories) > _MOST_LEVELS or name in (
            roles.get("stimulus"),
            roles.get("response"),
        ):
            continue
        texts = values.spellings(column)
        is_practice = np.asarray(texts.str.contains(_PRACTICE))
        if bare(name) in _PRACTICE_FLAGS:
            is_practice |= values.parse_correct(texts)[0] == 1
        if is_practice.any() and not is_practice.all():
            rows = count(int(rows_where(column, is_practice).sum()), "row")
            labels = listed(column.categories[is_practice], most=3)
            yield (
                f"Kept, though they look like practice: {rows} with {labels} in {quoted(name)}. "
                "Filter on that column to leave them out."
            )
