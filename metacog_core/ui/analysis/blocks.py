"""The parts of an analysis page: its answer, figure, tables and method."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import streamlit as st

from metacog_core.analyses.common.probability_notes import DOUBT
from metacog_core.analyses.common.record import Analysis
from metacog_core.analyses.common.result import Result
from metacog_core.ui.analysis.figure_block import figure_here
from metacog_core.ui.analysis.lowest_rating import ask_about_lowest_rating
from metacog_core.ui.analysis.notes import expect_figure_notes, figure_notes
from metacog_core.ui.analysis.option_controls import choose_options
from metacog_core.ui.analysis.result_cache import cached_result
from metacog_core.ui.analysis.table_block import table_here
from metacog_core.ui.shell import controls
from metacog_core.ui.shell.escaping import plain
from metacog_core.ui.shell.feedback import problems_shown, progress_shown
from metacog_core.ui.shell.sidebar import View

_Result = TypeVar("_Result", bound=Result)
_MOST_APART = 15
_FIGURE_DRAWN, _HEAD_START_SECONDS = "the figure has been drawn", 1


def answer_and_controls(analysis: Analysis[_Result], view: View, **fixed: Any) -> _Result:
    """The headline, and below it the controls of all options but those that the page fixes."""
    sentence = st.container()
    chosen = choose_options(analysis, view, without=fixed)
    result = cached_result(analysis, view.selection, **chosen | fixed)
    with sentence:
        headline(result)
    return result


def headline(result: Result) -> None:
    """The sentence that answers the page's question, and a way to settle any doubt in it."""
    st.markdown(plain(sentence := result.headline))
    if sentence.endswith(DOUBT):
        ask_about_lowest_rating(result.selection)


def in_parallel(draw: Callable[[], object], *, is_figure: bool = False) -> None:
    """Draw in a thread of its own, so that the rest of the page does not wait for it.

    Threads share one interpreter, so whatever follows a figure gives it a head start.
    """
    if is_figure:
        st.session_state[_FIGURE_DRAWN] = threading.Event()
    figure_drawn: threading.Event | None = st.session_state.get(_FIGURE_DRAWN)

    @st.fragment(parallel=True)
    def fragment() -> None:
        if figure_drawn and not is_figure:
            figure_drawn.wait(_HEAD_START_SECONDS)
        try:
            with problems_shown(), progress_shown():
                draw()
        finally:
            if figure_drawn:
                figure_drawn.set()

    fragment()


def figure(result: Result, view: View, table: str, measures: Sequence[str] = ()) -> None:
    expect_figure_notes(result, table)
    in_parallel(lambda: figure_with_cautions(result, view, table, measures), is_figure=True)


def figure_with_cautions(
    result: Result, view: View, table: str, measures: Sequence[str] = ()
) -> None:
    figure_notes(result, table)
    figure_here(result, view, table, measures)


def tables(
    result: Result,
    names: Sequence[str] | None = None,
    above: Callable[[str], object] = lambda table: None,
    below: Callable[[str], object] = lambda table: None,
) -> None:
    """A tab for each table, with what goes above and below it. Only the open one is computed."""
    analysis = result.analysis
    shown = analysis.tabs if names is None else map(analysis.table, names)
    table, tab = controls.tabs(f"{analysis.name}.table", {t.name: t.title for t in shown})

    def draw() -> None:
        result.table(table)  # If this fails, the message stands in for the figure too.
        above(table)
        table_here(result, table)
        below(table)

    with tab:
        in_parallel(draw)


def figures_and_tables(result: Result, view: View, names: Sequence[str] | None = None) -> None:
    """A tab for each table, with its own figure."""
    tables(result, names, lambda table: figure_with_cautions(result, view, table))


def copyable(sentences: list[str]) -> None:
    """Each sentence with a copy button, or all with one button where they are many."""
    for text in sentences if len(sentences) <= _MOST_APART else ["\n".join(sentences)]:
        st.code(text, language=None, wrap_lines=True, height=400 if "\n" in text else "content")


def method(*results: Result | None) -> None:
    with st.expander("Method"):
        for paragraph in (text for result in results if result for text in result.method):
            st.markdown(plain(paragraph))
