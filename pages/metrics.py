import streamlit as st

from metacog_core import api
from metacog_core.ui import blocks
from metacog_core.ui.analysed import analysed
from metacog_core.ui.choices import (
    MOST_TRIALS_RESAMPLED_UNASKED,
    choose_measure,
    choose_measures,
    choose_resampling,
)
from metacog_core.ui.frame import analysis_page
from metacog_core.ui.links import bound
from metacog_core.ui.text import plain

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
            **bound("by"),
        )
        is_small = view.selection.size.trials <= MOST_TRIALS_RESAMPLED_UNASKED
        resample = choose_resampling(default=is_small and view.selection.ran_once)
    st.caption(f"**{measure.title}.** {measure.meaning}", help=plain(measure.description))
    figure = st.container()
    # Colouring by agent is only the default, so it does not force a split by agent.
    by += [name for name in view.look.columns if name != "agent" or name == view.look.facet]
    plotted = list(dict.fromkeys([measure.name, "accuracy"]))
    measures = list(dict.fromkeys([*plotted, *choose_measures()]))
    shown = analysed(view, api.metrics, by=by, measures=measures, resample=resample)
    with sentence:
        blocks.answer(shown.result.headline)
    with figure:
        blocks.figure(shown, "summary", plotted)

    def draw_differences(table: str) -> None:
        if table == "differences":
            blocks.figure_here(shown, table, plotted)

    blocks.tables(shown, above=draw_differences)
    blocks.method(shown)
