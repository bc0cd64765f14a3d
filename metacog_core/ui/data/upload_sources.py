"""The controls that say how the files become a table: encoding, sheets, JSON path and key."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from metacog_core.datasets.answer_keys.reading import looks_like_a_key
from metacog_core.datasets.importing import Upload
from metacog_core.datasets.key_file import beside
from metacog_core.domain.errors import MetacogError
from metacog_core.domain.trials import SourceFile
from metacog_core.ingest.choices import KEY_KINDS, USUAL_ENCODINGS, Choices, QuestionError
from metacog_core.ingest.formats.json_trials import TOP
from metacog_core.ui.data import upload_questions
from metacog_core.ui.data.upload_draft import Draft, current_draft, start_draft
from metacog_core.ui.shell.escaping import plain

_MOST_TRIED_AS_KEY = 3


@dataclass(frozen=True)
class _Parts:
    """Where trials could be in the files, and which of those places are read by default."""

    sheets: Mapping[str, bool] = field(default_factory=dict)
    lists: Mapping[str, str] = field(default_factory=dict)
    path: str | None = None
    # Why the user has to choose a list, if so.
    doubt: str = ""


def choose(draft: Draft, stored: Choices) -> Choices | None:
    """The choices that turn the files into a table, or None while one of them is open.

    Encoding and key are drawn before the files are read, so they are there when that fails.
    """
    menus = st.container(horizontal=True, gap="medium")
    with menus:
        parsing = _choose_key(draft, replace(stored, encoding=_choose_encoding(draft, stored)))
    asked = set()
    parts_are_chosen = False
    while True:
        try:
            if not parts_are_chosen:
                parts = _find_parts(draft, parsing)
                sheets, path = (
                    _choose_sheets(draft, parts, stored),
                    _choose_list(draft, parts, menus),
                )
                if sheets is None or (parts.doubt and not path):
                    return None
                parsing = replace(parsing, sheets=sheets, trials_at=path or stored.trials_at)
                parts_are_chosen = True
            draft.shaped(parsing)
            return parsing
        except QuestionError as question:
            if question.doubt in asked:
                raise MetacogError(f"{question.doubt} Give another answer above.") from None
            asked.add(question.doubt)
            if (answer := upload_questions.answer(draft, question)) is None:
                return None
            parsing |= answer


def _choose_encoding(draft: Draft, stored: Choices) -> str | None:
    if not draft.guessed_encodings and not stored.encoding:
        return None
    state, guess = draft.widget("encoding"), ", ".join(draft.guessed_encodings)
    chosen = st.session_state.setdefault(state["key"], stored.encoding)
    shown = chosen or (guess if guess == "unknown" else f"{guess} (guessed)")
    with st.popover(plain(f"Encoding: {shown}"), type="tertiary", key=f"{draft.id} encoding menu"):
        return st.selectbox(
            "Encoding",
            list(dict.fromkeys([*USUAL_ENCODINGS, *filter(None, [stored.encoding])])),
            None,
            help="Choose one, or type its name, if the file's letters look wrong.",
            placeholder=f"Guessed: {guess}",
            accept_new_options=True,
            **state,
        )


def _choose_key(draft: Draft, parsing: Choices) -> Choices:
    upload, state = draft.upload, draft.widget("key")
    if state["key"] not in st.session_state:
        # A stored dataset has its grades, so whatever is added to it holds trials.
        guess = None if upload.stored else _guess_key(upload.files)
        st.session_state[state["key"]] = parsing.key or guess
    key, label = st.session_state[state["key"]], "Answer key"
    with st.popover(
        plain(f"{label}: {key or 'none'}"), type="tertiary", key=f"{draft.id} key menu"
    ):
        st.caption(
            "Answers without grades are graded from a question bank, or from a table with the "
            "columns item and answer."
        )
        if len(upload.files) > 1:
            names = [file.name for file in upload.files]
            key = st.selectbox(label, names, None, placeholder="None of the files", **state)
        is_adding = upload.stored and upload.added
        if not is_adding and (added := st.file_uploader("Upload a key", key=f"{draft.id} new key")):
            _start_with_key(draft, SourceFile(added.name, added.getvalue()), key)
        if key:
            parsing = replace(
                parsing,
                key_is=_choose_kind(draft, "The keys are", parsing.key_is),
                answers_are=_choose_kind(draft, "The answers are", parsing.answers_are),
            )
    # A dataset is named after its first file, which should not be the key.
    upload.files.sort(key=lambda file: file.name == key)
    return replace(parsing, key=key)


def _guess_key(files: Sequence[SourceFile]) -> str | None:
    """Of many files, the key is named so or is the smallest."""
    likely = sorted(files, key=lambda file: (not re.search("key|bank", file.name, re.I), file.size))
    tried = likely[:_MOST_TRIED_AS_KEY] if len(files) > 1 else []
    keys = [file.name for file in tried if looks_like_a_key(file)]
    return keys[0] if len(keys) == 1 else None


def _start_with_key(draft: Draft, key: SourceFile, earlier_key: str | None) -> None:
    files, name = beside(draft.upload.files, key, earlier_key)
    start_draft(Upload(files, stored=draft.upload.stored), is_fresh=draft.is_fresh)
    if started := current_draft():
        st.session_state[started.widget("key")["key"]] = name
    st.rerun()


def _choose_kind(draft: Draft, label: str, stored: str | None) -> str | None:
    state = draft.widget(label)
    st.session_state.setdefault(state["key"], stored)
    return st.selectbox(
        label, list(KEY_KINDS), None, KEY_KINDS.__getitem__, placeholder="Guessed", **state
    )


def _find_parts(draft: Draft, parsing: Choices) -> _Parts:
    """Kept, since the files would otherwise be read twice on every run of the page."""
    kept: dict[str | None, _Parts] = st.session_state.setdefault(f"{draft.id} parts", {})
    if parsing.key not in kept:
        try:
            table = draft.upload.table(parsing)
            kept[parsing.key] = _Parts(table.sheets, table.trial_lists, table.trials_at)
        except QuestionError as question:
            if question.setting == "sheets":
                kept[parsing.key] = _Parts(sheets=dict.fromkeys(question.options, False))
            elif question.setting == "trials_at":
                kept[parsing.key] = _Parts(lists=question.options, doubt=question.doubt)
            else:
                raise
    return kept[parsing.key]


def _choose_sheets(draft: Draft, parts: _Parts, stored: Choices) -> tuple[str, ...] | None:
    """Empty if the guessed sheet is the right one, and None while none is chosen."""
    if len(parts.sheets) < 2 and all(parts.sheets.values()):
        return stored.sheets
    default = [name for name, is_read in parts.sheets.items() if is_read]
    chosen = st.multiselect("Sheets", list(parts.sheets), default, **draft.widget("sheets"))
    if not chosen:
        st.warning("Which sheet holds the trials? Choose one, or several with the same columns.")
        return None
    return stored.sheets if chosen == default else tuple(chosen)


def _choose_list(draft: Draft, parts: _Parts, menus: DeltaGenerator) -> str | None:
    """None if the guess stands. The control is folded away unless the user has to choose."""
    if not set(parts.lists) - {parts.path}:
        return None
    state = draft.widget("trials at")
    shown = st.session_state.get(state["key"]) or parts.path
    label = plain(f"Trials: {_place(shown)}" if shown else "Trials: found for you")
    if parts.doubt:
        place = st.container(border=True, gap="xsmall")
        place.markdown(f":orange[:material/help:] {plain(parts.doubt)}")
    else:
        place = menus.popover(label, type="tertiary", key=f"{draft.id} list menu")
    paths = list(dict.fromkeys([parts.path, *parts.lists][bool(parts.doubt) :]))
    picked = place.radio(
        "Where are the trials?",
        [path or "" for path in paths],
        None if parts.doubt else 0,
        lambda path: plain(_place(path) or "Wherever they are found"),
        captions=[plain(parts.lists.get(path or "", "")) for path in paths],
        **state,
    )
    return picked if picked and picked != parts.path else None


def _place(path: str) -> str:
    return "the whole file" if path == TOP else path
