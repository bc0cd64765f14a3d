"""Trials, a page at a time."""

import math

import pandas as pd
import streamlit as st

from metacog_core.phrases import count
from metacog_core.store.export import exported_rows
from metacog_core.store.selection import Selection
from metacog_core.table_text import csv_batches
from metacog_core.ui.blocks import download, grid

_PAGE_ROWS = 100


def trial_list(
    selection: Selection,
    *,
    scored: bool | None,
    search: str = "",
    among: pd.DataFrame | None = None,
    height: int | None = None,
) -> None:
    total = selection.row_count(scored=scored, search=search, among=among)
    if total == 0:
        st.info("No trials match. Change the search, or remove or widen a filter.")
        return
    table = st.container()
    with st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    ):
        position = st.empty()
        # Another list starts on its own first page.
        offset = (
            st.pagination(math.ceil(total / _PAGE_ROWS), key=f"page of {total}") - 1
        ) * _PAGE_ROWS

        def as_csv() -> str:
            return "".join(
                csv_batches(exported_rows(selection, scored=scored, search=search, among=among))
            )

        download("Download CSV", as_csv, "trials.csv", key="download trials")
    rows = selection.rows(offset, _PAGE_ROWS, scored=scored, search=search, among=among)
    position.caption(
        f"{offset + 1:,}–{offset + len(rows):,} of {count(total, 'trial')}", width="content"
    )
    with table:
        grid(rows, rounded=False, height=height if len(rows) > 15 else None)
