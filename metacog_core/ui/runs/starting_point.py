"""What the run form starts from: nothing, an earlier run, or a plan file."""

from dataclasses import dataclass

import streamlit as st

from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import quoted
from metacog_core.domain.trials import SourceFile
from metacog_core.runs.design.plan_file import read_plan
from metacog_core.runs.plan import Plan
from metacog_core.runs.stored_run import StoredRun
from metacog_core.ui.shell import address
from metacog_core.ui.shell.escaping import plain

# The parameter of the address that holds the ID of the run to repeat.
AGAIN = "again"
_FROM_FILE, _UPLOADER = "plan from a file", "plan uploader"


@dataclass(frozen=True)
class StartingPoint:
    # Begins the key of each field, so that another starting point has fields of its own.
    form: str = "run"
    plan: Plan | None = None
    title: str = ""


def choose_starting_point() -> StartingPoint:
    try:
        start = _starting_point()
    except MetacogError as error:
        st.warning(plain(error.message))
        start = StartingPoint()
    with st.container(horizontal=True, vertical_alignment="center"):
        if start.plan:
            st.markdown(plain(f"The form is filled in from {start.title}. Change what you like."))
            st.button("Start afresh", type="tertiary", on_click=_start_afresh)
    return start


def plan_uploader() -> None:
    """The file is kept in the session, because a page change empties the uploader."""
    with st.popover("Open a plan", type="tertiary", icon=":material/upload:"):
        key = f"{_UPLOADER} {st.session_state.get(_UPLOADER, 0)}"
        st.file_uploader(
            "A plan that was downloaded from a run",
            "json",
            key=key,
            help="To repeat a run of your own, choose “Run again with…” on its card.",
            on_change=_keep_the_file,
            args=(key,),
        )


def forget_the_plan_file() -> None:
    st.session_state.pop(_FROM_FILE, None)
    st.session_state[_UPLOADER] = st.session_state.get(_UPLOADER, 0) + 1


def _starting_point() -> StartingPoint:
    if wanted := address.current().value(AGAIN):
        run = next((run for run in StoredRun.all() if run.dataset_id == wanted), None)
        run = run or StoredRun.named(wanted)
        return StartingPoint(f"run {run.id}", run.plan_to_repeat, quoted(run.name))
    held: StartingPoint | MetacogError = st.session_state.get(_FROM_FILE, StartingPoint())
    if isinstance(held, MetacogError):
        forget_the_plan_file()
        raise held
    return held


def _keep_the_file(key: str) -> None:
    if (uploaded := st.session_state[key]) is None:
        return
    _start_afresh()
    file = SourceFile(uploaded.name, uploaded.getvalue())
    try:
        start = StartingPoint(f"run {file.sha256}", read_plan(file), quoted(file.name))
        st.session_state[_FROM_FILE] = start
    except MetacogError as error:
        st.session_state[_FROM_FILE] = error


def _start_afresh() -> None:
    forget_the_plan_file()
    address.edit_next_run(lambda here: here.changed({AGAIN: None}))
