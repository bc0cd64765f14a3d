"""Choosing the main measure of the Metrics page, its grouping, and the measures of its tables."""

from dataclasses import replace
from typing import Any

import streamlit as st

from metacog_core.analyses.common.grouping_columns import comparable_columns
from metacog_core.analyses.common.options import MEASURE, OptionField
from metacog_core.analyses.metrics import ANALYSIS
from metacog_core.analyses.metrics.options import usual_comparison
from metacog_core.measures.catalogue import MEASURES, QUESTIONS, SYMBOLS
from metacog_core.measures.measure import Needs
from metacog_core.store.selection import Selection
from metacog_core.ui.analysis.option_controls import choose_options
from metacog_core.ui.shell import address, controls
from metacog_core.ui.shell.escaping import plain
from metacog_core.ui.shell.sidebar import View

_USUAL_MEASURE = "auroc"


def choose_measure_and_grouping(view: View, *, is_ranked: bool) -> tuple[str, dict[str, Any]]:
    """The main measure and the options.

    Agents are ranked on all their trials unless the user groups them, and always resample items.
    """
    by = ANALYSIS.options.described()["by"]
    by = replace(by, option=replace(by.option, usual=None)) if is_ranked else by
    measure = MEASURES.get(address.current().value("measure") or "", MEASURES[_USUAL_MEASURE])
    main = OptionField(
        "measure", replace(MEASURE, help=measure.description), _USUAL_MEASURE, str, ()
    )
    options = choose_options(ANALYSIS, view, main, by, without=["by", *["resample"] * is_ranked])
    return options.pop("measure"), options


def choose_comparison(selection: Selection, by: list[str]) -> str:
    usual = usual_comparison(selection, by)
    offered = list(dict.fromkeys([usual, *selection.varying(*comparable_columns(selection))]))
    return controls.one("Compare", "compare", offered, usual, width=220)


def choose_measures(selection: Selection, *, has_usual: bool = True) -> list[str]:
    """The further measures of the tables, by the question that they answer."""
    chosen: list[str] = []
    with st.popover("More measures"):
        for question, group in QUESTIONS.items():
            is_timed = group[0].needs is Needs.TIMES
            if is_timed and "response_time" not in selection.columns:
                continue
            tips = [*(f"**{plain(m.title)}**: {plain(m.description)}" for m in group), SYMBOLS]
            chosen += controls.several(
                f"{question}?",
                question.split()[-1],
                [measure.name for measure in group],
                [group[0].name] if has_usual and not is_timed else [],
                format_func=lambda name: MEASURES[name].title,
                widget=st.pills,
                selection_mode="multi",
                help="\n\n".join(tips),
                wrap=True,
            )
    return chosen
