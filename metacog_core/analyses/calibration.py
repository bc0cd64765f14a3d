"""The reliability diagram, the type-2 ROC and risk against coverage, on each group's trials."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
import pandas as pd

from metacog_core.analyses.common.lowest_rating import open_questions
from metacog_core.analyses.common.near_copies import too_narrow_note
from metacog_core.analyses.common.notes import Detail
from metacog_core.analyses.common.options import Option, ResampledOptions
from metacog_core.analyses.common.probability_notes import (
    guess_method,
    mapped_scale_notes,
    with_doubt,
)
from metacog_core.analyses.common.record import Analysis, Table
from metacog_core.analyses.common.resampled_trials import (
    BOTH,
    MOST_TRIALS_RESAMPLED_UNASKED,
    Resampling,
)
from metacog_core.analyses.common.result import Result
from metacog_core.analyses.common.tables import MOST_LISTED, labelled_table
from metacog_core.analyses.common.verdicts import verdicts
from metacog_core.analyses.common.wording import extremes, group_names, sparse_bin_notes
from metacog_core.analyses.metrics import ANALYSIS as METRICS
from metacog_core.analyses.metrics.analysis import Metrics
from metacog_core.analyses.reliability_bins import Bins, bins_from_trials, bins_of_equal_width
from metacog_core.datasets.count_tables import count_table
from metacog_core.datasets.trial_values import NO_PROBABILITY, UNKNOWN_CHANCE, read_probabilities
from metacog_core.domain.arrays import Floats, Ints, batches, ratio, sum_by
from metacog_core.domain.errors import UnsupportedError
from metacog_core.domain.phrases import count
from metacog_core.measures.calibration import ECE_BINS, ece_of_bins, equal_bins
from metacog_core.measures.catalogue import MEASURES
from metacog_core.measures.counts import CountTable, one_outcome
from metacog_core.measures.ranking import share_accepted
from metacog_core.runtime.caching import cached_property
from metacog_core.stats.intervals import Intervals
from metacog_core.store.grouping import group_rows
from metacog_core.store.selection import Selection

_CLAIMS = ("{} {is} overconfident.", "{} {is} underconfident.", "No clear bias for {any}.")
_BINNINGS = {
    "width": "0–1 is cut into {bins}. A value on an edge belongs to the bin above, "
    "and 1 belongs to the last bin",
    "count": "each group's trials are cut into {bins} of equal count. Equal ratings stay together, "
    "in the bin of their middle rank, so there can be fewer bins",
    "isotonic": "accuracy is fitted to it by isotonic regression: the closest curve that never "
    "falls. Each of its steps is a bin",
}


@dataclass(frozen=True, eq=False)
class Curve:
    """A row for each group and threshold, the most confident first."""

    group: Ints
    threshold: Floats
    x: Floats
    y: Floats


class CalibrationOptions(ResampledOptions):
    bins: Annotated[
        int | None,
        Option(
            f"The number of bins of confidence. The default is {ECE_BINS}.",
            limits=(1, 100),
            label="Bins",
            usual=lambda selection: ECE_BINS,
            parameter="calibration.bins",
        ),
    ] = None
    binning: Annotated[
        Literal["width", "count", "isotonic"],
        Option(
            "Whether the bins have equal width, hold equal counts of trials as far as ties allow, "
            "or are the steps of the isotonic curve, which needs no number of bins.",
            label="Binning",
            words={"Equal width": "width", "Equal count": "count", "Isotonic": "isotonic"},
        ),
    ] = "width"


class Calibration(Result):
    def __init__(self, selection: Selection, options: CalibrationOptions) -> None:
        super().__init__(selection, options, options.by)
        self.bin_count = options.bins or ECE_BINS
        self.binning = options.binning
        self.resampling = Resampling(options.resample, options.seed)
        self.groups = group_rows(selection.counts(self.by).keys, self.by)

    @cached_property
    def counts(self) -> CountTable:
        return count_table(self.selection, self.selection.outcomes(self.by))

    @cached_property
    def bins(self) -> Bins:
        if not self._binned[ECE_BINS][0].any():
            raise UnsupportedError(NO_PROBABILITY)
        if self.binning == "width":
            bins = bins_of_equal_width(*self._binned[self.bin_count])
        else:
            trials = read_probabilities(self.selection, self.by, allow_unknown=True)
            bins = bins_from_trials(trials, self.bin_count if self.binning == "count" else None)
        if self.resampling.is_both and self.binning != "isotonic":
            return replace(bins, accuracy=self._resampled(bins))
        return bins

    @cached_property
    def ece(self) -> Floats:
        """Each group's pooled ECE. It has the bins of the measure, whatever the diagram's are."""
        return ece_of_bins(*self._binned[ECE_BINS])

    @property
    def pools_participants(self) -> bool:
        people = self.selection.counts([*self.by, *self.selection.participant_keys]).keys
        return len(people) > len(self.groups)

    @cached_property
    def roc(self) -> Curve:
        """Each curve starts at (0, 0), where no threshold is passed."""
        counts = self._thresholds
        rates = (share_accepted(counts, trials) for trials in (counts.incorrect, counts.correct))
        curve, starts = self._curve(*rates), counts.starts
        x, y = (np.insert(rate, starts, rate[starts] * 0) for rate in (curve.x, curve.y))
        group = np.insert(curve.group, starts, np.arange(len(starts)))
        return Curve(group, np.insert(curve.threshold, starts, np.nan), x, y)

    @cached_property
    def risk_coverage(self) -> Curve:
        counts = self._thresholds
        answered, errors = (counts.more_confident(t) + t for t in (counts.trials, counts.incorrect))
        return self._curve(answered / counts.n[counts.cell], errors / answered)

    @property
    def headline(self) -> str:
        names = group_names(self.groups.keys, short=True)
        if not (gaps := extremes(names, self.ece, ".3f")):
            return f"There is no calibration error: {UNKNOWN_CHANCE}."
        if gaps.startswith("between"):
            # Naming the lowest would crown a winner, which only the leaderboard can check.
            gaps = f"between {np.nanmin(self.ece):.3f} and {np.nanmax(self.ece):.3f}"
        sentence = f"The gap between confidence and accuracy (pooled ECE) is {gaps}."
        if (bias := self._overconfidence) is not None:
            sentence = f"{verdicts(names, self.by, bias, _CLAIMS)} {sentence}"
        return with_doubt(self.selection, sentence)

    @cached_property
    def _overconfidence(self) -> Intervals | None:
        """With the intervals of the findings. None where those give no verdict."""
        selection = self.selection
        is_slow = selection.trials > MOST_TRIALS_RESAMPLED_UNASKED and not self.resampling.is_both
        has_no_scale = any(dataset.coding.has_lost_its_scale for dataset in selection.datasets)
        if is_slow or has_no_scale or open_questions(selection):
            return None
        return self._bias.intervals(MEASURES["overconfidence"])

    @cached_property
    def _bias(self) -> Metrics:
        options = {"by": self.by, "resample": BOTH, "seed": self.resampling.seed}
        return METRICS.run(self.selection, measures=["overconfidence"], **options)

    def cautions(self, name: str) -> list[str]:
        notes = super().cautions(name)
        if self.pools_participants:
            notes.append(
                "Each group's trials are pooled, which mixes participants who use the scale "
                "differently. The metrics give a value for each participant."
            )
        if name == "roc":
            notes.append(Detail("Each curve's first point has no threshold: it accepts no answer."))
        if name != "bins":
            if (listed := len(self._thresholds.cell)) < (distinct := len(self.counts.cell)):
                notes.append(
                    Detail(
                        f"The table lists {listed:,} of the {distinct:,} thresholds, evenly spaced "
                        "by rank. Each row's rates are exact, from all trials."
                    )
                )
            return notes
        notes += mapped_scale_notes(self.selection, "the bins")
        if self.binning != "isotonic":
            independent = "Intervals treat trials as independent. Resampling items avoids that."
            if self.resampling.is_both:
                notes += self._bias.resampled_trials.notes()
            else:
                notes += too_narrow_note(self.selection) or [independent]
        drawn = len(np.unique(self.bins.group))
        if blank := len(self.groups) - drawn:
            notes.append(f"Blank for {count(blank, 'group')}: {UNKNOWN_CHANCE}.")
        possible = drawn * self.bin_count if self.binning == "width" else len(self.bins.n)
        if self.binning == "count" and len(self.bins.n) < drawn * self.bin_count:
            notes.append("Equal ratings stay together, so the bins are fewer and unequal.")
        # The figure marks the bins of few trials itself.
        return [*notes, *map(Detail, sparse_bin_notes(self.bins.n, possible, "bin"))]

    @property
    def method(self) -> list[str]:
        bins = count(self.bin_count, "equal bin" if self.binning == "width" else "bin")
        cut = _BINNINGS[self.binning].format(bins=bins)
        return [
            f"Confidence is mapped linearly to a probability, and {cut}. Each point shows a bin's "
            f"accuracy against its mean confidence. ECE always uses {ECE_BINS} bins of equal "
            "width on a group's pooled trials, as the pooled table of the metrics does.",
            "A group is called overconfident or underconfident only if the 95% interval of its "
            "bias excludes zero when participants and items are resampled, as in the findings. "
            f"Above {MOST_TRIALS_RESAMPLED_UNASKED:,} trials, that is done only on request.",
            *guess_method(self.selection),
            self.resampling.method
            if self.resampling.is_both
            else "Intervals are Wilson's 95% intervals. They treat trials as independent, and so "
            "are too narrow where participants or items repeat.",
            "The type-2 ROC accepts an answer if its confidence reaches a threshold. The hit "
            "rate is the share of correct answers accepted, and the false-alarm rate is the share "
            "of incorrect answers accepted. The area under the curve is the pooled AUROC.",
            "Coverage is the share of all answers accepted, and risk is their error rate.",
        ]

    @cached_property
    def _binned(self) -> dict[int, Floats]:
        """Sum trials, correct answers and probability by group and bin, for each bin count."""
        trials = read_probabilities(self.selection, self.by, allow_unknown=True)
        group, probability = trials.groups[0].of_row, trials.ratings[0]
        sums = {bins: np.zeros((3, len(self.groups), bins)) for bins in (self.bin_count, ECE_BINS)}
        for rows in batches(len(trials.n)):
            n, p = trials.n[rows], probability[rows]
            for bins, totals in sums.items():
                ids = group[rows] * bins + equal_bins(np.nan_to_num(p), bins)
                for total, values in zip(totals, (n, n * trials.correct[rows], n * p), strict=True):
                    total += sum_by(ids, values, total.size).reshape(total.shape)
        for totals in sums.values():
            # One unknown probability makes its group's sum NaN, and that group has no bins.
            totals[:, np.isnan(totals[2]).any(axis=1)] = 0
        return sums

    @cached_property
    def _thresholds(self) -> CountTable:
        """The count table, with neighbouring rows merged if there are too many to list."""
        counts = self.counts
        every = -(-len(counts.cell) // MOST_LISTED)
        return counts if every == 1 else counts.merged(np.arange(len(counts.cell)) // every)

    def _resampled(self, bins: Bins) -> Intervals:
        trials = self._bias.resampled_trials
        group = trials.grouped(self.by).of_row
        rows = np.flatnonzero(np.isin(np.arange(len(self.groups)), bins.group)[group])
        parts = (rows[part] for part in batches(len(rows)))
        point = np.concatenate(
            [bins.holding(group[own], trials.probability_of(own)) for own in parts]
        )
        del group
        n, right = trials.pooled(rows, point, trials.correct[rows].astype(np.float64))
        return trials.pooled_intervals(rows, point, ratio(right, n), bins.accuracy, (0, 1))

    def _curve(self, x: Floats, y: Floats) -> Curve:
        counts = self._thresholds
        order = (2 * counts.starts + counts.levels - 1)[counts.cell] - np.arange(len(x))
        return Curve(counts.cell, counts.confidence[order], x[order], y[order])

    def bins_table(self) -> pd.DataFrame:
        bins = self.bins
        values = {
            "bin": bins.bin,
            "low": bins.low,
            "high": bins.high,
            "n": bins.n.astype(np.int64),
            "confidence": bins.probability,
            "accuracy": bins.accuracy.estimate,
            **bins.accuracy.columns(),
        }
        return labelled_table(self.groups.keys.iloc[bins.group], values, bins.accuracy.blank)

    def roc_table(self) -> pd.DataFrame:
        roc = self.roc
        reasons = {why: holds[roc.group] for why, holds in one_outcome(self._thresholds).items()}
        values = {"threshold": roc.threshold, "false_alarm_rate": roc.x, "hit_rate": roc.y}
        return labelled_table(self.groups.keys.iloc[roc.group], values, reasons)

    def risk_coverage_table(self) -> pd.DataFrame:
        curve = self.risk_coverage
        values = {"threshold": curve.threshold, "coverage": curve.x, "risk": curve.y}
        return labelled_table(self.groups.keys.iloc[curve.group], values)


ANALYSIS = Analysis(
    name="calibration",
    title="Calibration",
    question="Is each agent right as often as it says?",
    options=CalibrationOptions,
    result=Calibration,
    tables=(
        Table(
            "bins",
            "Reliability",
            Calibration.bins_table,
            "by…, bin, low, high, n, confidence, accuracy, ci_low, ci_high",
            chart="reliability:reliability_chart",
            in_report="both",
        ),
        Table(
            "roc",
            "Type-2 ROC",
            Calibration.roc_table,
            "by…, threshold, false_alarm_rate, hit_rate",
            chart="calibration:roc_chart",
            in_report="figure",
            is_long=True,
        ),
        Table(
            "risk_coverage",
            "Risk against coverage",
            Calibration.risk_coverage_table,
            "by…, threshold, coverage, risk",
            chart="calibration:risk_coverage_chart",
            is_long=True,
        ),
    ),
    figure_choices=("numbers",),
    example="""
        >>> trials = pd.DataFrame({"correct": [0, 1, 1, 1], "confidence": [20, 40, 70, 90]})
        >>> mc.calibration(trials, bins=2).table("bins")[["n", "confidence", "accuracy"]]
           n  confidence  accuracy
        0  2         0.3       0.5
        1  2         0.8       1.0
    """,
)
