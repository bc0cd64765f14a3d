from functools import partial

import streamlit as st

from metacog_core.analyses import ease
from metacog_core.analyses.folded_x import MOST_BINS, FoldedX
from metacog_core.charts.folded_x import folded_x_chart
from metacog_core.ui import blocks
from metacog_core.ui.choices import choose_resampling
from metacog_core.ui.frame import analysis_page
from metacog_core.ui.memory import remembered

with analysis_page("folded_x", "Do right and wrong answers part as items get easier?") as view:
    sentence = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        source = st.selectbox(
            "Ease from",
            ease.sources(view.selection),
            index=None,
            placeholder="Automatic",
            help="own: each agent's accuracy on the item. pooled: all agents' accuracy. "
            "difficulty: the declared level. agent: that one agent's accuracy.",
            width=300,
            key="ease",
            bind="query-params",
        )
        bins = st.number_input(
            "Bins",
            2,
            MOST_BINS,
            None,
            placeholder="Automatic",
            width=180,
            key="bins",
            bind="query-params",
        )
        resampling = choose_resampling()
    by = ["agent", *view.look.columns]
    result = remembered(FoldedX, view.selection, by, source, bins, resampling)
    with sentence:
        blocks.answer(result.headline)
    blocks.figure(partial(folded_x_chart, result), view.look, "folded_x")
    blocks.tables(result, "folded_x", {"intervals": "Curves"})
    blocks.method(result)
