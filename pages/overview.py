from functools import partial

import streamlit as st

from metacog_core.analyses.overview import Overview
from metacog_core.charts.distribution import distribution_chart
from metacog_core.ui import blocks
from metacog_core.ui.findings import show_findings
from metacog_core.ui.frame import analysis_page

with analysis_page("overview", "How accurate is each agent, and how confident?") as view:
    result = Overview(view.selection, view.look.columns)
    blocks.answer(result.headline)
    blocks.figure(partial(distribution_chart, result), view.look, "overview")
    # Filled last, so that the tables do not wait for the resampling.
    place = st.container()
    blocks.tables(result, "overview", {"design": "Design", "summary": "Accuracy and confidence"})
    with place:
        findings = show_findings(view.selection)
    blocks.method(result, findings)
