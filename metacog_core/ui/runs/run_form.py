"""The form that describes a model run, in four steps."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from metacog_core.domain.errors import MetacogError
from metacog_core.runs.design.crossing import levels_in
from metacog_core.runs.key_check import refuse_keys_in
from metacog_core.runs.plan import Plan
from metacog_core.runs.protocols import PROTOCOLS
from metacog_core.ui.runs.bank_form import choose_bank_and_questions
from metacog_core.ui.runs.endpoint_form import secret
from metacog_core.ui.runs.models_form import choose_servers_and_models
from metacog_core.ui.runs.run_start import check_and_start
from metacog_core.ui.runs.settings_form import choose_how_to_ask
from metacog_core.ui.runs.starting_point import choose_starting_point, plan_uploader
from metacog_core.ui.shell import address, controls
from metacog_core.ui.shell.escaping import plain
from metacog_core.ui.shell.feedback import problems_shown
from metacog_core.ui.shell.links import page_link

STEPS = {
    "questions": "1 · Questions",
    "models": "2 · Models",
    "ask": "3 · How to ask",
    "start": "4 · Check and start",
}
_STEP, _WAS_OPENED = "step", "the run form was opened"


class _Steps:
    """Every step is drawn on every run, so that each keeps its values and its uploaded files."""

    def __init__(self) -> None:
        names = {title: name for name, title in STEPS.items()}
        opened = STEPS.get(address.current().value(_STEP) or "", STEPS["questions"])
        state = controls.bound(_STEP, opened, lambda old, new: old.changed({_STEP: [names[new]]}))
        st.session_state[state["key"]] = opened
        self.tabs = dict(zip(STEPS, st.tabs(list(names), **state), strict=True))
        self.problems: dict[str, MetacogError] = {}

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        with self.tabs[name]:
            try:
                yield
            except MetacogError as error:
                self.problems[name] = error
                st.warning(plain(error.message))
            following = list(STEPS)[list(STEPS).index(name) + 1]
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button(
                    "Next", f"after {name}", type="primary", on_click=_open, args=(following,)
                )
                if name == "questions":
                    plan_uploader()
                    page_link("plan", "How many questions do I need?", "query_stats")


def run_form() -> None:
    with st.container():
        start = choose_starting_point()
    _say_if_reloaded()
    steps = _Steps()
    # The protocol decides which formats the questions can have, so its step is worked out first.
    with steps.step("ask"):
        asking = choose_how_to_ask(start)
        if asking.problem:
            raise asking.problem
    protocols = levels_in(asking.settings, asking.crossed, "protocol")
    with steps.step("questions"):
        bank, questions, formats = choose_bank_and_questions(
            start.form,
            needs_options=any(PROTOCOLS[name].needs_options for name in protocols),
            languages=levels_in(asking.settings, asking.crossed, "language"),
            seed=asking.settings.seed,
            shows_preview=True,
            earlier=start.plan,
        )
    with steps.step("models"):
        models = choose_servers_and_models(start)

    with steps.tabs["start"], problems_shown():
        for name in filter(steps.problems.__contains__, STEPS):
            st.warning(plain(steps.problems[name].message))
            st.button(f"Go to {STEPS[name]}", on_click=_open, args=(name,))
        if steps.problems:
            return
        plan = Plan(
            models.base_url,
            list(models.keys),
            bank.name,
            questions,
            formats,
            asking.settings,
            asking.prompts,
            bank.notes,
            asking.crossed,
            asking.variants,
            models.setups,
        )
        refuse_keys_in(plan, models.keys.values(), secret)
        check_and_start(start, plan, models.keys)


def _say_if_reloaded() -> None:
    """The address keeps the step but not the values, so a late step could pass for filled in."""
    is_late = address.current().value(_STEP) in ("ask", "start")
    if is_late and _WAS_OPENED not in st.session_state:
        st.toast(
            "A reload resets this form, since it can hold keys. Check each step.", duration="long"
        )
    st.session_state[_WAS_OPENED] = True


def _open(step: str) -> None:
    address.edit_next_run(lambda here: here.changed({_STEP: [step]}))
