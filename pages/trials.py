import streamlit as st

from metacog_core.analyses.slicing import scale_notes
from metacog_core.ui.frame import analysis_page
from metacog_core.ui.text import bullets
from metacog_core.ui.trial_list import trial_list

SCORED = {"All": None, "Scored": True, "Unscored": False}

with analysis_page("trials", "Which trials are in this slice?") as view:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        search = st.text_input(
            "Search",
            placeholder="Text in any column, or a number",
            key="search",
            bind="query-params",
        )
        show = st.radio(
            "Show",
            list(SCORED),
            horizontal=True,
            help="An unscored trial lacks a correctness or a confidence, and is in no measure.",
            key="show",
            bind="query-params",
        )
    trial_list(view.selection, scored=SCORED[show], search=search.strip(), height=480)
    if notes := scale_notes(view.selection):
        st.caption(bullets(notes))
