"""The form that turns uploaded files into trials: roles, scale and chance, with a preview."""

import uuid
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

import streamlit as st

from metacog_core.errors import MetacogError
from metacog_core.ingest.chance import chance_from_name
from metacog_core.ingest.delimited import read_files
from metacog_core.ingest.roles import RoleGuess, guess_roles
from metacog_core.ingest.table import Table
from metacog_core.ingest.validate import Choices, read_trials
from metacog_core.ingest.values import read_labels
from metacog_core.labels import ordered
from metacog_core.phrases import listed
from metacog_core.trials import FACTORS, ROLES, Scale, SourceFile, Trials
from metacog_core.ui.text import plain

_DRAFT, _UPLOADER = "upload draft", "uploader key"
_MAIN_ROLES = ("correct", "confidence", *FACTORS)
_PREVIEW_ROWS = 4
_MOST_CONDITIONS = 48


@dataclass
class Draft:
    """An upload that is not saved yet. It outlives the uploader, which a page change empties."""

    files: list[SourceFile]
    table: Table
    guess: RoleGuess
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    _last_read: tuple[Choices, Trials] | None = None

    @property
    def name(self) -> str:
        return PurePath(self.files[0].name).stem

    def widget(self, name: str) -> dict[str, Any]:
        return {"key": f"{self.id} {name}", "persist_state": "session"}

    def read(self, choices: Choices) -> Trials:
        if self._last_read is None or self._last_read[0] != choices:
            self._last_read = (choices, read_trials(self.table, choices))
        return self._last_read[1]


def current_draft() -> Draft | None:
    """The draft, or else the uploader that starts one."""
    if _DRAFT not in st.session_state:
        key = st.session_state.setdefault(_UPLOADER, uuid.uuid4().hex)
        label = "A CSV file with one row for each answer, or several with the same columns"
        if not (uploads := st.file_uploader(label, accept_multiple_files=True, key=key)):
            return None
        files = [SourceFile(upload.name, upload.getvalue()) for upload in uploads]
        table = read_files(files)
        st.session_state[_DRAFT] = Draft(files, table, guess_roles(table))
        st.rerun()
    draft: Draft = st.session_state[_DRAFT]
    return draft


def discard_draft() -> None:
    st.session_state.pop(_DRAFT, None)
    st.session_state.pop(_UPLOADER, None)


def review(draft: Draft) -> Trials:
    """Show the guesses for correcting, and read the table with what the form then holds."""
    preview = st.container()
    roles = _choose_roles(draft, _MAIN_ROLES)
    further = [role for role in ROLES if role not in _MAIN_ROLES]
    with st.expander("More roles", expanded=any(role in draft.guess.ties for role in further)):
        roles |= _choose_roles(draft, further)
    with preview:
        _preview(draft.table, roles)
    with st.container(horizontal=True):
        scale_fields = st.container(horizontal=True, width="content")
        chance = {} if roles["chance"] else _choose_chance(draft, roles["condition"])
    try:
        guessed: Scale | None = draft.read(Choices(roles, None, chance)).scale
    except MetacogError:
        guessed = None  # Told below, unless a scale of the user's settles it.
    with scale_fields:
        scale = _choose_scale(draft, roles["confidence"], guessed)
    for role, columns in draft.guess.ties.items():
        if roles[role] is None:
            question = f"Which column is {role}: {listed(columns)}? Choose it above."
            if role in ("correct", "confidence"):
                raise MetacogError(question)
            st.info(plain(question))
    return draft.read(Choices(roles, None if scale == guessed else scale, chance))


def _choose_roles(draft: Draft, roles: list[str] | tuple[str, ...]) -> dict[str, str | None]:
    headers, chosen = list(draft.table.columns), {}
    with st.container(horizontal=True):
        for role in roles:
            state = draft.widget(role)
            # Set through the state, since only a selectbox without a default can be cleared.
            st.session_state.setdefault(state["key"], draft.guess.roles.get(role))
            label = role.replace("_", " ").capitalize()
            chosen[role] = st.selectbox(
                label, headers, None, help=ROLES[role], placeholder="No column", width=210, **state
            )
    return chosen


def _preview(table: Table, roles: dict[str, str | None]) -> None:
    head = table.head(_PREVIEW_ROWS)
    for header in table.columns:
        if played := [role for role, column in roles.items() if column == header]:
            head = head.rename(columns={header: f"{header} → {', '.join(played)}"})
    st.dataframe(head, hide_index=True, row_height=28)


def _choose_scale(draft: Draft, column: str | None, guessed: Scale | None) -> Scale | None:
    ends = []
    values = (float(guessed.low), float(guessed.high)) if guessed else (None, None)
    for label, value in zip(("Scale from", "Scale to"), values, strict=True):
        state = draft.widget(f"{label} {column} {guessed}")
        ends.append(st.number_input(label, value=value, step=1.0, format="%g", width=97, **state))
    low, high = ends
    return None if low is None or high is None else Scale(low, high)


def _choose_chance(draft: Draft, column: str | None) -> dict[str, float | None]:
    if column is None:
        return {}
    labels, _ = read_labels(draft.table.columns[column], "condition")
    conditions = ordered(filter(None, labels.categories), "condition")
    if len(conditions) > _MOST_CONDITIONS:
        st.caption("With this many conditions, give chance in a column of its own.")
        return {}
    chance = {}
    for condition in conditions:
        state = draft.widget(f"chance {column} {condition}")
        st.session_state.setdefault(state["key"], chance_from_name(condition))
        label = plain(f"Chance in {condition}")
        chance[condition] = st.number_input(
            label, value=None, step=0.05, format="%g", placeholder="Unknown", width=152, **state
        )
    return chance
