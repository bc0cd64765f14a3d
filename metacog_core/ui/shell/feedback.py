"""Errors shown as messages, and progress shown as a bar."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from metacog_core.domain.errors import MetacogError, UnsupportedError
from metacog_core.runtime.progress import listening
from metacog_core.ui.shell import address
from metacog_core.ui.shell.escaping import plain
from metacog_core.ui.shell.links import address_of, page_link
from metacog_core.ui.shell.pages import ANALYSIS_OF_PAGE


@contextmanager
def problems_shown() -> Iterator[None]:
    try:
        yield
    except UnsupportedError as error:
        st.info(plain(error.message))
        if (page := address.current().page) in ANALYSIS_OF_PAGE:
            sample = ANALYSIS_OF_PAGE[page].sample
            page_link(address_of(page, data=[sample]), f"See it on the {sample.lower()}", "science")
    except MetacogError as error:
        st.warning(plain(error.message))


@contextmanager
def progress_shown() -> Iterator[None]:
    """A bar at this place, once the work inside has taken long enough to need one."""
    bar = st.empty()
    with listening(lambda share, doing: bar.progress(share, plain(doing)), every=1):
        try:
            yield
        finally:
            bar.empty()
