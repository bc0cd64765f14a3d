import streamlit as st

from metacog_core.analyses.common.slice_notes import require_trials
from metacog_core.analyses.regress import ANALYSIS
from metacog_core.ui.analysis import blocks
from metacog_core.ui.analysis.figure_block import figure_here
from metacog_core.ui.analysis.regression_model import choose_drawn, choose_model, offer_usual_models
from metacog_core.ui.analysis.result_cache import cached_result
from metacog_core.ui.shell.escaping import plain
from metacog_core.ui.shell.feedback import progress_shown
from metacog_core.ui.shell.page_frame import analysis_page
from metacog_core.ui.shell.parallel import in_parallel

with analysis_page("regress") as view:
    require_trials(view.selection)
    sentence = st.container()
    offer_usual_models(view.selection)
    options = choose_model(view.selection)
    result = cached_result(ANALYSIS, view.selection, **options)
    with sentence, progress_shown():
        blocks.headline(result)
    st.caption(plain(result.in_words))
    st.code(result.formula, language="r", wrap_lines=True)
    blocks.figure(result, view, "coefficients")
    if drawn := choose_drawn(view.selection, result.model.unit, result.model.largest_terms):
        result = cached_result(ANALYSIS, view.selection, **options, draw=drawn)
    # Its cautions already stand above the first figure.
    in_parallel(lambda: figure_here(result, view, "predictions"))

    def sentences(table: str) -> None:
        if table == "coefficients":
            blocks.copyable(result.table("apa")["sentence"].tolist())

    blocks.tables(result, below=sentences)
    blocks.method(result)
