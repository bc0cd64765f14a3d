"""Ratings before and after the question, against correctness (Singh et al. 2024)."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any

import numpy as np
import pandas as pd

from metacog_core.analyses.common.glossary import RATING_TITLES
from metacog_core.analyses.common.notes import Detail
from metacog_core.analyses.common.options import GroupedOptions, Option
from metacog_core.analyses.common.record import Analysis, Table
from metacog_core.analyses.common.result import Result
from metacog_core.analyses.common.tables import MOST_LISTED, interleaved, labelled_table
from metacog_core.analyses.common.verdicts import verdicts, with_intervals
from metacog_core.analyses.common.wording import confidence_format, extremes, group_names
from metacog_core.analyses.pre_post.rating_summaries import (
    FIRST,
    LAST,
    NEITHER,
    RatingSummary,
    Steps,
    ValueCounts,
    mean_of,
    totals_of,
)
from metacog_core.analyses.pre_post.thresholds import Thresholds
from metacog_core.domain.arrays import Floats, Ints, ratio, sum_by
from metacog_core.domain.errors import UnsupportedError
from metacog_core.domain.labels import MISSING
from metacog_core.domain.phrases import count
from metacog_core.runtime.caching import cached_property, compute_once
from metacog_core.runtime.progress import advance
from metacog_core.stats.clustered_means import clustered_intervals
from metacog_core.stats.intervals import Intervals
from metacog_core.store.grouping import group_rows
from metacog_core.store.selection import Selection

KINDS = {"absolute": ("confidence_pre", "confidence"), "relative": ("relative_pre", "relative")}
PROFILES = {
    "category": ("category",),
    "difficulty": ("difficulty",),
    "grid": ("category", "difficulty"),
}
_Profile = tuple[pd.DataFrame, Floats, Floats, dict[str, Floats]]
_LISTED_STEPS = 100
_OF_PAIRS = ("closeness", "pairs", "change")
_CLAIMS = (
    "Confidence rises after the question for {}.",
    "Confidence falls after the question for {}.",
    "Confidence does not clearly change for {any}.",
)


def _threshold(name: str, label: str, help_text: str) -> Option:
    return Option(
        help_text,
        label=label,
        usual=lambda selection: getattr(Thresholds.on(selection.scale), name),
        # A threshold means nothing on another scale, so each scale has its own parameter.
        parameter=name + ".{scale}",
    )


_HIGH = _threshold("high", "High is above", "A high rating is above this: by default 7 on 1–10.")
_LOW = _threshold("low", "Low is below", "A low rating is below this: by default 5 on 1–10.")
_CLOSE = _threshold(
    "close", "Close is at most", "Close ratings are at most this far apart: by default 1 on 1–10."
)


class PrePostOptions(GroupedOptions):
    high: Annotated[float | None, _HIGH] = None
    low: Annotated[float | None, _LOW] = None
    close: Annotated[float | None, _CLOSE] = None


class PrePost(Result):
    def __init__(self, selection: Selection, options: PrePostOptions) -> None:
        super().__init__(selection, options, options.by)
        self.thresholds = Thresholds.on(selection.scale, options.high, options.low, options.close)
        self._found: dict[str, Any] = {}
        self.groups = group_rows(selection.counts(self.by).keys, self.by)

    @cached_property
    def ratings(self) -> dict[str, RatingSummary]:
        """Each rating that some trial has, counted as high, neither or low."""
        present = {role: [role] for role in RATING_TITLES if role in self.selection.columns}
        return self._summarise(present, self.thresholds.high_or_low)

    @cached_property
    def pairs(self) -> dict[str, RatingSummary]:
        """The change from before to after, for each kind of rating, counted as close or far."""
        present = {kind: roles for kind, roles in KINDS.items() if set(roles) <= set(self.ratings)}
        return self._summarise(present, self.thresholds.close_or_far)

    @property
    def ends(self) -> tuple[float, float]:
        """The ends of the scale, widened to any rating beyond them."""
        scale = self.selection.scale
        values = np.concatenate([rated.values for rated in self.ratings.values()])
        return min(scale.low, float(values.min())), max(scale.high, float(values.max()))

    def summaries_for(self, table: str) -> dict[str, RatingSummary]:
        """The pairs or the ratings, whichever a table is about."""
        if table in _OF_PAIRS:
            self.require(table)
            return self.pairs
        return self.ratings

    def change(self, kind: str) -> Intervals:
        """The mean change in one kind of rating, with an interval over participants and items."""

        def compute() -> Intervals:
            selection, pair, ways = self.selection, self.pairs[kind], []
            for unit in filter(None, (selection.participant_keys, selection.item_keys)):
                trials = selection.outcomes([*self.by, *unit], ratings=pair.roles)
                group = group_rows(trials.groups[0].keys, self.by).of_row
                ways.append((group, *totals_of(trials)))
            return clustered_intervals(pair.means, ways)

        return compute_once(self._found, f"change in {kind}", compute)

    def value_counts(self, summary: RatingSummary, steps: Steps | None = None) -> ValueCounts:
        """Count the trials at each value of a rating, or at each pair of values."""
        return ValueCounts.of(self.selection.outcomes(self.by, ratings=summary.roles), steps)

    @property
    def available(self) -> list[str]:
        """The tables that this slice has the columns for."""
        lacking = [name for name in PROFILES if not self.profile_columns(name)]
        lacking += [] if self._must_have_pairs or self.pairs else _OF_PAIRS
        return [name for name in self.tables if name not in lacking]

    @property
    def _must_have_pairs(self) -> bool:
        """Two ratings share a trial if together they outnumber the trials. This reads no more."""
        rated = {role: summary.counts.sum() for role, summary in self.ratings.items()}
        together = (sum(rated.get(role, 0) for role in roles) for roles in KINDS.values())
        return bool(max(together) > self.selection.trials)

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
        """Return the labels, trials, accuracy and mean ratings by category, difficulty or both."""

        def compute() -> _Profile:
            self.require(name)
            keys = [*self.by, *self.profile_columns(name)]
            scored = self.selection.outcomes(keys, ratings=())
            (groups,), weights = scored.groups, (scored.n, scored.n * scored.correct)
            n, right = (sum_by(groups.of_row, trials, len(groups)) for trials in weights)
            means = {
                role: mean_of(self.selection.outcomes(keys, ratings=[role]))
                for role in self.ratings
            }
            return groups.keys, n, right / n, means

        return compute_once(self._found, name, compute)

    @property
    def headline(self) -> str:
        names = group_names(self.groups.keys, short=True)
        if "absolute" in self.pairs:
            change, spec = self.change("absolute"), "+" + confidence_format(self.selection.scale)
            numbers = f"The mean change is {with_intervals(names, change, spec)}."
            return f"{verdicts(names, self.by, change, _CLAIMS)} {numbers}"
        errors = self.ratings["confidence"].counts[:, 0]
        if shares := extremes(names, ratio(errors[FIRST], errors.sum(axis=0)), ".0%"):
            return f"The share of wrong answers given with high confidence is {shares}."
        return "No answer in this slice is wrong."

    def cautions(self, name: str) -> list[str]:
        notes, limits, trials = super().cautions(name), self.thresholds, self.selection.trials
        if name == "quadrants":
            between = [
                f"{summary.counts[NEITHER].sum():,.0f} ({RATING_TITLES[role].lower()})"
                for role, summary in self.ratings.items()
            ]
            notes.append(
                Detail(
                    f"High is above {limits.high:.4g} and low below {limits.low:.4g}. Trials in "
                    f"between count as neither: {', '.join(between)}."
                )
            )
        if name == "closeness":
            notes.append(Detail(f"Two ratings are close if at most {limits.close:.4g} apart."))
        if name in ("pairs", "distribution") and (steps := self._listed(name)[1]):
            notes.append(
                f"There are too many distinct ratings to list, so this table rounds them to steps "
                f"of {steps.size:.3g}. The other tables use them as they are."
            )
        notes += [
            f"Left out of {rating}: {count(absent, 'trial')} without that rating."
            for rating, summary in self.summaries_for(name).items()
            if (absent := trials - int(summary.counts.sum()))
        ]
        if name in PROFILES and (self.profile(name)[0] == MISSING).any(axis=None):
            notes.append(Detail(f"Trials without a label are grouped as {MISSING}."))
        return notes + self._off_scale_notes()

    @property
    def method(self) -> list[str]:
        return [
            "The design of Singh et al. (2024) has four ratings: absolute confidence and "
            "confidence relative to other models, each before the question is shown and after "
            "answering. In that paper they are A1, R1, A2 and R2.",
            "On a scale of 1–10, a rating is high if it is above 7 and low if it is below 5. The "
            "ratings before and after are close if they are at most 1 apart. On another scale, "
            "these defaults keep their relative positions.",
            "Counts, means and SDs (n − 1) are over all of a group's scored trials that have the "
            "rating.",
            "The 95% interval of the mean change allows for trials that share a participant or an "
            "item. Its variance is V(participants) + V(items) − V(trials), kept above each of "
            "these, with a t quantile for the smaller number of participants or items.",
        ]

    def _off_scale_notes(self) -> list[str]:
        scale, notes = self.selection.scale, []
        for role, summary in self.ratings.items():
            low, high = summary.values.min(), summary.values.max()
            if high > scale.high or low < (0 if scale.low == 1 else scale.low):
                notes.append(
                    f"{role} runs from {low:g} to {high:g}, beyond the scale {scale}, so the "
                    "thresholds may not suit it. Import the table with a scale that holds it."
                )
        return notes

    def _summarise(
        self, roles_by_name: Mapping[str, Sequence[str]], classify: Callable[[Floats], Ints]
    ) -> dict[str, RatingSummary]:
        found: dict[str, RatingSummary] = {}
        for name, roles in roles_by_name.items():
            advance(len(found) / len(roles_by_name), "Counting ratings")
            trials = self.selection.outcomes(self.by, ratings=roles)
            found[name] = RatingSummary.of(roles, trials, classify)
        return {name: summary for name, summary in found.items() if summary.counts.any()}

    def _class_table(self, table: str, column: str, first: str, last: str) -> pd.DataFrame:
        """Count correct and incorrect answers in the first class and in the last."""
        frames = []
        for name, summary in self.summaries_for(table).items():
            # A group without the rating is blank, since 0 would say that none was high.
            is_absent = summary.means.n == 0
            counts = {
                f"{label}_{outcome}": pd.arrays.IntegerArray(
                    summary.counts[kind, correct].astype(np.int64), is_absent
                )
                for label, kind in ((first, FIRST), (last, LAST))
                for outcome, correct in (("correct", 1), ("incorrect", 0))
            }
            blank = {"no trial has that rating": is_absent}
            frames.append(labelled_table(self.groups.keys, {column: name, **counts}, blank))
        return interleaved(frames)

    def _listed(self, table: str) -> tuple[dict[str, ValueCounts], Steps | None]:
        """Count the trials at each value. If values had to be rounded, also return the steps."""

        def compute() -> tuple[dict[str, ValueCounts], Steps | None]:
            summaries, scale, found = self.summaries_for(table), self.selection.scale, {}
            for name, summary in summaries.items():
                if not (counts := self._counts_if_few(summary, MOST_LISTED // len(summaries))):
                    break
                found[name] = counts
            else:
                return found, None
            steps = Steps(scale.low, (scale.high - scale.low) / _LISTED_STEPS)
            return {name: self.value_counts(each, steps) for name, each in summaries.items()}, steps

        return compute_once(self._found, table, compute)

    def _counts_if_few(self, summary: RatingSummary, most: int) -> ValueCounts | None:
        trials = self.selection.outcomes(self.by, ratings=summary.roles)
        # Checking the first rows avoids sorting millions of continuous ratings for nothing.
        if np.isfinite(np.unique(trials.ratings[0][: 2 * most])).sum() > most:
            return None
        counts = ValueCounts.of(trials)
        return counts if len(counts.group) <= most else None

    def _listing(self, table: str, column: str, *headers: str) -> pd.DataFrame:
        """A row for each group, rating, value and outcome that has trials."""
        frames = []
        for name, summary in self._listed(table)[0].items():
            trials = np.c_[summary.incorrect, summary.correct]
            row, outcome = np.nonzero(trials)
            values = dict(zip(headers, summary.values[row].T, strict=True))
            counts = {"correct": outcome, "n": trials[row, outcome].astype(np.int64)}
            group = summary.group[row]
            frame = labelled_table(self.groups.keys.iloc[group], {column: name, **values, **counts})
            frames.append(frame.set_axis(group))
        return interleaved(frames)

    def quadrants_table(self) -> pd.DataFrame:
        return self._class_table("quadrants", "rating", "high", "low")

    def closeness_table(self) -> pd.DataFrame:
        return self._class_table("closeness", "kind", "close", "far")

    def summary_table(self) -> pd.DataFrame:
        frames = []
        for role, summary in self.ratings.items():
            n, mean, sd = summary.means.n, summary.means.mean, summary.means.sd
            values = {"rating": role, "n": n.astype(np.int64), "mean": mean, "sd": sd}
            blank = {"no trial has that rating": n == 0, "one trial has no SD": n == 1}
            frames.append(labelled_table(self.groups.keys, values, blank))
        return interleaved(frames)

    def change_table(self) -> pd.DataFrame:
        frames = []
        for kind, pair in self.summaries_for("change").items():
            change, n = self.change(kind), pair.means.n.astype(np.int64)
            values = {"kind": kind, "n": n, "mean": change.estimate, **change.columns()}
            frames.append(labelled_table(self.groups.keys, values, change.blank))
        return interleaved(frames)

    def pairs_table(self) -> pd.DataFrame:
        return self._listing("pairs", "kind", "before", "after")

    def distribution_table(self) -> pd.DataFrame:
        return self._listing("distribution", "rating", "value")

    def profile_table(self, name: str) -> pd.DataFrame:
        keys, n, accuracy, means = self.profile(name)
        reasons = {f"no trial has {role}": np.isnan(mean) for role, mean in means.items()}
        values = {"n": n.astype(np.int64), "accuracy": accuracy, **means}
        return labelled_table(keys, values, reasons)


def _profile(name: str, title: str, chart: str) -> Table:
    columns = f"by…, {', '.join(PROFILES[name])}, n, accuracy, the ratings"
    return Table(name, title, lambda result: result.profile_table(name), columns, chart)


ANALYSIS = Analysis(
    name="pre_post",
    title="Before and after",
    question="Does seeing the question change confidence?",
    options=PrePostOptions,
    result=PrePost,
    tables=(
        Table(
            "quadrants",
            "High and low",
            PrePost.quadrants_table,
            "by…, rating, high_correct, high_incorrect, low_correct, low_incorrect",
            chart="pre_post:quadrants_chart",
            in_report="both",
        ),
        Table(
            "closeness",
            "Closeness",
            PrePost.closeness_table,
            "by…, kind, close_correct, close_incorrect, far_correct, far_incorrect",
            chart="pre_post:closeness_chart",
            in_report="table",
        ),
        Table(
            "summary",
            "Means",
            PrePost.summary_table,
            "by…, rating, n, mean, sd",
            chart="pre_post:means_chart",
        ),
        Table(
            "change",
            "Change",
            PrePost.change_table,
            "by…, kind, n, mean, ci_low, ci_high",
            chart="pre_post:change_chart",
        ),
        Table(
            "pairs",
            "Before against after",
            PrePost.pairs_table,
            "by…, kind, before, after, correct, n",
            chart="rating_counts:before_against_after",
            in_report="figure",
        ),
        Table(
            "distribution",
            "Distributions",
            PrePost.distribution_table,
            "by…, rating, value, correct, n",
            chart="rating_counts:histograms",
        ),
        _profile("category", "By category", "pre_post:category_chart"),
        _profile("difficulty", "By difficulty", "pre_post:difficulty_chart"),
        _profile("grid", "Heat map", "heat_map:heat_map"),
    ),
    figure_choices=("marks", "join", "upright", "outcomes", "density", "rating"),
    example="""
        >>> trials = pd.DataFrame({"confidence_pre": [5, 7], "confidence": [8, 10], "correct": 1})
        >>> mc.pre_post(trials).table("summary")[["rating", "n", "mean"]]
                   rating  n  mean
        0  confidence_pre  2   6.0
        1      confidence  2   9.0
    """,
)
