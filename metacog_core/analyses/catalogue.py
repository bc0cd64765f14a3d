"""The one list of analyses.

An analysis is imported only when it is used, so that `metacog --help` starts quickly.
"""

import importlib
from typing import TYPE_CHECKING

from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import quoted

if TYPE_CHECKING:
    from metacog_core.analyses.common.record import Analysis
    from metacog_core.analyses.common.result import Result

# Each analysis, in the order of the menu, with the line that sums it up in the help. Its record
# is `ANALYSIS` in the module or folder of that name.
SUMMARIES = {
    "overview": "The design, and accuracy and confidence for each agent and condition.",
    "findings": "What the data shows about each agent, and the cautions that apply.",
    "metrics": "Measures for each participant, summarised by group.",
    "scatter": "Confidence against accuracy, with a line for each group.",
    "folded_x": "Confidence in right and wrong answers, by the ease of the item.",
    "calibration": "The reliability diagram, the type-2 ROC and risk against coverage.",
    "pre_post": "Ratings before and after the question, against correctness.",
    "bets": "The betting game: points won, and whether the bets show what is known.",
    "anova": "Group tests on one measure, with up to three factors.",
    "t_test": "t tests on one measure: against a number, paired, or Welch's.",
    "correlate": "Correlations of measures and numeric columns, also across tasks or agents.",
    "regress": "An outcome on several predictors, by least squares or as a mixed model.",
    "split_half": "The reliability of measures: split-half, retest, and by the number of trials.",
    "efficiency": "The hierarchical M-ratio of groups, its differences and its correlations.",
    "dunning_kruger": "Whether low scorers overestimate themselves beyond chance.",
    "plan": "How many participants and items a study needs, judged from a pilot.",
    "trial_list": "All trials, unscored too, with roles as column names.",
}


def analysis_named(name: str) -> "Analysis[Result]":
    if name not in SUMMARIES:
        raise MetacogError(f"There is no analysis {quoted(name)}. Upgrade Metacog Explorer.")
    analysis: Analysis[Result] = importlib.import_module(f"{__package__}.{name}").ANALYSIS
    return analysis


def all_analyses() -> list["Analysis[Result]"]:
    return [analysis_named(name) for name in SUMMARIES]


def command_name(name: str) -> str:
    """The list of trials can be too long to print as a table, so `export` streams it."""
    return "export" if name == "trial_list" else name.replace("_", "-")
