"""The parts of an analysis page: its answer, figure, tables and method."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from metacog_core.analyses.result import WHY_BLANK, Result
from metacog_core.charts.figures import chart_of, figure_file
from metacog_core.charts.theme import Chart, Look
from metacog_core.errors import MetacogError
from metacog_core.measures.catalogue import MEASURES
from metacog_core.phrases import count
from metacog_core.table_text import to_csv
from metacog_core.ui.frame import problems_shown
from metacog_core.ui.text import bullets, plain

_MOST_ROWS = 2000
_MOST_APART = 15


def answer(sentence: str) -> None:
    st.markdown(plain(sentence))


def figure(draw: Callable[..., Chart], look: Look, name: str, *, selectable: bool = False) -> Any:
    """Show a chart with its downloads, and return what is selected in it."""
    selected: dict[str, Any] = {}
    try:
        with st.spinner("Computing…"):
            chart = draw(look, selectable=True) if selectable else draw(look)
    except MetacogError as error:
        st.info(plain(str(error)))
        return selected
    with st.container(key=f"figure-{name}"):
        if selectable:
            event = st.altair_chart(chart, theme=None, width="content", on_select="rerun")
            selected = dict(event["selection"])
        else:
            st.altair_chart(chart, theme=None, width="content")

    def for_paper(extension: str) -> bytes:
        return figure_file(draw(replace(look, dark=False)), extension)

    with st.container(horizontal=True, horizontal_alignment="right"):
        for extension in ("png", "svg", "pdf"):
            download(extension.upper(), partial(for_paper, extension), f"{name}.{extension}")
    return selected


def download(
    label: str, build: Callable[[], str | bytes], file_name: str, key: str | None = None
) -> None:
    icon = ":material/download:"
    st.download_button(
        label, build, file_name, key=key, on_click="ignore", type="tertiary", icon=icon
    )


def tables(
    result: Result,
    name: str,
    titles: Mapping[str, str],
    above: Callable[[str], object] = lambda table: None,
    below: Callable[[str], object] = lambda table: None,
) -> None:
    """A tab for each table, with what goes above and below it. Only the open one is computed."""
    tabs = st.tabs(
        list(titles.values()), key=f"{name}.table", on_change="rerun", bind="query-params"
    )
    for tab, table in zip(tabs, titles, strict=True):
        if tab.open:
            with tab, problems_shown(table):
                with st.spinner("Computing…"):
                    result.table(table)
                above(table)
                _table(result, table, f"{name}_{table}.csv")
                below(table)


def figures_and_tables(result: Result, look: Look, name: str, titles: Mapping[str, str]) -> None:
    """A tab for each table, with its own figure."""

    def draw(table: str) -> None:
        figure(partial(chart_of, result, table), look, f"{name}_{table}")

    tables(result, name, titles, draw)


def copyable(sentences: list[str]) -> None:
    """Each with a copy button, or all with one where they are many."""
    for text in sentences if len(sentences) <= _MOST_APART else ["\n".join(sentences)]:
        st.code(text, language=None, wrap_lines=True, height=400 if "\n" in text else "content")


def _table(result: Result, table: str, file_name: str) -> None:
    frame = result.table(table, reasons=True)
    if len(frame):
        grid(frame.head(_MOST_ROWS))
        download("Download CSV", partial(to_csv, frame), file_name)
    notes = [*result.cautions(table), *result.blanks(table)]
    if len(frame) > _MOST_ROWS:
        notes.insert(0, f"The first {_MOST_ROWS:,} of {count(len(frame), 'row')}; the CSV has all.")
    if notes:
        st.caption(bullets(notes))


def grid(frame: pd.DataFrame, *, rounded: bool = True, height: int | None = None) -> None:
    formats: dict[str, Any] = {WHY_BLANK: st.column_config.TextColumn("why blank")}
    for name in frame.select_dtypes("float").columns if rounded else []:
        tip = plain(MEASURES[name].description) if name in MEASURES else None
        digits = "%.3g" if name in ("p", "fisher_p") else "%.3f"
        formats[name] = st.column_config.NumberColumn(format=digits, help=tip)
    st.dataframe(
        frame, hide_index=True, column_config=formats, placeholder="", height=height or "auto"
    )


def method(*results: Result | None) -> None:
    with st.expander("Method"):
        for paragraph in (text for result in results if result for text in result.method):
            st.markdown(plain(paragraph))
