"""Showing what reading a run's replies again would change, and accepting it."""

import pandas as pd
import streamlit as st

from metacog_core.runs import rereading
from metacog_core.runs.graded_trials import Graded
from metacog_core.runs.stored_run import StoredRun
from metacog_core.ui.shell.escaping import plain
from metacog_core.ui.shell.feedback import problems_shown
from metacog_core.ui.shell.widgets import grid

_LONGEST_REPLY = 2000


@st.dialog("Read the replies again", width="large")
def reread_dialog(run: StoredRun) -> None:
    st.caption(
        "A run keeps the readings that it was made with. This reads its stored replies with "
        "the present version, and asks no model. Your own fixes and grades stay."
    )
    with problems_shown():
        with st.spinner("Reading…"):
            preview = rereading.preview(run)
        st.markdown(plain(" ".join(preview.summary)))
        if changes := preview.changes:
            grid(pd.DataFrame([_row(old, new) for old, new in changes]))
            if st.button("Accept the new readings", type="primary"):
                rereading.accept(run)
                st.rerun()


def _row(old: Graded, new: Graded) -> dict[str, str]:
    return {
        "Model": old.task.model,
        "Question": old.task.question.id,
        "Now": _reading(old),
        "Afterwards": _reading(new),
        "Reply": " ".join(old.replies[-_LONGEST_REPLY:].split()),
    }


def _reading(trial: Graded) -> str:
    outcome = trial.outcome
    if outcome.problem:
        return f"Unscored: {outcome.problem}"
    ratings = ", ".join(f"{value:.4g}" for value in outcome.ratings.values())
    return f"{outcome.answer} · {ratings} · {trial.verdict}"
