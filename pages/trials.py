import streamlit as st

from metacog_core import api
from metacog_core.analyses.slicing import scale_notes
from metacog_core.ui.analysed import analysed
from metacog_core.ui.frame import analysis_page
from metacog_core.ui.links import bound
from metacog_core.ui.share_bar import share_bar
from metacog_core.ui.text import bullets
from metacog_core.ui.trial_pages import trial_pages

ONLY = {"All": None, "Scored": "scored", "Unscored": "unscored"}

with analysis_page("trials", "Which trials are in this slice?") as view:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        search = st.text_input(
            "Search", placeholder="Text in any column, or a number", **bound("search")
        )
        show = st.radio(
            "Show",
            list(ONLY),
            horizontal=True,
            help="An unscored trial lacks a correctness or a confidence, and is in no measure.",
            **bound("show"),
        )
    shown = analysed(view, api.trial_list, search=search.strip(), only=ONLY[show])
    trial_pages(shown.result, height=440)
    if shown.result.total:
        share_bar(shown.result, shown.recipe.of("trials"), view)
    if notes := scale_notes(view.selection):
        st.caption(bullets(notes))
