from functools import partial

import streamlit as st

from metacog_core.analyses.metrics import Metrics
from metacog_core.charts.distribution import distribution_chart
from metacog_core.measures.catalogue import MEASURES
from metacog_core.ui import blocks
from metacog_core.ui.frame import analysis_page

with analysis_page("metrics", "How well does each agent know when it is right?") as view:
    sentence = st.container()
    with st.container(horizontal=True):
        plotted = st.selectbox(
            "Measure to plot",
            list(MEASURES),
            index=list(MEASURES).index("auroc"),
            width=250,
            key="measure",
            bind="query-params",
        )
        usual = [name for name in ("agent", "condition") if name in view.factors]
        by = st.multiselect(
            "Group by",
            view.factors,
            usual,
            placeholder="All trials together",
            key="by",
            bind="query-params",
        )
    measure = MEASURES[plotted]
    # Colouring by agent is only the default, so it does not force a split by agent.
    by += [name for name in view.look.columns if name != "agent" or name == view.look.facet]
    shown = list(dict.fromkeys([plotted, "accuracy"]))
    result = Metrics(view.selection, by, [*shown, *MEASURES])
    with sentence:
        blocks.answer(result.headline)
    st.caption(f"**{measure.title}.** {measure.definition}")
    draw = partial(distribution_chart, result, measures=result.measures[: len(shown)])
    blocks.figure(draw, view.look, plotted)
    titles = {"summary": "Summary", "participants": "Per participant", "pooled": "Pooled"}
    blocks.tables(result, "metrics", titles)
    blocks.method(result)
