from functools import partial

import streamlit as st

from metacog_core.analyses.metrics import Metrics
from metacog_core.charts.differences import differences_chart
from metacog_core.charts.distribution import distribution_chart
from metacog_core.ui import blocks
from metacog_core.ui.choices import (
    MOST_TRIALS_RESAMPLED_UNASKED,
    choose_measure,
    choose_measures,
    choose_resampling,
)
from metacog_core.ui.frame import analysis_page
from metacog_core.ui.memory import remembered
from metacog_core.ui.text import plain

TITLES = {
    "summary": "Summary",
    "participants": "Per participant",
    "pooled": "Pooled",
    "differences": "Differences between agents",
}

with analysis_page("metrics", "How well does each agent know when it is right?") as view:
    sentence = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        measure = choose_measure("Measure to plot", "auroc")
        usual = [name for name in ("agent", "condition") if name in view.factors]
        by = st.multiselect(
            "Group by",
            view.factors,
            usual,
            placeholder="All trials together",
            key="by",
            bind="query-params",
        )
        is_small = view.selection.size.trials <= MOST_TRIALS_RESAMPLED_UNASKED
        resampling = choose_resampling(default=is_small and view.selection.ran_once)
    st.caption(f"**{measure.title}.** {measure.meaning}", help=plain(measure.description))
    figure = st.container()
    # Colouring by agent is only the default, so it does not force a split by agent.
    by += [name for name in view.look.columns if name != "agent" or name == view.look.facet]
    shown = list(dict.fromkeys([measure.name, "accuracy"]))
    result = remembered(Metrics, view.selection, by, [*shown, *choose_measures()], resampling)
    plotted = result.measures[: len(shown)]
    with sentence:
        blocks.answer(result.headline)
    with figure:
        blocks.figure(
            partial(distribution_chart, result, measures=plotted), view.look, measure.name
        )

    def draw_differences(table: str) -> None:
        if table == "differences":
            blocks.figure(partial(differences_chart, result, measures=plotted), view.look, table)

    blocks.tables(result, "metrics", TITLES, draw_differences)
    blocks.method(result)
