"""Ratings before and after the question, against correctness (Singh et al. 2024)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from metacog_core.analyses.result import (
    WHY_BLANK,
    Result,
    confidence_format,
    explain,
    extremes,
    group_names,
    interleaved,
    tidy,
)
from metacog_core.arrays import Bools, Floats, Ints, ratio, sum_by
from metacog_core.errors import MetacogError, UnsupportedError, check_range
from metacog_core.labels import MISSING
from metacog_core.phrases import count
from metacog_core.stats.intervals import Means, means_of_parts
from metacog_core.store.grouping import Groups, group_rows
from metacog_core.store.selection import Selection
from metacog_core.trials import Scale

KINDS = {"absolute": ("confidence_pre", "confidence"), "relative": ("relative_pre", "relative")}
RATING_TITLES = {
    "confidence_pre": "Absolute, before",
    "relative_pre": "Relative, before",
    "confidence": "Absolute, after",
    "relative": "Relative, after",
}
PROFILES = {
    "category": ("category",),
    "difficulty": ("difficulty",),
    "grid": ("category", "difficulty"),
}
_Profile = tuple[Groups, Floats, Floats, dict[str, Floats]]
_DIGITS = 9  # So that 0.8 − 0.7 is as close as 8 − 7.


@dataclass(frozen=True)
class Thresholds:
    """High is above `high`, low is below `low`, and close is at most `close` apart."""

    high: float
    low: float
    close: float

    @classmethod
    def on(
        cls,
        scale: Scale,
        high: float | None = None,
        low: float | None = None,
        close: float | None = None,
    ) -> Self:
        """By default 7, 5 and 1 on 1–10, and the same relative positions on another scale."""
        # Tables of that design hold zeros, which make their scale look like 0–10.
        start, span = (1, 9) if scale == Scale(0, 10) else (scale.low, scale.high - scale.low)
        usual = (start + 6 * span / 9, start + 4 * span / 9, span / 9)
        high, low, close = (
            round(default, _DIGITS) if given is None else given
            for given, default in zip((high, low, close), usual, strict=True)
        )
        check_range("The threshold for high", high, scale.low, scale.high)
        check_range("The threshold for low", low, scale.low, scale.high)
        check_range("The threshold for close", close, 0, scale.high - scale.low)
        if low > high:
            raise MetacogError(
                f"Low (below {low:g}) overlaps high (above {high:g}). Set both thresholds, the "
                "one for low no higher than the other."
            )
        return cls(high, low, close)


@dataclass(frozen=True, eq=False)
class Tallied:
    """Trials at each distinct value of one rating or two (the columns of `values`)."""

    group: Ints
    values: Floats
    correct: Floats
    incorrect: Floats

    @property
    def n(self) -> Floats:
        return self.correct + self.incorrect


class PrePost(Result):
    tables = ("quadrants", "closeness", "summary", "pairs", "distribution", *PROFILES)

    def __init__(
        self,
        selection: Selection,
        by: Sequence[str],
        high: float | None = None,
        low: float | None = None,
        close: float | None = None,
    ) -> None:
        super().__init__(selection, by)
        self.thresholds = Thresholds.on(selection.scale, high, low, close)
        self._profiles: dict[str, _Profile] = {}
        self.groups = group_rows(selection.counts(self.by).keys, self.by)
        found = {r: self._tally(self.by, [r])[1] for r in RATING_TITLES if r in selection.columns}
        self.ratings = {role: rated for role, rated in found.items() if len(rated.group)}

    @cached_property
    def pairs(self) -> dict[str, Tallied]:
        """Before and after, for each kind that has both."""
        pairs = {
            kind: self._tally(self.by, roles)[1]
            for kind, roles in KINDS.items()
            if set(roles) <= set(self.ratings)
        }
        return {kind: rated for kind, rated in pairs.items() if len(rated.group)}

    @cached_property
    def means(self) -> dict[str, Means]:
        return {role: _means(rated, len(self.groups)) for role, rated in self.ratings.items()}

    def classes(self, table: str) -> dict[str, tuple[Tallied, Bools, Bools]]:
        """For `quadrants`, each rating's high and low rows; else each pair's close and far ones."""
        self.require(table)
        if table == "quadrants":
            return {
                role: (rated, self._is_high(rated), self._is_low(rated))
                for role, rated in self.ratings.items()
            }
        apart = {
            kind: np.round(np.abs(np.diff(rated.values)[:, 0]), _DIGITS) > self.thresholds.close
            for kind, rated in self.pairs.items()
        }
        return {kind: (self.pairs[kind], ~is_far, is_far) for kind, is_far in apart.items()}

    @property
    def available(self) -> list[str]:
        """The tables that this slice has the columns for."""
        lacking = [name for name in PROFILES if not self.profile_columns(name)]
        lacking += [] if self.pairs else ["closeness", "pairs"]
        return [name for name in self.tables if name not in lacking]

    def profile_columns(self, name: str) -> list[str]:
        return [column for column in PROFILES[name] if column in self.selection.columns]

    def require(self, table: str) -> None:
        if table not in self.available:
            need = (
                f"a {' or a '.join(PROFILES[table])} column"
                if table in PROFILES
                else "a rating before the question (confidence_pre, or relative_pre and relative)"
            )
            what = "This table" if table in PROFILES else "Comparing before with after"
            raise UnsupportedError(f"{what} needs {need}, which this slice lacks.")

    def profile(self, name: str) -> _Profile:
        """By category, difficulty or both: the groups, their trials, accuracy and mean ratings."""
        if name not in self._profiles:
            self.require(name)
            keys = [*self.by, *self.profile_columns(name)]
            groups, scored = self._tally(keys, [])
            means = {r: _means(self._tally(keys, [r])[1], len(groups)).mean for r in self.ratings}
            n, right = (sum_by(scored.group, t, len(groups)) for t in (scored.n, scored.correct))
            self._profiles[name] = groups, n, right / n, means
        return self._profiles[name]

    @property
    def headline(self) -> str:
        names, groups = group_names(self.groups.keys), len(self.groups)
        after = self.ratings["confidence"]
        sure, errors = (
            sum_by(after.group, after.incorrect * holds, groups)
            for holds in (self._is_high(after), 1)
        )
        shares = extremes(names, ratio(sure, errors), ".0%")
        sentence = (
            f"The share of wrong answers given with high confidence is {shares}."
            if shares
            else "No answer in this slice is wrong."
        )
        if (both := self.pairs.get("absolute")) is None:
            return sentence
        change = sum_by(both.group, both.n * np.diff(both.values)[:, 0], groups)
        mean = ratio(change, sum_by(both.group, both.n, groups))
        moved = extremes(names, mean, "+" + confidence_format(self.selection.scale))
        return f"From before to after, the mean change in confidence is {moved}. {sentence}"

    def cautions(self, name: str) -> list[str]:
        notes, limits, trials = super().cautions(name), self.thresholds, self.selection.size.trials
        if name == "quadrants":
            between = [
                f"{role} {rated.n[~self._is_high(rated) & ~self._is_low(rated)].sum():,.0f}"
                for role, rated in self.ratings.items()
            ]
            notes.append(
                f"High is above {limits.high:.4g} and low below {limits.low:.4g}. Trials in "
                f"between count as neither: {', '.join(between)}."
            )
        if name == "closeness":
            notes.append(f"Close is before and after at most {limits.close:.4g} apart.")
        parts = self.pairs if name in ("closeness", "pairs") else self.ratings
        notes += [
            f"Left out of {part}: {count(absent, 'trial')} without that rating."
            for part, rated in parts.items()
            if (absent := trials - int(rated.n.sum()))
        ]
        if name in PROFILES and (self.profile(name)[0].keys == MISSING).any(axis=None):
            notes.append(f"Trials without a label are grouped as {MISSING}.")
        return notes + self._off_scale_notes()

    @property
    def method(self) -> list[str]:
        return [
            "The design of Singh et al. (2024) has four ratings: absolute confidence and "
            "confidence relative to other models, each before the question is shown and after "
            "answering. In that paper they are A1, R1, A2 and R2.",
            "On 1–10, high is above 7 and low below 5, both strictly, and before and after are "
            "close if at most 1 apart. On another scale those defaults keep their relative "
            "positions.",
            "Counts, means and SDs (n − 1) are over all of a group's scored trials that have the "
            "rating.",
        ]

    def _is_high(self, rated: Tallied) -> Bools:
        return np.round(rated.values[:, 0], _DIGITS) > self.thresholds.high

    def _is_low(self, rated: Tallied) -> Bools:
        return np.round(rated.values[:, 0], _DIGITS) < self.thresholds.low

    def _off_scale_notes(self) -> list[str]:
        scale, notes = self.selection.scale, []
        for role, rated in self.ratings.items():
            low, high = rated.values.min(), rated.values.max()
            if high > scale.high or low < (0 if scale.low == 1 else scale.low):
                notes.append(
                    f"{role} runs from {low:g} to {high:g}, beyond the scale {scale}, so the "
                    "thresholds may not suit it. Import the table with a scale that holds it."
                )
        return notes

    def _tally(self, keys: Sequence[str], roles: Sequence[str]) -> tuple[Groups, Tallied]:
        """All groups, and the trials that have these ratings, sorted by group and value."""
        tally = self.selection.tally(keys, roles)
        groups = group_rows(tally.keys, keys)
        summed = tally.values.assign(group=groups.of_row).groupby(["group", *roles]).sum()
        frame = summed.reset_index()
        columns = (frame[names].to_numpy() for names in ("correct", "incorrect"))
        return groups, Tallied(frame["group"].to_numpy(), frame[list(roles)].to_numpy(), *columns)

    def _stacked(self, column: str, parts: Mapping[str, Mapping[str, object]]) -> pd.DataFrame:
        """A row for each group and part, group by group."""
        frames = (
            tidy(self.groups.keys, {column: [name] * len(self.groups), **values})
            for name, values in parts.items()
        )
        return interleaved(frames)

    def _by_outcome(self, rated: Tallied, **classes: Bools) -> dict[str, object]:
        """A group without the rating is blank, since 0 would say that none was high."""
        groups = len(self.groups)
        is_absent = sum_by(rated.group, rated.n, groups) == 0
        counts: dict[str, object] = {
            f"{name}_{outcome}": pd.arrays.IntegerArray(
                sum_by(rated.group, trials * holds, groups).astype(np.int64), is_absent
            )
            for name, holds in classes.items()
            for outcome, trials in (("correct", rated.correct), ("incorrect", rated.incorrect))
        }
        return counts | {WHY_BLANK: explain(groups, {"no trial has that rating": is_absent})}

    def _listed(self, column: str, parts: Mapping[str, Tallied], *names: str) -> pd.DataFrame:
        """A row for each group, part, value and outcome that has trials."""
        frames = []
        for part, rated in parts.items():
            trials = np.c_[rated.incorrect, rated.correct]
            row, outcome = np.nonzero(trials)
            values = dict(zip(names, rated.values[row].T, strict=True))
            counts = {"correct": outcome, "n": trials[row, outcome].astype(np.int64)}
            group = rated.group[row]
            frame = tidy(self.groups.keys.iloc[group], {column: part, **values, **counts})
            frames.append(frame.set_axis(group))
        return interleaved(frames)

    def _build_quadrants(self) -> pd.DataFrame:
        parts = {
            role: self._by_outcome(rated, high=high, low=low)
            for role, (rated, high, low) in self.classes("quadrants").items()
        }
        return self._stacked("rating", parts)

    def _build_closeness(self) -> pd.DataFrame:
        parts = {
            kind: self._by_outcome(rated, close=close, far=far)
            for kind, (rated, close, far) in self.classes("closeness").items()
        }
        return self._stacked("kind", parts)

    def _build_summary(self) -> pd.DataFrame:
        parts: dict[str, Mapping[str, object]] = {}
        for role, means in self.means.items():
            reasons = {
                "no trial has that rating": means.n == 0,
                "one trial has no SD": means.n == 1,
            }
            values = {"n": means.n.astype(np.int64), "mean": means.mean, "sd": means.sd}
            parts[role] = {**values, WHY_BLANK: explain(len(self.groups), reasons)}
        return self._stacked("rating", parts)

    def _build_pairs(self) -> pd.DataFrame:
        self.require("pairs")
        return self._listed("kind", self.pairs, "before", "after")

    def _build_distribution(self) -> pd.DataFrame:
        return self._listed("rating", self.ratings, "value")

    def _profile_table(self, name: str) -> pd.DataFrame:
        groups, n, accuracy, means = self.profile(name)
        reasons = {f"no trial has {role}": np.isnan(mean) for role, mean in means.items()}
        values = {"n": n.astype(np.int64), "accuracy": accuracy, **means}
        return tidy(groups.keys, {**values, WHY_BLANK: explain(len(groups), reasons)})

    def _build_category(self) -> pd.DataFrame:
        return self._profile_table("category")

    def _build_difficulty(self) -> pd.DataFrame:
        return self._profile_table("difficulty")

    def _build_grid(self) -> pd.DataFrame:
        return self._profile_table("grid")


def _means(rated: Tallied, groups: int) -> Means:
    return means_of_parts(rated.group, rated.n, rated.values[:, 0], np.zeros(len(rated.n)), groups)
