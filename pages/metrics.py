import streamlit as st

from metacog_core.analyses.metrics import ANALYSIS
from metacog_core.ui.analysis import blocks
from metacog_core.ui.analysis.figure_block import figure_here
from metacog_core.ui.analysis.measure_picker import (
    choose_comparison,
    choose_measure_and_grouping,
    choose_measures,
)
from metacog_core.ui.analysis.notes import figure_notes
from metacog_core.ui.analysis.result_cache import cached_result
from metacog_core.ui.analysis.table_block import table_here
from metacog_core.ui.analysis.wide_layout import choose_layout
from metacog_core.ui.shell import controls
from metacog_core.ui.shell.links import address_of, page_link
from metacog_core.ui.shell.page_frame import analysis_page
from metacog_core.ui.shell.parallel import in_parallel

TABS = ("wide", "leaderboard", "summary", "participants", "pooled", "differences")

with analysis_page("metrics") as view:
    sentence, choices = st.container(), st.container()
    table, tab = controls.tabs("metrics.table", {name: ANALYSIS.table(name).title for name in TABS})
    with choices:
        measure, options = choose_measure_and_grouping(view, is_ranked=table == "leaderboard")
    with tab:
        if table == "wide":
            is_resampled = options["resample"] == "both"
            options |= choose_layout(
                view.selection, measure, options["by"], is_resampled=is_resampled
            )
        elif table == "leaderboard":
            options["measures"] = [measure]
        else:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                if table == "differences":
                    options["compare"] = choose_comparison(view.selection, options["by"])
                chosen = choose_measures(view.selection)
            controls.show_ignored()
            options["measures"] = list(dict.fromkeys([measure, "accuracy", *chosen]))
        result = cached_result(ANALYSIS, view.selection, **options)
        plotted = [name for name in options["measures"] if name in (measure, "accuracy")]

        def draw_table() -> None:
            table_here(result, table)

        def draw_comparison() -> None:
            result.table(table)  # If this fails, the message stands in for the figure too.
            figure_notes(result, table)
            if table == "leaderboard" and (reversal := result.reversal):
                split = {"measure": [measure], "by": ["agent"], "across": [reversal.column]}
                page_link(address_of("metrics", split), "See the agents within each group", "table")
            figure_here(result, view, table, plotted)
            draw_table()

        if table == "wide":
            in_parallel(draw_table, leads=True)
        st.caption(f"**{result.measures[0].title}.** {result.measures[0].meaning}")
        if table in ("leaderboard", "differences"):
            in_parallel(draw_comparison, leads=True)
        else:
            blocks.figure(result, view, "summary", plotted)
            if table != "wide":
                in_parallel(draw_table)
    with sentence:
        in_parallel(lambda: blocks.headline(result))
    blocks.method(result)
