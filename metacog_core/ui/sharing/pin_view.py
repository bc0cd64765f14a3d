"""One pin, drawn on its own or as a card that can be edited."""

from functools import partial

import streamlit as st

from metacog_core.analyses.common.notes import split_notes
from metacog_core.analyses.common.readable_tables import readable_table
from metacog_core.analyses.common.slice_notes import model_warnings, provenance, slice_text
from metacog_core.analyses.findings.analysis import Findings
from metacog_core.charts.figure_files import spec_of
from metacog_core.charts.theme import Spec
from metacog_core.runtime.access import is_read_only
from metacog_core.sharing import finding_cards
from metacog_core.sharing.pins import LONGEST_NOTE, LONGEST_TITLE, Pin, Pins
from metacog_core.sharing.reopening import CHANGED, OpenedPin, open_pin
from metacog_core.ui.analysis.notes import show_notes
from metacog_core.ui.analysis.result_cache import cached_result
from metacog_core.ui.sharing.share_bar import share_bar
from metacog_core.ui.shell import chart_widgets, widgets
from metacog_core.ui.shell.address import Address
from metacog_core.ui.shell.escaping import plain
from metacog_core.ui.shell.feedback import problems_shown
from metacog_core.ui.shell.links import page_link
from metacog_core.ui.shell.pages import TITLES
from metacog_core.ui.shell.parallel import in_parallel

_MOST_ROWS = 200


def draw_pin(pin: Pin) -> tuple[OpenedPin, Spec | None]:
    """Its note, its figure or table, and where the numbers come from. Also return any figure."""
    if pin.note:
        st.markdown("  \n".join(map(plain, pin.note.splitlines())))
    opened = open_pin(pin, cached_result)
    result, recipe = opened.result, opened.pin.recipe
    if opened.has_changed:
        st.warning(CHANGED)
    # A figure has them in its caption.
    if warnings := model_warnings(result.selection) if recipe.figure is None else []:
        st.markdown(f":orange[{plain(' '.join(warnings))}]")
    about = [recipe.measure, slice_text(result.selection), *provenance(result.selection)]
    spec = None
    if recipe.figure is not None:
        spec = spec_of(recipe.chart(result, chart_widgets.screen()))
        chart_widgets.chart(spec, pin.id)
        cautions, _ = split_notes(result.cautions(recipe.table))
        show_notes([note for note in cautions if note not in model_warnings(result.selection)])
    else:
        table = readable_table(result, recipe.table, recipe.digits, _MOST_ROWS)
        if isinstance(result, Findings):
            # Streamlit refuses a style on its own within a parallel fragment.
            cards = finding_cards.as_html(result, recipe.table)
            st.html(f"<div><style>{finding_cards.STYLE}</style>{cards}</div>")
        else:
            widgets.table(table)
        show_notes([note for note in table.notes if note not in (*about, *warnings)])
    st.caption(plain(" · ".join(filter(None, about))))
    return opened, spec


def show_pin_problems() -> None:
    pins = Pins()
    for problem in pins.problems():
        st.warning(plain(problem))
    explanation = "Go on with the pins that can be read. The damaged file is kept beside them."
    if pins.can_be_repaired and not is_read_only() and st.button("Repair", help=explanation):
        pins.repair()
        st.rerun()


def pin_card(pin: Pin, position: int, total: int) -> None:
    with st.container(border=True, key=f"pin-{pin.id}", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(plain(f"{position + 1}. {pin.title}"), anchor=False)
            if not is_read_only():
                _actions(pin, position, total)
        in_parallel(partial(_contents, pin))


def _contents(pin: Pin) -> None:
    opened, spec = draw_pin(pin)
    with st.container(horizontal=True, vertical_alignment="center"):
        if pin.page in TITLES:
            page_link(
                Address(pin.page).changed(opened.pin.link), "Open it on its page", "arrow_forward"
            )
        share_bar(opened.result, opened.pin.recipe, pin.id, spec)


def _actions(pin: Pin, position: int, total: int) -> None:
    def button(label: str, icon: str, *, disabled: bool = False) -> bool:
        key = f"{label} {pin.id}"
        return st.button(label, key, type="tertiary", icon=f":material/{icon}:", disabled=disabled)

    for label, icon, steps in (("Up", "arrow_upward", -1), ("Down", "arrow_downward", 1)):
        if button(label, icon, disabled=not 0 <= position + steps < total):
            Pins().move(pin.id, steps)
            st.rerun()
    if button("Edit", "edit"):
        _edit(pin)


@st.dialog("Edit the pin")
def _edit(pin: Pin) -> None:
    with st.form(f"edit {pin.id}", border=False), problems_shown():
        title = st.text_input("Title", pin.title, LONGEST_TITLE)
        note = st.text_area("Note", pin.note, max_chars=LONGEST_NOTE)
        with st.container(horizontal=True):
            save = st.form_submit_button("Save", type="primary")
            remove = st.form_submit_button("Remove the pin")
        if save:
            Pins().edit(pin.id, title, note)
        if remove:
            Pins().remove(pin.id)
        if save or remove:
            st.rerun()
