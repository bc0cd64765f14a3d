import streamlit as st

from metacog_core.analyses.pre_post import PrePost, Thresholds
from metacog_core.ui import blocks
from metacog_core.ui.frame import analysis_page, problems_shown

TITLES = {
    "quadrants": "High and low",
    "closeness": "Closeness",
    "pairs": "Before against after",
    "summary": "Means",
    "distribution": "Distributions",
    "category": "By category",
    "difficulty": "By difficulty",
    "grid": "Heat map",
}

with analysis_page("pre_post", "Does seeing the question change confidence?") as view:
    sentence = st.container()
    scale = view.selection.scale
    usual, span = Thresholds.on(scale), scale.high - scale.low
    labels = {"high": "High is above", "low": "Low is below", "close": "Close is at most"}
    with st.container(horizontal=True):
        high, low, close = (
            st.number_input(
                label,
                value=float(getattr(usual, name)),
                step=5.0 if span > 20 else 0.5 if span > 1 else 0.05,
                format="%.4g",
                width=170,
                # A threshold means nothing on another scale, so each scale keeps its own.
                key=f"{name}.{scale.low:g}.{scale.high:g}",
                bind="query-params",
            )
            for name, label in labels.items()
        )
    result = PrePost(view.selection, ["agent", *view.look.columns], high, low, close)
    with sentence:
        blocks.answer(result.headline)
    shown = {table: title for table, title in TITLES.items() if table in result.available}
    blocks.figures_and_tables(result, view.look, "pre_post", shown)
    with problems_shown("ratings before"):
        result.require("pairs")
    blocks.method(result)
