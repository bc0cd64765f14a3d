"""Parts of a page that are drawn in threads of their own, so that none waits for a slow one.

Threads share one interpreter, so the page's first figure gets a head start on the other parts.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import streamlit as st

from metacog_core.ui.shell.feedback import problems_shown, progress_shown

_KEY = "head start"
_LONGEST_HEAD_START_SECONDS, _SENDING_SECONDS = 1, 0.05


@dataclass
class _HeadStart:
    is_over: threading.Event = field(default_factory=threading.Event)
    has_leader: bool = False


def _head_start() -> _HeadStart:
    found: _HeadStart = st.session_state.setdefault(_KEY, _HeadStart())
    return found


@contextmanager
def head_start() -> Iterator[None]:
    """Surrounds one run of a page. If no part leads, the others wait only until the run ends."""
    started = st.session_state[_KEY] = _HeadStart()
    try:
        yield
    finally:
        if not started.has_leader:
            started.is_over.set()


def end_head_start() -> None:
    """The pause lets the server's own thread send the figure before the others compete with it."""
    if not (is_over := _head_start().is_over).is_set():
        time.sleep(_SENDING_SECONDS)
        is_over.set()


def in_parallel(draw: Callable[[], object], *, leads: bool = False) -> None:
    """A part that `leads` starts at once. The others start when a figure has been sent."""
    started = _head_start()
    started.has_leader |= leads

    @st.fragment(parallel=True)
    def fragment() -> None:
        if not leads:
            started.is_over.wait(_LONGEST_HEAD_START_SECONDS)
        try:
            with problems_shown(), progress_shown():
                draw()
        finally:
            started.is_over.set()

    fragment()
