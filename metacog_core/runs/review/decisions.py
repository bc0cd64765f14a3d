"""Grades given in review. They belong to the workspace, so every run of a question shares them."""

import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from metacog_core.domain.trials import BY_MODEL, BY_USER, GRADE_COLUMN, Trials
from metacog_core.replies.matching import canonical
from metacog_core.runs.banks.bank import Question
from metacog_core.store.journal import Record, journal_at
from metacog_core.store.manifest import REVIEWS
from metacog_core.store.workspace import Workspace

# A question's fingerprint, and an answer to it.
ReviewKey = tuple[str, str]


@dataclass(frozen=True)
class Decision:
    correct: bool
    # The model that judged. It is empty if the user did.
    judge: str = ""


def review_key(fingerprint: str, answer: str, *, is_open: bool) -> ReviewKey:
    """Options go by their exact text, since two of them may differ only in case or punctuation."""
    return fingerprint, f"open:{canonical(answer)}" if is_open else f"option:{answer}"


class Decisions:
    def __init__(self, workspace: Workspace) -> None:
        self.journal = journal_at(workspace.home / REVIEWS)

    def record(
        self, question: Question, answer: str, decision: Decision | None, *, is_open: bool
    ) -> None:
        """Store a decision, or take it back if it is None.

        The answer is stored as it was given, so the record outlives any change in normalising.
        """
        self.journal.append(
            {
                "time": time.time(),
                "question": question.fingerprint,
                "answer": answer,
                "is_open": is_open,
                "correct": decision and decision.correct,
                "judge": decision.judge if decision else "",
            }
        )

    def current(self) -> dict[ReviewKey, Decision]:
        return _decided(self.journal.read())

    def records_on(self, keys: Collection[ReviewKey]) -> list[Record]:
        return [record for record in self.journal.read() if _key_of(record) in keys]

    def merge(self, records: list[Record]) -> tuple[int, int]:
        """Add someone else's decisions on answers that have none here.

        Returns how many were added, and how many were passed over because they differ from ours.
        """
        ours, theirs = self.current(), _decided(records)
        new = theirs.keys() - ours.keys()
        for record in records:
            if _key_of(record) in new:
                self.journal.append(record)
        return len(new), sum(ours[k].correct != theirs[k].correct for k in theirs.keys() - new)


def uses_reviews(trials: Trials) -> bool:
    frame = trials.frame
    return GRADE_COLUMN in frame and bool(frame[GRADE_COLUMN].isin([BY_USER, BY_MODEL]).any())


def _key_of(record: Record) -> ReviewKey | None:
    """A damaged record has no key, and counts as never written."""
    match record:
        case {
            "question": str(question),
            "answer": str(answer),
            "is_open": bool(is_open),
            "correct": bool() | None,
            "judge": str(),
        }:
            return review_key(question, answer, is_open=is_open)
    return None


def _decided(records: Iterable[Record]) -> dict[ReviewKey, Decision]:
    """The latest decision on each answer, except that a model never overrules the user."""
    decisions: dict[ReviewKey, Decision] = {}
    for record in records:
        if (key := _key_of(record)) is None:
            continue
        if record["correct"] is None:
            decisions.pop(key, None)
        elif not record["judge"] or key not in decisions or decisions[key].judge:
            decisions[key] = Decision(record["correct"], record["judge"])
    return decisions
