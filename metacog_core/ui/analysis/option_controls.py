"""The controls of an analysis's options, made from its record."""

from collections.abc import Collection
from typing import Any

import streamlit as st

from metacog_core.analyses.common.options import OptionField
from metacog_core.analyses.common.record import Analysis
from metacog_core.analyses.common.result import Result
from metacog_core.store.selection import Selection
from metacog_core.ui.shell import controls
from metacog_core.ui.shell.escaping import plain
from metacog_core.ui.shell.sidebar import View

_WIDTH_OF_CHOICE = 95


def choose_options(
    analysis: Analysis[Result], view: View, *first: OptionField, without: Collection[str] = ()
) -> dict[str, Any]:
    """A row with a control for each option that has a label, after any that the page adds.

    The grouping is by the sidebar's colour and facet too.
    """
    fields = analysis.options.described()
    shown = [*first, *(f for f in fields.values() if f.option.label and f.name not in without)]
    # Switches have no label above them, so they look best at the end of the row.
    shown.sort(key=lambda field: field.kind is bool or "true" in (field.option.words or ()))
    chosen = {}
    if shown:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            chosen = {field.name: _control(field, view.selection) for field in shown}
        controls.show_ignored()
    if "by" in fields and "by" not in chosen:
        chosen["by"] = list(dict.fromkeys([*fields["by"].default, *view.figure_columns]))
    elif "by" in chosen:
        # Colouring by agent is only the default, so it does not force a split by agent.
        drawn_by = [name for name in view.figure_columns if name != "agent" or name == view.facet]
        chosen["by"] = list(dict.fromkeys([*chosen["by"], *drawn_by]))
    return chosen


def _control(field: OptionField, selection: Selection) -> Any:
    option, scale = field.option, selection.scale
    parameter = (option.parameter or field.name).format(scale=f"{scale.low:g}.{scale.high:g}")
    default = option.usual(selection) if option.usual else field.default
    offered = list(option.offered(selection) if option.offered else option.labels or field.choices)
    names, looks = (option.label, parameter), dict[str, Any](help=plain(option.help))
    if words := option.words:
        usual = next(word for word, value in words.items() if value == default)
        if "true" in words:
            return words[str(controls.switch(*names, usual == "true", **looks)).lower()]
        return words[
            controls.one(*names, list(words), usual, widget=st.radio, horizontal=True, **looks)
        ]
    if field.kind is bool:
        return controls.switch(*names, default, **looks)
    if field.kind is list:
        looks |= {"width": _WIDTH_OF_CHOICE * (len(default) + 1)} if len(default or ()) > 2 else {}
        return controls.several(
            *names, offered, default or (), placeholder=option.placeholder, **looks
        )
    if field.kind in (int, float):
        span = scale.high - scale.low
        if field.kind is float:
            looks |= {"format": "%.4g", "step": 5.0 if span > 20 else 0.5 if span > 1 else 0.05}
        looks |= {"placeholder": option.placeholder, "width": 180}
        return controls.number(*names, field.kind, default, option.limits, **looks)
    if field.choices and default is not None:
        return controls.one(*names, offered, default, widget=st.radio, horizontal=True, **looks)
    if option.offered or offered:
        labels, automatic = option.labels or {}, [option.placeholder] * (default is None)
        # Titles, as of measures, are longer than the names of columns.
        width = 330 if labels else 220
        looks |= {"format_func": lambda value: labels.get(value, value), "width": width}
        value = controls.one(*names, [*automatic, *offered], default or option.placeholder, **looks)
        return None if value in automatic else value
    return (
        controls.text(*names, default or "", placeholder=option.placeholder, **looks)
        or field.default
    )
