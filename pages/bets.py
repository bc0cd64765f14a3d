import streamlit as st

from metacog_core.analyses.bets import ANALYSIS
from metacog_core.ui.analysis import blocks
from metacog_core.ui.analysis.option_controls import choose_options
from metacog_core.ui.analysis.result_cache import cached_result
from metacog_core.ui.shell.escaping import plain
from metacog_core.ui.shell.page_frame import analysis_page

with analysis_page("bets") as view:
    sentences = st.container()
    result = cached_result(ANALYSIS, view.selection, **choose_options(ANALYSIS, view))
    lines = (
        f"- **{question}** {plain(answer)}" if question else plain(answer)
        for question, answer in result.answers.items()
    )
    sentences.markdown("\n".join(lines))
    blocks.figures_and_tables(result, view)
    blocks.method(result)
