"""The findings of a slice, with the cautions beside them."""

import streamlit as st

from metacog_core import api
from metacog_core.analyses.findings import Findings
from metacog_core.ui import blocks, links
from metacog_core.ui.analysed import Analysed, analysed
from metacog_core.ui.choices import MOST_TRIALS_RESAMPLED_UNASKED
from metacog_core.ui.navigation import page_file, page_title
from metacog_core.ui.share_bar import share_bar
from metacog_core.ui.sidebar import View
from metacog_core.ui.text import bullets, plain


def show_findings(view: View) -> Analysed[Findings] | None:
    if view.selection.size.trials > MOST_TRIALS_RESAMPLED_UNASKED and not st.toggle(
        "Compute findings and cautions. Resampling this many trials takes a while.",
        **links.bound("findings"),
    ):
        return None
    shown = analysed(view, api.findings)
    blocks.aside(lambda: _draw(shown), "findings")
    return shown


def _draw(shown: Analysed[Findings]) -> None:
    result = shown.result
    findings, weak_points = result.findings, result.weak_points
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Findings", anchor=False)
        for finding in findings:
            with st.container(gap=None):
                blocks.answer(finding.sentence)
                st.page_link(
                    page_file(finding.page),
                    label=f"See it in {page_title(finding.page)}",
                    icon=":material/arrow_forward:",
                    query_params=finding.options,
                )
        st.caption(bullets(result.cautions("findings")))
        share_bar(result, shown.recipe.of("findings"), shown.view)
    with right:
        st.subheader("Cautions", anchor=False)
        none = "None applies: trials and errors are plenty, and no ceiling is in the way."
        st.markdown(bullets(list(weak_points.values())) or plain(none))
        if weak_points:
            share_bar(result, shown.recipe.of("cautions"), shown.view)
