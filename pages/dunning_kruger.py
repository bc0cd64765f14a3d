import streamlit as st

from metacog_core import api
from metacog_core.ui import blocks
from metacog_core.ui.analysed import analysed
from metacog_core.ui.frame import analysis_page, problems_shown
from metacog_core.ui.text import bullets

with analysis_page("dunning_kruger", "Do those who know least overrate themselves most?") as view:
    shown = analysed(view, api.dunning_kruger, by=["agent", *view.look.columns])
    tables: list[str] | None = ["difficulty"]
    with problems_shown("units"):
        blocks.answer(shown.result.headline)
        tables = None

    def draw(table: str) -> None:
        blocks.figure_here(shown, table)
        if table == "tests":
            st.markdown(bullets(shown.result.verdict_lines))

    blocks.tables(shown, tables, draw)
    blocks.method(shown)
