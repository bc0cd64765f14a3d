"""The controls of the planner. The open data is its pilot."""

from typing import Any

import streamlit as st

from metacog_core.analyses.plan.analysis import ANALYSIS
from metacog_core.runtime.access import is_read_only
from metacog_core.store.grouping import levels_in
from metacog_core.ui.analysis.option_controls import choose_options
from metacog_core.ui.shell import controls
from metacog_core.ui.shell.links import page_link
from metacog_core.ui.shell.sidebar import View

_FIELDS = ANALYSIS.options.described()


def choose_plan(view: View) -> dict[str, Any]:
    options = choose_options(ANALYSIS, view)
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover("Groups, sizes and power"):
            options |= _rare_options(view, options["compare"] or "agent")
        st.caption("The open data is the pilot.", width="content")
        if not is_read_only():
            page_link("generate", "Plan from the simulator's settings", "science")
    return options | ({"compare": None} if options["one_group"] else {})


def _rare_options(view: View, column: str) -> dict[str, Any]:
    def tip(name: str) -> str:
        return _FIELDS[name].option.help

    levels = levels_in(view.selection.counts([column]).keys, column)
    chosen: dict[str, Any] = {
        "levels": controls.several("Levels", "levels", levels, (), help=tip("levels")),
        "one_group": controls.switch("Test one group against a fixed value", "one_group"),
    }
    for name, label in (("participants", "Participants or runs"), ("items", "Items")):
        typed = controls.text(label, f"plan.{name}", placeholder="Automatic", help=tip(name))
        chosen[name] = typed.replace(",", " ").split()
    looks: dict[str, Any] = {"step": 0.05, "format": "%g"}
    chosen["power"] = controls.number(
        "Power to aim for", "power", float, _FIELDS["power"].default, (0, 1), **looks
    )
    chosen["item_agreement"] = controls.number(
        "Agreement on items",
        "item_agreement",
        float,
        None,
        (0, 1),
        help=tip("item_agreement"),
        placeholder="Automatic",
        **looks,
    )
    return chosen
