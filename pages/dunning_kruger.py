from functools import partial

import streamlit as st

from metacog_core.analyses.dunning_kruger import DunningKruger
from metacog_core.charts.figures import chart_of
from metacog_core.ui import blocks
from metacog_core.ui.frame import analysis_page, problems_shown
from metacog_core.ui.memory import remembered
from metacog_core.ui.text import bullets

TITLES = {
    "tests": "Verdict and tests",
    "quartiles": "Quartiles",
    "units": "Each unit",
    "difficulty": "Overconfidence by difficulty",
}

with analysis_page("dunning_kruger", "Do those who know least overrate themselves most?") as view:
    result = remembered(DunningKruger, view.selection, ["agent", *view.look.columns])
    titles = {"difficulty": TITLES["difficulty"]}
    with problems_shown("units"):
        blocks.answer(result.headline)
        titles = TITLES

    def draw(table: str) -> None:
        blocks.figure(partial(chart_of, result, table), view.look, f"dunning_kruger_{table}")
        if table == "tests":
            st.markdown(bullets(result.verdict_lines))

    blocks.tables(result, "dunning_kruger", titles, draw)
    blocks.method(result)
