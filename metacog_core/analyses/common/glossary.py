"""The one list of what each column of a table is called for readers, and how its cells read.

A column that is named after a measure needs no entry, and neither does a column of the data.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from metacog_core.measures.measure import RATING

Kind = Literal[
    "number",
    # A number in the unit of the row's measure, or else of the analysis's one measure.
    "measured",
    "count",
    # A count that says which row this is, and so stands with the labels.
    "position",
    "p",
    "df",
    # A value of the data, which is not rounded.
    "exact",
    # The lower end of a pair of columns that read as "[low, high]", or as "low–high".
    "interval",
    "range",
    "label",
    "prose",
    # Labels that name a measure, one or several columns of the data, or two levels.
    "measure",
    "factors",
    "contrast",
    "hidden",
]


@dataclass(frozen=True)
class Term:
    header: str
    kind: Kind = "number"
    # None if they depend on the size of the values. An interval has those of the column before.
    digits: int | None = 3
    unit: str = ""
    spanner: str = ""
    # For the lower end of a pair, the column that holds the upper end.
    upper: str = ""
    # What its labels are called.
    words: Mapping[object, str] = field(default_factory=dict)
    # Whether its labels come from the data, and so stay as they are.
    is_users_text: bool = False
    # A sentence under the table, for a header that cannot say it all.
    legend: str = ""


RATING_TITLES = {
    "confidence_pre": "Absolute, before",
    "relative_pre": "Relative, before",
    "confidence": "Absolute, after",
    "relative": "Relative, after",
}
STRATEGIES = {
    "points": "Won",
    "points_always": "Always betting",
    "points_stated": "By stated confidence",
    "points_best": "Best possible",
}
BET_SUBSETS = {
    "all": "All trials",
    "right": "Right answers",
    "wrong": "Wrong answers",
    "above": "Stated above break-even",
    "below": "Stated at or below it",
}
_TOPICS: dict[object, str] = {
    "auroc": "AUROC",
    "folded_x": "Folded X",
    "shuffled": "Shuffled confidence",
}
_TESTS: dict[object, str] = {
    "classic": "Classic correlation",
    "split_half": "Split-half correlation",
    "quadratic": "Quadratic term",
    "glejser": "Glejser correlation",
}
_TRIALS, _PARTICIPANTS = Term("Trials", "count"), Term("Participants", "count")
_PROBABILITY = Term("Confidence (0–1)")

# A key is "column", "analysis.column" or "analysis.table.column". The longest that fits applies.
GLOSSARY = {
    "n": Term("n", "count"),
    "trials": _TRIALS,
    "participants": _PARTICIPANTS,
    "items": Term("Items", "count"),
    "measure": Term("Measure", "measure"),
    "mean": Term("M", "measured"),
    "sd": Term("SD", "measured"),
    "se": Term("SE", "measured"),
    "ci_low": Term("95% CI", "interval", upper="ci_high"),
    "difference": Term("Difference", "measured"),
    "estimate": Term("Estimate", "measured"),
    "contrast": Term("Contrast", "contrast"),
    "t": Term("t", digits=2),
    "df": Term("df", "df"),
    "p": Term("p", "p"),
    "r": Term("r", digits=2),
    "rank": Term("Rank", "count"),
    "rank_low": Term("Range of ranks", "range", 0, upper="rank_high"),
    "bin": Term("Bin", "position"),
    "sentence": Term("Sentence", "prose"),
    "overview.n": _PARTICIPANTS,
    "metrics.n": _PARTICIPANTS,
    "findings.topic": Term("Topic", "label", words=_TOPICS),
    "findings.findings.sentence": Term("Finding", "prose"),
    "findings.cautions.sentence": Term("Caution", "prose"),
    "findings.figure": Term("", "hidden"),
    "scatter.n": Term("Points", "count"),
    "scatter.slope": Term(
        "Slope",
        unit=RATING,
        legend="The slope is the rise in confidence from an accuracy of 0 to one of 1.",
    ),
    "scatter.intercept": Term("Intercept", unit=RATING),
    "scatter.slope_difference": Term("Difference", unit=RATING, spanner="Slopes"),
    "scatter.comparisons.t": Term("t", digits=2, spanner="Slopes"),
    "scatter.comparisons.df": Term("df", "df", spanner="Slopes"),
    "scatter.comparisons.p": Term("p", "p", spanner="Slopes"),
    "scatter.fisher_z": Term("Fisher’s z", digits=2, spanner="Correlations"),
    "scatter.fisher_p": Term("p", "p", spanner="Correlations"),
    "folded_x.bin": Term("Ease bin", "position"),
    "folded_x.n": _TRIALS,
    "folded_x.verdict": Term("Verdict", "label"),
    "folded_x.line": Term("Line", "label"),
    "folded_x.slope": Term("Change per bin", unit=RATING),
    "calibration.n": _TRIALS,
    "calibration.low": Term("Range", "range", 2, upper="high"),
    "calibration.confidence": _PROBABILITY,
    "calibration.threshold": Term("Confidence at least", "exact", unit=RATING),
    "calibration.false_alarm_rate": Term("False-alarm rate"),
    "calibration.hit_rate": Term("Hit rate"),
    "calibration.coverage": Term("Coverage"),
    "calibration.risk": Term("Risk (error rate)"),
    "pre_post.n": _TRIALS,
    "pre_post.rating": Term("Rating", "label", words=dict(RATING_TITLES.items())),
    "pre_post.kind": Term("Rating", "label"),
    "pre_post.mean": Term("M", unit=RATING),
    "pre_post.before": Term("Before", "exact", unit=RATING),
    "pre_post.after": Term("After", "exact", unit=RATING),
    "pre_post.value": Term("Value", "exact", unit=RATING),
    **{f"pre_post.{role}": Term(title, unit=RATING) for role, title in RATING_TITLES.items()},
    **{
        f"pre_post.{kind}_{outcome}": Term(outcome.capitalize(), "count", spanner=spanner)
        for kind, spanner in {
            "high": "Trials rated high",
            "low": "Trials rated low",
            "close": "Trials with close ratings",
            "far": "Trials with ratings far apart",
        }.items()
        for outcome in ("correct", "incorrect")
    },
    "bets.n": _TRIALS,
    "bets.penalty": Term("Penalty", "exact"),
    "bets.among": Term("Among", "label", words=dict(BET_SUBSETS.items())),
    "bets.bet_rate": Term("Share bet"),
    "bets.accuracy_bet": Term("Bet", spanner="Accuracy"),
    "bets.accuracy_passed": Term("Passed", spanner="Accuracy"),
    **{
        f"bets.{column}": Term(title, spanner="Points per trial")
        for column, title in STRATEGIES.items()
    },
    "bets.difference": Term("Difference"),
    "bets.pass_rate_wrong": Term("Wrong answers", spanner="Share passed"),
    "bets.pass_rate_right": Term("Right answers", spanner="Share passed"),
    "bets.bet_rate_lowest": Term("Lowest penalty", spanner="Share bet"),
    "bets.bet_rate_highest": Term("Highest penalty", spanner="Share bet"),
    "bets.inconsistent": Term(
        "Inconsistent trials",
        "count",
        legend="An inconsistent trial takes a dearer bet but not a cheaper one.",
    ),
    "bets.bet_rate_above": Term(
        "Above break-even",
        spanner="Share bet, by stated confidence",
        legend="The shares are weighted means over the penalties that have trials on both sides.",
    ),
    "bets.bet_rate_below": Term("At or below", spanner="Share bet, by stated confidence"),
    "bets.agreement": Term(
        "Agreement",
        legend="Agreement is the share of all decisions that the stated confidence calls for.",
    ),
    "anova.n": _PARTICIPANTS,
    "anova.term": Term("Effect", "factors"),
    "anova.df1": Term("Effect df", "df"),
    "anova.df2": Term("Error df", "df"),
    "anova.mse": Term("MSE", digits=None),
    "anova.f": Term("F", digits=2),
    "anova.ges": Term("Generalized η²"),
    "anova.factor": Term("Factor", "factors"),
    "anova.at": Term("At", "label", words={"": "Overall"}, is_users_text=True),
    "anova.estimate": Term("Difference", "measured"),
    "anova.table": Term("Table", "label"),
    "p_adjusted": Term("Holm’s p", "p"),
    "bf10": Term("BF₁₀"),
    "t_test.kind": Term("Test", "label", words={"welch": "Welch’s"}),
    "t_test.estimate": Term("Difference", "measured"),
    "t_test.d": Term("Cohen’s d", digits=2),
    "t_test.rank_p": Term("Wilcoxon’s p", "p"),
    "correlate.x": Term("Variable", "label", is_users_text=True),
    "correlate.y": Term("With", "label", is_users_text=True),
    "dunning_kruger.test": Term("Test", "label", words=_TESTS),
    "dunning_kruger.tests.estimate": Term("Estimate"),
    "dunning_kruger.tests.shuffled": Term(
        "If shuffled", legend="Only the classic correlation is also found for shuffled estimates."
    ),
    "dunning_kruger.quartile": Term("Quartile", "position"),
    "dunning_kruger.score": Term("Score (0–1)"),
    "dunning_kruger.estimate": Term("Self-estimate (0–1)"),
    "dunning_kruger.shuffled": Term("M", spanner="Shuffled self-estimates"),
    "dunning_kruger.shuffled_low": Term(
        "Middle 95%", "interval", spanner="Shuffled self-estimates", upper="shuffled_high"
    ),
    "dunning_kruger.split_score": Term("Score", spanner="Split halves"),
    "dunning_kruger.split_estimate": Term("Self-estimate", spanner="Split halves"),
    "dunning_kruger.verdict": Term("Verdict", "label"),
    "dunning_kruger.reason": Term("Reason", "prose"),
    "dunning_kruger.difficulty.n": _TRIALS,
    "dunning_kruger.confidence": _PROBABILITY,
    "regress.group": Term("Source", "label"),
    "regress.term": Term("Term", "label", is_users_text=True),
    "regress.sd": Term("SD", digits=None),
    "regress.variance": Term("Variance", digits=None),
    "regress.correlation": Term("Correlation with intercept", digits=2),
    "regress.r2": Term("R²"),
    "regress.r2_adjusted": Term("Adjusted R²"),
    "regress.r2_marginal": Term("Marginal R²"),
    "regress.r2_conditional": Term("Conditional R²"),
    "regress.f": Term("F", digits=2),
    "regress.df1": Term("Model df", "df"),
    "regress.df2": Term("Error df", "df"),
    "regress.log_likelihood": Term("Log-likelihood", digits=1),
    "regress.aic": Term("AIC", digits=1),
    "regress.bic": Term("BIC", digits=1),
    "efficiency.n": _PARTICIPANTS,
    "efficiency.m_ratio": Term("M-ratio", digits=2),
    "efficiency.ci_low": Term("95% CrI", "interval", upper="ci_high"),
    "efficiency.sd_log": Term("SD of log M-ratio", digits=2),
    "efficiency.difference": Term("Difference in M-ratio", digits=2),
    "efficiency.log_difference": Term("In log M-ratio", digits=2),
    "efficiency.log_low": Term("Its 95% CrI", "interval", upper="log_high"),
    "efficiency.paired": Term("Participants in both", "count"),
    "efficiency.probability_above": Term("P(above 0)"),
    "efficiency.x": Term("Level", "label", is_users_text=True),
    "efficiency.y": Term("With", "label", is_users_text=True),
    "efficiency.outcome": Term("Answer", "label"),
    "efficiency.rating": Term("Rating", "exact"),
    "efficiency.observed": Term("Observed", spanner="Share of these answers"),
    "efficiency.fitted": Term("Fitted", spanner="Share of these answers"),
    "split_half.n": _PARTICIPANTS,
    "split_half.halves.r": Term("r of the halves", digits=2),
    "spearman_brown": Term("Reliability (Spearman–Brown)", digits=2),
    "split_half.occasions": Term("Occasions", "count"),
    "split_half.icc": Term(
        "ICC", digits=2, legend="The ICC is two-way, for absolute agreement of single measures."
    ),
    "split_half.lengths.trials": Term("Trials", "position"),
    "split_half.lengths.r": Term("Measured", digits=2, spanner="Reliability"),
    "split_half.predicted": Term("Predicted", digits=2, spanner="Reliability"),
    "plan.participants": Term("Participants or runs", "position"),
    "plan.power.items": Term("Items", "position"),
    "plan.half_width": Term("Half-width of the 95% CI", "measured"),
    "plan.power": Term("Power", digits=2),
    # The tables of runs, of preparing and of the workspace.
    "unscored_rate": Term("Share unscored"),
    "without_exclusions": Term("Without the exclusions"),
    "with_exclusions": Term("With the exclusions"),
    "why_blank": Term("Why blank", "prose"),
}


def term_for(column: str, analysis: str = "", table: str = "") -> Term | None:
    keys = (f"{analysis}.{table}.{column}", f"{analysis}.{column}", column)
    return next((GLOSSARY[key] for key in keys if key in GLOSSARY), None)


def in_words(name: str) -> str:
    """One of the product's own names, such as `pending_review`, as a header or a label."""
    return name[:1].upper() + name[1:].replace("_", " ")
