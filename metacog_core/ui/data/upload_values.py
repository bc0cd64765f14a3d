"""The panel that shows what each role's values are read as, beside the numbers that follow."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from metacog_core.domain.errors import MetacogError
from metacog_core.domain.labels import order_is_known
from metacog_core.domain.phrases import quoted
from metacog_core.domain.trials import RATINGS, ROLES, Trials
from metacog_core.ingest.choices import Choices, QuestionError
from metacog_core.ingest.roles.guessing import has_key
from metacog_core.ingest.table import Table
from metacog_core.ingest.table_to_trials import with_coded_columns
from metacog_core.ingest.values.difficulty import MOST_LEVELS
from metacog_core.ingest.values.ratings import word_steps
from metacog_core.ui.data.upload_draft import Draft
from metacog_core.ui.data.upload_edits import edits_of, showing
from metacog_core.ui.data.upload_meanings import meanings_table
from metacog_core.ui.data.upload_order import level_rows, order_table
from metacog_core.ui.data.upload_rule import choose_rule
from metacog_core.ui.shell.escaping import plain

_CODED = ("correct", *RATINGS, "difficulty", "stimulus", "response", "chance")
_MIXED_SCALES = {None: "Ask me", "rescale": "Map it onto the longest", "keep": "Keep it as it is"}


@dataclass(frozen=True)
class Reading:
    """How far the files could be read: to the trials, or to a question that is still open."""

    choices: Choices
    trials: Trials | None = None
    question: QuestionError | None = None


def role_label(role: str) -> str:
    return role.replace("_", " ").capitalize()


def values_panel(draft: Draft, table: Table, roles: dict[str, str], reading: Reading) -> None:
    if not ("correct" in roles or has_key(roles)) or not (
        "confidence" in roles or "reply" in roles
    ):
        return
    edits, state = edits_of(draft), draft.widget("role shown")
    st.session_state.setdefault(state["key"], "correct")
    role, doubt = _in_doubt(table, roles, reading)
    if doubt and doubt not in edits.shown_doubts:
        edits.shown_doubts.add(doubt)
        st.session_state[state["key"]] = role
    offered = [r for r in dict.fromkeys((*_CODED, *ROLES)) if r in roles or r in _CODED[:2]]
    if st.session_state[state["key"]] not in offered:
        st.session_state[state["key"]] = "correct"
    with st.expander("What the values mean", expanded=bool(edits.shown_doubts)):
        role = st.pills(
            "Values of",
            offered,
            format_func=role_label,
            required=True,
            label_visibility="collapsed",
            **state,
        )
        left, right = st.columns([2, 1], gap="large")
        with left, st.container(gap="xsmall"):
            _role_table(draft, table, roles, role or "correct", reading)
        with right, st.container(horizontal=True):
            for label, figure in accuracy_and_confidence(reading.trials).items():
                st.metric(label, figure, width=150)


def accuracy_and_confidence(trials: Trials | None) -> dict[str, str | None]:
    if trials is None:
        return dict.fromkeys(("Accuracy", "Mean confidence"))
    accuracy, confidence = trials.means
    digits = 3 if trials.scale.high <= 1 else 2
    return {"Accuracy": f"{accuracy:.1%}", "Mean confidence": f"{confidence:.{digits}f}"}


def _in_doubt(table: Table, roles: dict[str, str], reading: Reading) -> tuple[str, str]:
    """The role whose table should be in front, and why. A guess that changes results counts."""
    if question := reading.question:
        if question.setting == "recode" and not question.answers:
            return question.role, question.doubt
        return "difficulty", question.doubt if question.setting == "difficulty_order" else ""
    if (trials := reading.trials) and "difficulty" in roles:
        levels = trials.frame["difficulty"].cat.categories
        given = trials.coding.level_orders.values()
        if len(levels) <= MOST_LEVELS and not order_is_known(levels, *given):
            return "difficulty", f"the order of {roles['difficulty']}"
    is_guessed = "confidence" in roles and "confidence" not in reading.choices.recode
    return "confidence", "words" if is_guessed and word_steps(table, roles) else ""


def _role_table(
    draft: Draft, table: Table, roles: dict[str, str], role: str, reading: Reading
) -> None:
    choices, question = reading.choices, reading.question
    record = partial(edits_of(draft).give_meanings, role, roles)
    if role == "correct":
        if "correct" not in roles and not {"response", "confidence"} <= roles.keys():
            st.caption(plain(f"Each reply is graded against {quoted(roles['stimulus'])}."))
            return
        choose_rule(
            draft, roles, choices, is_open=bool(question and question.setting == "correct_if")
        )
        if "correct" not in roles:
            return
    shown, coded = (table, roles) if role in roles else _from_replies(draft, table, roles, choices)
    if role not in coded:
        return
    is_ordered = role == "difficulty" and order_table(
        draft, roles, level_rows(table, roles, choices), choices
    )
    is_asked = question is not None and (question.setting, question.role) == ("recode", role)
    asked = list(question.options) if question and is_asked else []
    scale = reading.trials.scale if reading.trials else None
    meanings_table(
        draft, shown, coded, role, choices, record, asked, scale=scale, is_folded=is_ordered
    )
    if role == "confidence":
        st.selectbox(
            "If a part is on another scale",
            list(_MIXED_SCALES),
            format_func=_MIXED_SCALES.__getitem__,
            placeholder=_MIXED_SCALES[None],
            width=260,
            **showing(
                draft,
                "mixed scales",
                choices.mixed_scales,
                partial(edits_of(draft).set, "mixed_scales", roles),
            ),
        )


def _from_replies(
    draft: Draft, table: Table, roles: dict[str, str], choices: Choices
) -> tuple[Table, dict[str, str]]:
    """Reading the replies is slow, so their columns are kept while only meanings are edited."""
    key = draft.widget("replies")["key"]
    needs = (choices.parsing, roles, choices.recode.get("stimulus"), choices.mixed_scales)
    if st.session_state.get(key, (None,))[0] != needs:
        try:
            st.session_state[key] = (needs, with_coded_columns(table, roles, choices))
        except MetacogError:  # It is shown above, where the files were read.
            return table, roles
    found: tuple[Table, dict[str, str]] = st.session_state[key][1]
    return found
