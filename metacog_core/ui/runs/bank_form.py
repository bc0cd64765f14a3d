"""Choosing a question bank, its formats and the questions to ask, with a preview of them."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from metacog_core.domain.labels import ordered
from metacog_core.replies.picked_option import LETTERS
from metacog_core.runs.banks.bank import FORMATS, Bank, Question
from metacog_core.runs.banks.choosing import (
    choose_questions,
    default_formats,
    filtered,
    in_languages,
    languages_of,
    options_shown,
    unasked,
    usable_formats,
)
from metacog_core.runs.banks.reading import built_in_bank
from metacog_core.runs.design.repeating import bank_of
from metacog_core.runs.plan import Plan
from metacog_core.runs.protocols.prompts import fill
from metacog_core.ui.runs.bank_uploads import uploaded_bank
from metacog_core.ui.runs.factor_fields import BANK_LANGUAGES
from metacog_core.ui.shell.escaping import plain
from metacog_core.ui.shell.widgets import kept

_BUILT_IN, _OWN = "Built-in (100, model-written)", "A bank from a file"
_OF_THE_PLAN = "Those of the earlier plan"
_PREVIEWED = 2
# A longer question scrolls in a box of this height.
_LONG_CHARACTERS, _BOX_HEIGHT = 500, 260


def choose_bank_and_questions(
    form: str,
    *,
    needs_options: bool = False,
    languages: Sequence[str] = (),
    seed: int = 0,
    usual_limit: int | None = None,
    shows_preview: bool = False,
    earlier: Plan | None = None,
) -> tuple[Bank, Sequence[Question], list[str]]:
    left, right = st.columns([3, 5])
    sources = [*[_OF_THE_PLAN] * bool(earlier), _BUILT_IN, _OWN]
    source = left.selectbox("Questions", sources, **kept(f"{form} bank"))
    is_own, earlier = source == _OWN, earlier if source == _OF_THE_PLAN else None
    bank = bank_of(earlier) if earlier else uploaded_bank() if is_own else built_in_bank()
    st.session_state[BANK_LANGUAGES] = languages_of(bank.questions)
    usable = usable_formats(bank.questions, needs_options=needs_options)
    usual = default_formats(bank.questions, needs_options=needs_options)
    # A multiple-choice bank is asked as it was published, unless that would leave questions out.
    if is_own and all(question.fits("MC") for question in bank.questions):
        usual = ["MC"]
    if earlier:
        usual = [name for name in earlier.formats if name in usable]
    state = f"{form} {bank.name} {len(bank.questions)}"
    formats = right.multiselect(
        "Formats",
        usable,
        usual,
        format_func=FORMATS.__getitem__,
        help="Each format becomes a condition, and sets the chance of guessing right.",
        **kept(f"{state} {usable} {usual}"),
    )
    columns, wanted = st.columns([3, 3, 2]), []
    for column, label, field in zip(
        columns, ("Categories", "Levels"), ("category", "difficulty"), strict=False
    ):
        known = ordered(filter(None, (getattr(q, field) for q in bank.questions)), field)
        wanted.append(
            column.multiselect(
                label, known, placeholder="All", disabled=not known, **kept(f"{state} {field}")
            )
        )
    st.session_state.setdefault(f"{form} limit", usual_limit)
    limit = columns[2].number_input(
        "Number of questions",
        min_value=1,
        value=None,
        placeholder="All",
        help="This many questions, spread evenly over categories and levels.",
        **kept(f"{form} limit"),
    )
    candidates, untranslated = in_languages(filtered(bank.questions, *wanted), languages)
    questions = choose_questions(candidates, formats, limit=limit, seed=seed)
    for note in (left_out := [*untranslated, *unasked(candidates, formats)]):
        st.markdown(f":orange[{plain(note)}]")
    if questions:
        with st.expander("Preview the questions", expanded=is_own or shows_preview):
            _preview(form, questions, formats, seed)
    return replace(bank, notes=[*bank.notes, *left_out]), questions, formats


def _preview(form: str, questions: Sequence[Question], formats: Sequence[str], seed: int) -> None:
    """A few questions from across the bank, as the first repeat gets them."""
    asked = [(question, name) for question in questions for name in formats if question.fits(name)]
    columns = st.columns(_PREVIEWED)
    turn = f"{form} preview"
    if len(asked) > _PREVIEWED and st.button(
        "Show others", type="tertiary", icon=":material/cached:"
    ):
        st.session_state[turn] = st.session_state.get(turn, 0) + 1
    for place, column in enumerate(columns[: len(asked)]):
        start = place * len(asked) // min(len(asked), _PREVIEWED)
        question, name = asked[(start + st.session_state.get(turn, 0)) % len(asked)]
        options = options_shown(question, name, 1, seed)
        letter = f"{LETTERS[options.index(question.answer)]}. " if options else ""
        with column.container(gap="xsmall"):
            st.caption(plain(f"Item {question.id} · {FORMATS[name]}"))
            text = fill("{question}", question, options, "en")
            is_long = len(text) > _LONG_CHARACTERS
            st.container(height=_BOX_HEIGHT if is_long else "content", border=True).text(text)
            st.markdown(f"**Key:** {plain(letter + question.answer)}")
