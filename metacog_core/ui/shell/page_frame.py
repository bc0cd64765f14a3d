"""What every page starts with: its address, the menu, the sidebar and a title."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from metacog_core.analyses.common.slice_notes import model_warnings, provenance
from metacog_core.domain.errors import MetacogError
from metacog_core.runtime.access import is_read_only, open_quiz, require_writable
from metacog_core.ui.shell import address, controls, style, visit
from metacog_core.ui.shell.admission import admit
from metacog_core.ui.shell.escaping import plain
from metacog_core.ui.shell.feedback import problems_shown, progress_shown
from metacog_core.ui.shell.links import address_of, page_link
from metacog_core.ui.shell.menu import draw_menu, draw_section_tabs
from metacog_core.ui.shell.pages import (
    ANALYSIS_OF_PAGE,
    FOR_HOSTS,
    HOME,
    TITLES,
    WITH_OWN_DATA,
    WITH_SIDEBAR,
    requested_page,
)
from metacog_core.ui.shell.parallel import head_start
from metacog_core.ui.shell.sidebar import View, draw_sidebar, with_a_dataset
from metacog_core.ui.shell.submitting import finish_submission
from metacog_core.ui.shell.ways_in import draw_ways_in, simulated_banner

_VIEW, _KNOWS_PAGES = "view of this run", "Streamlit knows the pages"


def run_current_page() -> None:
    """The menu and the sidebar are drawn outside the page, so they stay when the page changes."""
    name, page = requested_page()
    st.session_state[_KNOWS_PAGES] = True
    with head_start():
        st.session_state[_VIEW] = _draw_surroundings(name)
        page.run()


@contextmanager
def data_page(name: str, title: str | None) -> Iterator[None]:
    """The frame of a page that works without any dataset open."""
    _begin(name, title)
    with problems_shown():
        if name in FOR_HOSTS and is_read_only():
            with problems_shown():
                require_writable()
            st.stop()
        yield


@contextmanager
def analysis_page(name: str, title: str = "") -> Iterator[View]:
    """The frame of a page about the slice. By default its title is its analysis's question."""
    view = _begin(name, title or ANALYSIS_OF_PAGE[name].question)
    if isinstance(view, MetacogError):
        st.warning(plain(str(view)))
        st.stop()
    datasets = view.selection.datasets
    if any(dataset.origin.kind == "simulated" for dataset in datasets):
        simulated_banner()
    if notes := model_warnings(view.selection):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":orange[{plain(' '.join(notes))}]", width="content")
            if not is_read_only() and any(dataset.warnings for dataset in datasets):
                page_link("datasets", "Put it right on Datasets", "database")
            elif not is_read_only():
                page_link(address_of("review", {}), icon="rule")
    with problems_shown(), progress_shown():
        yield view
    for line in provenance(view.selection):
        st.caption(plain(line))


def _draw_surroundings(name: str) -> View | MetacogError:
    # The icon is inline, because Streamlit fetches emoji and Material icons from other hosts.
    st.set_page_config(f"{TITLES[name]} · Metacog Explorer", style.ICON, layout="wide")
    admit()
    address.begin_run(name, (lambda here: here) if name in WITH_OWN_DATA else with_a_dataset)
    controls.begin_run()
    visit.begin_run(name)
    st.html(style.WITH_SIDEBAR if name in WITH_SIDEBAR else style.WITHOUT_SIDEBAR)
    st.logo(style.LOGO, icon_image=style.ICON)
    draw_menu()
    draw_section_tabs()
    return draw_sidebar() if name in WITH_SIDEBAR else MetacogError("This page has no slice.")


def _begin(name: str, title: str | None) -> View | MetacogError:
    view: View | MetacogError | None = st.session_state.pop(_VIEW, None)
    if view is None:
        # A new server answers a link to an inner page by running that page without app.py. Once
        # it has been told about the pages, every run starts at app.py, unless there is none.
        requested_page()
        if _KNOWS_PAGES not in st.session_state:
            st.session_state[_KNOWS_PAGES] = True
            st.rerun()
        view = _draw_surroundings(name)
    if open_quiz() and name not in ("quiz", "present"):
        from metacog_core.ui.runs.quiz_invitation import invite_to_open_quiz

        invite_to_open_quiz()
    if name == HOME:
        draw_ways_in()
    if title:
        st.title(title, anchor=False)
    with problems_shown():
        finish_submission()
    return view
