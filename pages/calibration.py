import streamlit as st

from metacog_core.analyses.calibration import MOST_BINS, Calibration
from metacog_core.measures.calibration import ECE_BINS
from metacog_core.ui import blocks
from metacog_core.ui.choices import choose_resampling
from metacog_core.ui.frame import analysis_page
from metacog_core.ui.memory import remembered

TITLES = {"bins": "Reliability", "roc": "Type-2 ROC", "risk_coverage": "Risk against coverage"}

with analysis_page("calibration", "Is each agent right as often as it says?") as view:
    sentence = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        bins = st.number_input(
            "Bins", 1, MOST_BINS, ECE_BINS, width=150, key="calibration.bins", bind="query-params"
        )
        resampling = choose_resampling()
    result = remembered(
        Calibration, view.selection, ["agent", *view.look.columns], bins, resampling
    )
    with sentence:
        blocks.answer(result.headline)
    blocks.figures_and_tables(result, view.look, "calibration", TITLES)
    blocks.method(result)
