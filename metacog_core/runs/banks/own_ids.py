"""Gives each question of a bank an ID of its own."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from metacog_core.domain.labels import unused_name
from metacog_core.domain.phrases import listed
from metacog_core.runs.banks.bank import Question


def with_own_ids(questions: Iterable[Question]) -> tuple[list[Question], list[str]]:
    """An ID may come again in another category or format, as the same item's other version."""
    taken: dict[tuple[str, str], set[str]] = defaultdict(set)
    times: dict[tuple[str, str, str], int] = defaultdict(int)
    result, renamed = [], []
    for question in questions:
        ids = taken[question.category, question.format]
        times[identity := (question.id, question.category, question.format)] += 1
        if question.id in ids:
            renamed.append(unused_name(f"{question.id} ({max(times[identity], 2)})", ids))
            question = replace(question, id=renamed[-1])
        ids.add(question.id)
        result.append(question)
    note = f"Numbered apart, for repeating an earlier question's ID: {listed(renamed, most=4)}."
    return result, [note] * bool(renamed)
