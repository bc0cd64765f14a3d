"""The menu of pages."""

import streamlit as st

from metacog_core.resources import APP_FOLDER

_PAGES = {
    "": {"overview": "Overview", "metrics": "Metrics"},
    "Curves": {
        "scatter": "Confidence and accuracy",
        "folded_x": "Folded X",
        "calibration": "Calibration",
        "pre_post": "Before and after",
    },
    "Tests": {"anova": "Group tests", "dunning_kruger": "Dunning–Kruger"},
    "Data": {
        "trials": "Trials",
        "upload": "Upload",
        "generate": "Generate",
        "datasets": "Datasets",
    },
    "Models": {"run": "Run a model", "runs": "Runs", "review": "Review"},
}


def page_file(name: str) -> str:
    return str(APP_FOLDER / "pages" / f"{name}.py")


def page_title(name: str) -> str:
    return next(titles[name] for titles in _PAGES.values() if name in titles)


def draw_menu() -> st.Page:
    sections = {
        section: [st.Page(page_file(name), title=title) for name, title in titles.items()]
        for section, titles in _PAGES.items()
    }
    # The default page answers only at the root, so a hidden twin keeps /overview working.
    overview = page_file("overview")
    sections[""][0] = st.Page(overview, title=page_title("overview"), url_path="home", default=True)
    sections[""].append(st.Page(overview, visibility="hidden"))
    return st.navigation(sections, position="top")
