import streamlit as st

from metacog_core import api
from metacog_core.analyses.calibration import MOST_BINS
from metacog_core.measures.calibration import ECE_BINS
from metacog_core.ui import blocks
from metacog_core.ui.analysed import analysed
from metacog_core.ui.choices import choose_resampling
from metacog_core.ui.frame import analysis_page
from metacog_core.ui.links import bound

with analysis_page("calibration", "Is each agent right as often as it says?") as view:
    sentence = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bins = st.number_input(
            "Bins", 1, MOST_BINS, ECE_BINS, width=150, **bound("calibration.bins")
        )
        resample = choose_resampling()
    by = ["agent", *view.look.columns]
    shown = analysed(view, api.calibration, by=by, bins=bins, resample=resample)
    with sentence:
        blocks.answer(shown.result.headline)
    blocks.figures_and_tables(shown)
    blocks.method(shown)
