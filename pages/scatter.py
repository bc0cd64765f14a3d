from functools import partial

import streamlit as st

from metacog_core.analyses.scatter import UNITS, Scatter
from metacog_core.charts.scatter import scatter_chart, selected_points
from metacog_core.phrases import count
from metacog_core.ui import blocks
from metacog_core.ui.frame import analysis_page
from metacog_core.ui.trial_list import trial_list

with analysis_page("scatter", "Does confidence rise with accuracy?") as view:
    sentence = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("A point is one", width="content")
        unit = st.radio(
            "A point is one",
            UNITS if view.selection.size.items else ["participant"],
            horizontal=True,
            label_visibility="collapsed",
            key="unit",
            bind="query-params",
        )
        st.caption(
            "Click a point, or drag over several, to list their trials.", text_alignment="right"
        )
    result = Scatter(view.selection, view.look.columns, unit)
    with sentence:
        blocks.answer(result.headline)
    selection = blocks.figure(partial(scatter_chart, result), view.look, "scatter", selectable=True)
    if len(points := selected_points(result, selection)):
        st.subheader(f"The trials behind {count(len(points), 'selected point')}", anchor=False)
        trial_list(view.selection, scored=True, among=points)
    titles = {"fits": "Fitted lines", "comparisons": "Comparisons", "points": "Points"}
    blocks.tables(result, "scatter", titles)
    blocks.method(result)
