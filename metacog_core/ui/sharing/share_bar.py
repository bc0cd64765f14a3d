"""The row under a figure or a table: pin it, download it, or copy the code that makes it."""

import streamlit as st

from metacog_core.analyses.common.result import Result
from metacog_core.charts.theme import Spec
from metacog_core.runtime.access import is_read_only
from metacog_core.sharing.pins import LONGEST_NOTE, LONGEST_TITLE, Pin, Pins
from metacog_core.sharing.recipe import Recipe
from metacog_core.ui.sharing.figure_downloads import figure_downloads
from metacog_core.ui.sharing.table_downloads import table_downloads
from metacog_core.ui.shell import controls
from metacog_core.ui.shell.feedback import problems_shown


def share_bar(result: Result, recipe: Recipe, pin_id: str = "", spec: Spec | None = None) -> None:
    """With `pin_id`, the figure or table is a pin already, and cannot be pinned again.

    `spec` is the figure as the page shows it, which saves making it again.
    """
    name = "_".join(dict.fromkeys([recipe.analysis, recipe.table]))
    key = f"{pin_id} {name} {'table' if recipe.figure is None else 'figure'}"
    with st.container(
        horizontal=True, horizontal_alignment="right", vertical_alignment="center", gap="small"
    ):
        if not pin_id and not is_read_only():
            _pin_form(result, recipe, key)
        if recipe.figure is None:
            table_downloads(result, recipe, name, key)
        else:
            figure_downloads(result, recipe, name, key, spec)
        with st.popover("Code", type="tertiary", icon=":material/code:"):
            st.caption("The same from a terminal, and from Python")
            st.code(recipe.command, "bash", wrap_lines=True, width=640)
            st.code(recipe.python, wrap_lines=True, width=640)


def _pin_form(result: Result, recipe: Recipe, key: str) -> None:
    # A new key after each pin closes the form and empties it.
    key = f"{key} {st.session_state.setdefault('pins made', 0)}"
    with st.popover("Pin", type="tertiary", icon=":material/keep:", key=f"pin {key}"):
        with st.form(f"pin form {key}", border=False, width=420):
            title = st.text_input("Title", recipe.title, LONGEST_TITLE)
            note = st.text_area("Note", max_chars=LONGEST_NOTE, placeholder="What to see in it")
            is_wanted = st.form_submit_button("Pin it", type="primary")
        if is_wanted:
            with problems_shown():
                link = controls.explicit_address()
                Pins().add(Pin.new(recipe, result, link.page, link.parameters).named(title, note))
                st.session_state["pins made"] += 1
                st.toast("Pinned. It is under Share → Pins.", icon=":material/keep:")
                st.rerun()
