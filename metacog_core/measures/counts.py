"""The sparse count table that every measure is computed from."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from metacog_core.arrays import Bools, Floats, Ints, sum_by


@dataclass(frozen=True, eq=False)
class CountTable:
    """A row for each cell and distinct confidence, sorted by both. Cells are numbered from 0."""

    cell: Ints
    confidence: Floats
    correct: Floats
    incorrect: Floats
    low: float
    high: float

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
        order = np.lexsort((confidence, cell))
        cell, confidence = cell[order], confidence[order]
        first = np.flatnonzero(np.r_[True, (np.diff(cell) != 0) | (np.diff(confidence) != 0)])
        right, wrong = (np.add.reduceat(counts[order], first) for counts in (correct, incorrect))
        return cls(cell[first], confidence[first], right, wrong, low, high)

    @cached_property
    def starts(self) -> Ints:
        """Each cell's first row."""
        return np.flatnonzero(np.r_[True, np.diff(self.cell) != 0])

    @cached_property
    def trials(self) -> Floats:
        return self.correct + self.incorrect

    @cached_property
    def probability(self) -> Floats:
        return np.clip((self.confidence - self.low) / (self.high - self.low), 0, 1)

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
        return sum_by(self.cell, values, len(self.starts))

    def running_total(self, counts: Floats) -> Floats:
        """For each row, the sum over its cell's rows up to and including it."""
        running = np.cumsum(counts)
        return running - (running - counts)[self.starts][self.cell]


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
