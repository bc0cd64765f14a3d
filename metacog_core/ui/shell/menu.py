"""The menu at the top of every page, and the tabs of a section.

Streamlit's own menu is not used, because its links cannot hold the slice or a page's settings.
"""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext

import streamlit as st

from metacog_core.runtime.access import is_read_only
from metacog_core.ui.shell import address, style
from metacog_core.ui.shell.links import page_link
from metacog_core.ui.shell.pages import FOR_HOSTS, HOME, MAIN_VIEWS, SECTIONS, TITLES, VIEWS

_BESIDE_HOME = [page for page in MAIN_VIEWS if page != HOME]


def draw_menu() -> None:
    here = address.current().page
    with st.container(key="menu", horizontal=True, vertical_alignment="center", wrap=False):
        _section_link("Data", here)
        with _marked("entry", is_current=here == HOME):
            page_link(HOME)
        with st.container(key="menu-wide", horizontal=True, wrap=False, width="content"):
            for page in _BESIDE_HOME:
                with _marked("entry", is_current=page == here):
                    page_link(page)
        _other_views(here)
        _section_link("Share", here)
        st.html(style.CLICK_SCRIPT, unsafe_allow_javascript=True, width="content")


def draw_section_tabs() -> None:
    here = address.current().page
    titles = next((titles for titles in SECTIONS.values() if here in titles), {})
    if len(pages := _offered(titles)) > 1:
        with st.container(key="section-tabs", horizontal=True):
            for page in pages:
                with _marked("tab", is_current=page == here):
                    page_link(page, titles[page])


def _offered(pages: Iterable[str]) -> list[str]:
    return [page for page in pages if not (is_read_only() and page in FOR_HOSTS)]


def _section_link(section: str, here: str) -> None:
    with _marked("entry", is_current=here in SECTIONS[section]):
        page_link(_offered(SECTIONS[section])[0], section)


def _other_views(here: str) -> None:
    others = [*(page for page in VIEWS if page not in MAIN_VIEWS), "quiz"]
    # The key differs between pages, so that following a link closes the list.
    key = f"more-{here}"
    with _marked("entry", is_current=here in others), st.popover("More", type="tertiary", key=key):
        # A narrow window has no room for the main views in the menu, and shows them here.
        with st.container(key="menu-narrow"):
            for page in _BESIDE_HOME:
                page_link(page, width="stretch")
        # A section is listed once, and opens on its first page.
        sections = {page: name for name, pages in SECTIONS.items() for page in pages}
        entries = {sections.get(page, TITLES[page]): page for page in reversed(others)}
        for label, page in reversed(entries.items()):
            page_link(page, label, width="stretch")


def _marked(kind: str, *, is_current: bool) -> AbstractContextManager[object]:
    """The style rules underline what is in this container."""
    return st.container(key=f"current-{kind}", width="content") if is_current else nullcontext()
