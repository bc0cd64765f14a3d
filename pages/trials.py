import streamlit as st

from metacog_core.analyses.common.slice_notes import leaving_out_notes, scale_notes
from metacog_core.analyses.trial_list import ANALYSIS
from metacog_core.sharing.recipe import Recipe
from metacog_core.ui.analysis.option_controls import choose_options
from metacog_core.ui.analysis.result_cache import cached_result
from metacog_core.ui.analysis.trial_pages import trial_pages
from metacog_core.ui.sharing.share_bar import share_bar
from metacog_core.ui.shell.escaping import bullets
from metacog_core.ui.shell.page_frame import analysis_page

with analysis_page("trials") as view:
    result = cached_result(ANALYSIS, view.selection, **choose_options(ANALYSIS, view))
    st.space("small")  # The table's toolbar appears above it, and must not cover a control.
    trial_pages(result)
    if result.total:
        share_bar(result, Recipe.of(result, "trials"))
    if notes := [*scale_notes(view.selection), *leaving_out_notes(view.selection)]:
        st.caption(bullets(notes))
