"""The parts of an analysis page: its answer, figure, tables and method."""

import gc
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
from metacog_core.ui.shell.parallel import in_parallel
from metacog_core.ui.shell.sidebar import View

_Result = TypeVar("_Result", bound=Result)
_MOST_APART = 15

# Streamlit collects garbage after every run. Without this, it would go through all that the
# libraries have loaded, and hold up the next click for a fifth of a second.
gc.freeze()


def answer_and_controls(analysis: Analysis[_Result], view: View, **fixed: Any) -> _Result:
    """The headline, and below it the controls of all options but those that the page fixes."""
    sentence = st.container()
    chosen = choose_options(analysis, view, without=fixed)
    result = cached_result(analysis, view.selection, **chosen | fixed)
    result.table()  # If this fails, the message stands in for the whole page.
    with sentence:
        in_parallel(lambda: headline(result))
    return result


def headline(result: Result) -> None:
    """The sentence that answers the page's question, and a way to settle any doubt in it."""
    st.markdown(plain(sentence := result.headline))
    if sentence.endswith(DOUBT):
        ask_about_lowest_rating(result.selection)


def figure(result: Result, view: View, table: str, measures: Sequence[str] = ()) -> None:
    expect_figure_notes(result, table)
    in_parallel(lambda: figure_with_cautions(result, view, table, measures), leads=True)


def figure_with_cautions(
    result: Result, view: View, table: str, measures: Sequence[str] = ()
) -> None:
    # The cautions stand above the figure, but can take longer to work out.
    cautions = st.container()
    figure_here(result, view, table, measures)
    with cautions:
        figure_notes(result, table)


def tables(
    result: Result,
    names: Sequence[str] | None = None,
    figure: Callable[[str], object] | None = None,
    below: Callable[[str], object] = lambda table: None,
) -> None:
    """A tab for each table, with its figure and what goes below. Only the open one is computed."""
    analysis = result.analysis
    shown = analysis.tabs if names is None else map(analysis.table, names)
    table, tab = controls.tabs(f"{analysis.name}.table", {t.name: t.title for t in shown})

    def draw() -> None:
        result.table(table)  # If this fails, the message stands in for the figure too.
        if figure:
            figure(table)
        table_here(result, table)
        below(table)

    with tab:
        in_parallel(draw, leads=figure is not None)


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
