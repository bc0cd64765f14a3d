import streamlit as st

from metacog_core.analyses.plan import ANALYSIS
from metacog_core.ui.analysis import blocks
from metacog_core.ui.analysis.plan_controls import choose_plan
from metacog_core.ui.analysis.result_cache import cached_result
from metacog_core.ui.shell.page_frame import analysis_page

with analysis_page("plan") as view:
    sentence = st.container()
    result = cached_result(ANALYSIS, view.selection, **choose_plan(view))
    with sentence:
        blocks.headline(result)
    blocks.figures_and_tables(result, view)
    if sentences := result.sentences():
        st.subheader("For a preregistration", anchor=False)
        blocks.copyable(sentences)
    blocks.method(result)
