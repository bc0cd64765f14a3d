"""The pages of the app, and their places in the menu."""

import streamlit as st

from metacog_core.analyses.catalogue import all_analyses
from metacog_core.runtime.bundled_files import APP_FOLDER

ANALYSIS_OF_PAGE = {analysis.page: analysis for analysis in all_analyses() if analysis.page}
# The pages of a section are one job. The menu has one entry for them, and they show as its tabs.
SECTIONS = {
    "Data": {
        "upload": "Upload",
        "generate": "Generate",
        "run": "Run a model",
        "runs": "Runs",
        "quizzes": "Quizzes",
        "review": "Review",
        "prepare": "Prepare",
        "datasets": "Datasets",
    },
    "Group tests": {"anova": "ANOVA", "t_test": "t tests"},
    "Relations": {
        "correlate": "Correlations",
        "regress": "Regression",
        "split_half": "Reliability",
    },
    "Share": {"pins": "Pins", "present": "Present", "report": "Report", "bundle": "Bundle"},
}
VIEWS = {page: analysis.title for page, analysis in ANALYSIS_OF_PAGE.items()}
HOME = "overview"
# These stand in the menu itself, and the other views in its list.
MAIN_VIEWS = (HOME, "metrics", "scatter", "folded_x", "calibration")
TITLES = {**SECTIONS["Data"], **VIEWS, "quiz": "Take the quiz", **SECTIONS["Share"]}
# A read-only app leaves these out of the menu. What they do is refused in `store` and `runs`.
FOR_HOSTS = ("upload", "generate", "run", "runs", "quizzes", "review", "prepare", "bundle")
WITH_SIDEBAR = (*VIEWS, "report")
# These pages name their own data, so no dataset is opened for them unasked.
WITH_OWN_DATA = ("prepare", "pins", "present", "quiz")


def page_file(name: str) -> str:
    return str(APP_FOLDER / "pages" / f"{name}.py")


def requested_page() -> tuple[str, st.Page]:
    """Tell Streamlit about all pages, and return the one that the browser asks for."""
    # The default page answers only at the root, so it is listed again under its own name.
    home = st.Page(page_file(HOME), title=TITLES[HOME], url_path="home", default=True)
    pages = [st.Page(page_file(name), title=title) for name, title in TITLES.items()]
    page = st.navigation([home, *pages], position="hidden")
    return page.url_path or HOME, page
