"""The findings of a slice, with the cautions below them."""

import streamlit as st

from metacog_core.analyses.common.probability_notes import DOUBT
from metacog_core.analyses.findings.analysis import ANALYSIS, Findings
from metacog_core.analyses.findings.finding import Finding
from metacog_core.sharing import finding_cards
from metacog_core.sharing.recipe import Recipe
from metacog_core.ui.analysis.lowest_rating import ask_about_lowest_rating
from metacog_core.ui.analysis.notes import show_notes
from metacog_core.ui.analysis.result_cache import cached_result
from metacog_core.ui.sharing.share_bar import share_bar
from metacog_core.ui.shell import controls
from metacog_core.ui.shell.links import address_of, page_link
from metacog_core.ui.shell.pages import TITLES
from metacog_core.ui.shell.parallel import in_parallel
from metacog_core.ui.shell.sidebar import View

# The findings of more trials than this would take the app past 2 GB.
_MOST_TRIALS_UNASKED = 3_000_000


def show_findings(view: View) -> Findings | None:
    ask_about_lowest_rating(view.selection)
    if view.selection.trials > _MOST_TRIALS_UNASKED and not controls.switch(
        "Compute findings and cautions. On this many trials, that takes a while.", "findings"
    ):
        return None
    result = cached_result(ANALYSIS, view.selection)
    st.html(f"<style>{finding_cards.STYLE}</style>")
    in_parallel(lambda: _draw(result))
    return result


def _draw(result: Findings) -> None:
    findings = result.findings
    st.subheader("Findings", anchor=False)
    for pair in (findings[:2], findings[2:]):
        for column, finding in zip(st.columns(2, border=True), pair, strict=True):
            with column:
                st.html(finding_cards.finding_html(finding))
                _links(finding)
    st.caption(finding_cards.LEGEND)
    # A question about the lowest rating stands above, beside its buttons.
    said = {caution for finding in findings for caution in finding.cautions}
    notes = result.cautions("findings")
    show_notes([note for note in notes if note not in said and not note.endswith(DOUBT)])
    share_bar(result, Recipe.of(result, "findings"))
    st.subheader("Cautions", anchor=False)
    st.html(finding_cards.cautions_html(result.weak_points))
    if result.weak_points:
        share_bar(result, Recipe.of(result, "cautions"))


def _links(finding: Finding) -> None:
    settings = {name: [value] for name, value in finding.options.items()}
    with st.container(horizontal=True):
        label = f"See it in {TITLES[finding.page]}"
        page_link(address_of(finding.page, settings), label, "arrow_forward")
        if "measure" in settings and finding.estimates and len(finding.estimates.names) > 1:
            ranked = {**settings, "metrics.table": ["leaderboard"]}
            page_link(address_of("metrics", ranked), "Leaderboard", "leaderboard")
