"""The form for one step, with what the step would do before it is applied."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from metacog_core.charts.step_preview import distribution
from metacog_core.charts.theme import FigureStyle
from metacog_core.datasets.preparing.preview import Preview
from metacog_core.datasets.preparing.steps import STEPS
from metacog_core.datasets.preparing.steps.step import Step, Work
from metacog_core.datasets.preparing.steps_file import checked_step
from metacog_core.datasets.preparing.suggestions import suggestions
from metacog_core.domain.phrases import count
from metacog_core.ui.prepare import column_forms, exclusion_forms, level_forms, state
from metacog_core.ui.prepare.fields import Fields
from metacog_core.ui.prepare.join_form import join_form
from metacog_core.ui.prepare.state import Entry, Inputs
from metacog_core.ui.shell import address, controls
from metacog_core.ui.shell.address import Address
from metacog_core.ui.shell.chart_widgets import screen
from metacog_core.ui.shell.escaping import plain
from metacog_core.ui.shell.feedback import problems_shown
from metacog_core.ui.shell.widgets import grid

_FORMS: dict[str, Callable[[Fields, Work], bool]] = {
    "exclude": exclusion_forms.exclude_form,
    "common-items": exclusion_forms.common_items_form,
    "join": join_form,
    "bin": column_forms.bin_form,
    "transform": column_forms.transform_form,
    "relabel": level_forms.relabel_form,
    "order": level_forms.order_form,
    "stack": column_forms.stack_form,
    "lowest-means": column_forms.lowest_rating_form,
}
_WHO_GOES = {
    "trials": "Who would lose trials",
    "participants": "Who would go",
    "items": "Which items would go",
}
_MOST_ROWS_SHOWN = 1000


def step_editor(inputs: Inputs, earlier: list[Entry]) -> None:
    """`earlier` holds the steps that come before the one in the form."""
    work = replace(inputs.applied(earlier).work, files=inputs.files)
    place = state.place()
    st.subheader("Add a step" if place is None else f"Change step {place + 1}", anchor=False)
    if (kind := _choose_kind()) is None:
        _suggest(work)
        return
    fields, preview, stage = Fields(kind), None, None
    with problems_shown():
        if _FORMS[kind](fields, work):
            preview = _draw_preview(checked_step(fields.entry), work)
            stage = inputs.applied([*earlier, fields.entry]).stages[-1]
            st.markdown(f"**With this step:** {plain(stage.description)}")
        elif unlimited := exclusion_forms.without_limits(fields.entry):
            _draw_preview(unlimited, work)
    with st.container(horizontal=True):
        # The click is read in this run, after a value that was typed just before it.
        is_asked = st.button(
            "Add this step" if place is None else "Keep the change", type="primary"
        )
        st.button("Cancel", on_click=address.edit_next_run, args=(_without_draft,))
    if is_asked and stage:
        later = state.entries()[len(earlier) + (place is not None) :]
        address.show(state.with_entries(address.current(), [*earlier, fields.entry, *later]))
        st.rerun()
    if is_asked:
        st.caption(":orange[The step cannot be added yet. Complete or correct it above.]")
    for note in stage.notes if stage else ():
        st.caption(plain(note))
    if preview and preview.going is not None and len(preview.going):
        with st.expander(f"{_WHO_GOES[preview.counted]} ({len(preview.going):,})"):
            going = preview.going.head(_MOST_ROWS_SHOWN)
            grid(going, height=220, own=work.table.selection.columns)


def _choose_kind() -> str | None:
    given = state.draft().get("do")
    kind = given if isinstance(given, str) and given in STEPS else None

    def write(old: Address, new: str | None) -> Address:
        return state.with_draft(old, {"do": new}) if new else _without_draft(old)

    st.pills(
        "Kind of step",
        list(STEPS),
        default=kind,
        format_func=lambda name: STEPS[name].title,
        label_visibility="collapsed",
        wrap=True,
        **controls.bound("prepare kind", kind, write),
    )
    return kind


def _suggest(work: Work) -> None:
    st.markdown("**The usual checks.** None is applied unless you add it.")
    found = work.table.selection.cached("suggestions", lambda: suggestions(work))
    for number, suggestion in enumerate(found):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text = f"{suggestion.title} ({suggestion.rule})"
            counted = count(suggestion.count, suggestion.step.unit) if suggestion.count else "none"
            st.markdown(f"{plain(text)}: **{counted}**", width="stretch")
            if suggestion.count:
                entry = suggestion.step.written()
                st.button(
                    "Look",
                    f"suggestion {number}",
                    on_click=address.edit_next_run,
                    args=(lambda old, entry=entry: state.with_draft(old, entry),),
                )


def _draw_preview(step: Step, work: Work) -> Preview | None:
    key = ("preview", state.as_text(step.written()))
    if preview := work.table.selection.cached(key, lambda: step.preview(work)):
        chart = distribution(preview, FigureStyle(screen=screen()))
        st.altair_chart(chart, theme=None, width="stretch")
    return preview


def _without_draft(old: Address) -> Address:
    return old.changed({state.DRAFT: None, state.PLACE: None})
