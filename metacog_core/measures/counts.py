"""The sparse count table that every measure is computed from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeVar, cast

import numpy as np

from metacog_core.arrays import Bools, Floats, Ints, run_starts, sum_by

_Value = TypeVar("_Value")


@dataclass(frozen=True, eq=False)
class Task:
    """What the measures of two-choice tasks need to know beyond correctness and confidence."""

    # For each cell.
    is_two_choice: Bools
    # Rows × stimulus (first, second) × outcome (incorrect, correct); 0 without two stimuli.
    by_stimulus: Floats
    # The distinct ratings in the data, used by a cell or not. None where they are too many.
    levels: Floats | None


@dataclass(frozen=True, eq=False)
class CountTable:
    """A row for each cell and distinct confidence, sorted by both. Cells are numbered from 0."""

    cell: Ints
    confidence: Floats
    correct: Floats
    incorrect: Floats
    low: float
    high: float
    task: Task | None = None
    _shared: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def collect(
        cls,
        cell: Ints,
        confidence: Floats,
        correct: Floats,
        incorrect: Floats,
        *,
        low: float,
        high: float,
    ) -> Self:
        """Sort the rows, and add up those with the same cell and confidence."""
        first, row = number_rows(cell, confidence)
        right, wrong = (sum_by(row, counts, len(first)) for counts in (correct, incorrect))
        return cls(cell[first], confidence[first], right, wrong, low, high)

    @cached_property
    def starts(self) -> Ints:
        """Each cell's first row."""
        return run_starts(self.cell)

    @cached_property
    def levels(self) -> Ints:
        """The number of each cell's distinct ratings."""
        return np.diff(self.starts, append=len(self.cell))

    @cached_property
    def trials(self) -> Floats:
        return self.correct + self.incorrect

    @cached_property
    def probability(self) -> Floats:
        return as_probability(self.confidence, self.low, self.high)

    @cached_property
    def n(self) -> Floats:
        return self.total(self.trials)

    @cached_property
    def n_correct(self) -> Floats:
        return self.total(self.correct)

    @cached_property
    def n_incorrect(self) -> Floats:
        return self.total(self.incorrect)

    def total(self, values: Floats) -> Floats:
        """The sum of a value over each cell's rows."""
        return np.add.reduceat(values, self.starts)

    def running_total(self, counts: Floats) -> Floats:
        """For each row, the sum over its cell's rows up to and including it."""
        running = np.cumsum(counts)
        return running - (running - counts)[self.starts][self.cell]

    def more_confident(self, counts: Floats) -> Floats:
        """For each row, the sum over its cell's rows after it."""
        return self.total(counts)[self.cell] - self.running_total(counts)

    def quantile_bins(self, bins: int) -> Ints:
        """Each row's bin within its cell, by the middle of its ranks, so ties stay together."""
        twice_rank = 2 * self.running_total(self.trials) - self.trials
        return (bins * twice_rank // (2 * self.n[self.cell])).astype(np.int64)

    def merged(self, label: Floats | Ints) -> Self:
        """Join neighbouring rows of a cell with the same label, under the lowest confidence."""
        first = np.flatnonzero(np.r_[True, (np.diff(self.cell) != 0) | (np.diff(label) != 0)])
        return replace(
            self,
            cell=self.cell[first],
            confidence=self.confidence[first],
            correct=np.add.reduceat(self.correct, first),
            incorrect=np.add.reduceat(self.incorrect, first),
            task=None,
        )

    def once(self, compute: Callable[[Self], _Value]) -> _Value:
        """A costly step that several measures share."""
        if compute not in self._shared:
            self._shared[compute] = compute(self)
        return cast(_Value, self._shared[compute])


def as_probability(confidence: Floats, low: float, high: float) -> Floats:
    return np.clip((confidence - low) / (high - low), 0, 1)


def number_rows(cell: Ints, confidence: Floats) -> tuple[Ints, Ints]:
    """The first input row of each row of a count table, and each input row's row in that table."""
    order = np.lexsort((confidence, cell))
    is_new = np.r_[True, (np.diff(cell[order]) != 0) | (np.diff(confidence[order]) != 0)]
    row = np.empty(len(order), dtype=np.int64)
    row[order] = np.cumsum(is_new) - 1
    return order[is_new], row


@dataclass(frozen=True, eq=False)
class Estimate:
    """A value for each cell, and for each reason the cells that it leaves blank (NaN)."""

    values: Floats
    blank: dict[str, Bools] = field(default_factory=dict)

    @classmethod
    def unless(cls, values: Floats, blank: dict[str, Bools]) -> Self:
        """Blank the cells that a reason holds for. Each is given only its first reason."""
        blanked, first = np.zeros(len(values), dtype=bool), {}
        for reason, holds in blank.items():
            first[reason] = holds & ~blanked
            blanked |= holds
        return cls(np.where(blanked, np.nan, values), first)


def no_correct(counts: CountTable) -> dict[str, Bools]:
    return {"no correct answers": counts.n_correct == 0}


def no_incorrect(counts: CountTable) -> dict[str, Bools]:
    return {"no incorrect answers": counts.n_incorrect == 0}


def one_outcome(counts: CountTable) -> dict[str, Bools]:
    return no_correct(counts) | no_incorrect(counts)


def nothing_to_rank(counts: CountTable) -> dict[str, Bools]:
    return one_outcome(counts) | {"confidence never varies": counts.levels == 1}
