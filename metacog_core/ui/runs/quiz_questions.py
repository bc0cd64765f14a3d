"""The forms in which a person answers one question of a quiz."""

import streamlit as st

from metacog_core.domain.errors import MetacogError
from metacog_core.runs.plan import Task
from metacog_core.runs.quiz import LONGEST_ANSWER, Quiz
from metacog_core.ui.runs.quiz_points import points_text
from metacog_core.ui.shell.escaping import plain

_DECISIONS = {"Bet": True, "Pass": False}


def ask(quiz: Quiz, ticket: str, task: Task) -> None:
    """In the game, the bets are final before a confidence is asked for, so it cannot guide them."""
    key = f"{quiz.id} {ticket} {task.number}"
    if not quiz.plan.penalties:
        _ask_answer_and_confidence(quiz, ticket, task, key)
    elif (answer := quiz.answer_bet_on(ticket, task.number)) is None:
        _ask_answer_and_bets(quiz, ticket, task, key)
    else:
        _ask_confidence(quiz, ticket, task, key, answer)


def _ask_answer_and_confidence(quiz: Quiz, ticket: str, task: Task, key: str) -> None:
    with st.form(key, border=False):
        answer, confidence = _answer(task, key), _confidence(key)
        if not st.form_submit_button("Next", type="primary"):
            return
    quiz.answer(ticket, task.number, answer, _given(confidence))
    st.rerun()


def _ask_answer_and_bets(quiz: Quiz, ticket: str, task: Task, key: str) -> None:
    with st.form(key, border=False):
        answer = _answer(task, key)
        with st.container(gap="xsmall"):
            st.markdown("A bet wins 1 point if you are right. A pass scores 0.")
            bets = [_decision(penalty, key) for penalty in quiz.plan.penalties]
        if not st.form_submit_button("Next", type="primary"):
            return
    quiz.place_bets(ticket, task.number, answer, bets)
    st.rerun()


def _ask_confidence(quiz: Quiz, ticket: str, task: Task, key: str, answer: str) -> None:
    with st.form(f"{key} last", border=False):
        _question(task)
        st.markdown(f"You answered: {plain(answer)}")
        confidence = _confidence(key)
        if not st.form_submit_button("Next", type="primary"):
            return
    quiz.state_confidence(ticket, task.number, _given(confidence))
    st.rerun()


def _question(task: Task) -> None:
    if task.question.context:
        st.text(task.question.context)
    st.subheader("  \n".join(map(plain, task.question.text.splitlines())), anchor=False)


def _answer(task: Task, key: str) -> str:
    _question(task)
    if task.options:
        return st.radio("Your answer", task.options, None, plain, key=f"{key} option") or ""
    return st.text_input(
        "Your answer", max_chars=LONGEST_ANSWER, autocomplete="off", key=f"{key} text"
    )


def _decision(penalty: float, key: str) -> bool | None:
    stake = f"Lose {points_text(penalty)} if wrong"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"Lose **{points_text(penalty)}** if wrong", width=180)
        # Required, so that a double tap does not take the choice back.
        choice = st.segmented_control(
            stake,
            _DECISIONS,
            required=True,
            label_visibility="collapsed",
            key=f"{key} bet {penalty}",
        )
    return None if choice is None else _DECISIONS[choice]


def _confidence(key: str) -> int | None:
    # Buttons, since a slider would have to start somewhere and so suggest a value.
    return st.pills(
        "How likely is it that you are right?",
        range(0, 101, 10),
        required=True,
        format_func="{}%".format,
        wrap=True,
        key=f"{key} confidence",
    )


def _given(confidence: int | None) -> int:
    if confidence is None:
        raise MetacogError("Choose how likely it is that you are right.")
    return confidence
