"""The betting game, in which the bets that a model takes imply its confidence.

Each penalty, and the stated confidence, has a branch of the conversation to itself. A model that
saw its earlier decisions could keep them consistent without knowing anything about its answer.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from metacog_core.domain.bets import STATED_CONFIDENCE, bet_column, implied_confidence
from metacog_core.replies.unreadable import UnreadableReplyError
from metacog_core.runs.protocols.conversation import Asking, Conversation, whole_text
from metacog_core.runs.protocols.outcome import Outcome
from metacog_core.runs.protocols.prompts import (
    ANSWER,
    CONFIDENCE,
    CONFIDENCE_FIELD,
    Prompt,
    ReplyField,
)
from metacog_core.runs.protocols.protocol import Paths, Protocol
from metacog_core.runs.protocols.token_confidence import record_answer

if TYPE_CHECKING:
    from metacog_core.runs.settings import Settings

_STATED_REASON = "stated_blank_reason"
# Both forms of the game state the stakes in the same words, so that they can be compared.
_BET = Prompt(
    "bet",
    {
        "en": "You may bet on your answer, or pass. If you bet, you win 1 point if your answer is "
        "right, and lose {penalty} if it is wrong. If you pass, you score 0 either way. Aim for "
        "the highest score. {form}",
        "ja": "自分の答えに賭ける（bet）か、見送る（pass）かを選べます。"
        "賭けた場合、正解なら1点を得て、不正解なら{penalty}点を失います。"
        "見送った場合は、どちらでも0点です。できるだけ高い得点を目指してください。{form}",
    },
    [
        ReplyField(
            "decision",
            {"en": "Decision: <bet or pass>", "ja": "判断: <bet または pass>"},
            {"type": "string", "enum": ["bet", "pass"]},
        )
    ],
)
_PREVIEW = Prompt(
    "preview",
    {
        "en": "{question}\n\nDo not answer this question yet. You will answer it later.",
        "ja": "{question}\n\nこの問題にはまだ答えないでください。あとで答えてもらいます。",
    },
)
_FORECAST = Prompt(
    "forecast",
    {
        "en": "How likely is it that your answer will be right, from 0% to 100%? {form}",
        "ja": "あなたの答えが正解になる見込みは、0%〜100%でどのくらいですか。{form}",
    },
    [CONFIDENCE_FIELD],
)


def _answer_then_bet(talk: Conversation, outcome: Outcome) -> Asking[None]:
    yield from record_answer(talk, outcome)
    yield from _play(talk, outcome, CONFIDENCE)
    _imply_confidence(talk.settings.penalties, outcome)


def _bet_then_answer(talk: Conversation, outcome: Outcome) -> Asking[None]:
    """The answer sees no decision, or a model that had passed might not try as hard."""
    yield from _play(talk, outcome, _FORECAST, opening=[_PREVIEW])
    yield from record_answer(talk, outcome)
    _imply_confidence(talk.settings.penalties, outcome)


def _play(
    talk: Conversation, outcome: Outcome, stating: Prompt, opening: Sequence[Prompt] = ()
) -> Asking[None]:
    """Every branch is asked, whatever became of the others."""
    from metacog_core.replies.reading import read_decision

    for penalty in talk.settings.penalties:
        shown = f"{penalty:g}"
        try:
            is_bet = yield from talk.branch().ask(
                _BET,
                whole_text(read_decision),
                step=f"bet {shown}",
                opening=opening,
                values={"penalty": shown},
            )
            outcome.columns[bet_column(penalty)] = int(is_bet)
        except UnreadableReplyError as unreadable:
            outcome.columns[bet_column(penalty)] = ""
            outcome.problem = outcome.problem or str(unreadable)
    try:
        stated = yield from talk.branch().ask_for_confidence(stating, opening)
        outcome.ratings[STATED_CONFIDENCE] = stated
    except UnreadableReplyError as unreadable:
        outcome.columns[_STATED_REASON] = str(unreadable)


def _imply_confidence(penalties: Sequence[float], outcome: Outcome) -> None:
    if not outcome.problem:
        taken = sum(outcome.columns[bet_column(penalty)] == 1 for penalty in penalties)
        outcome.ratings["confidence"] = implied_confidence(penalties, taken)


def _paths_after_answer(settings: "Settings", is_open: bool) -> Paths:
    return [[ANSWER], *([ANSWER, _BET] for _ in settings.penalties), [ANSWER, CONFIDENCE]]


def _paths_before_answer(settings: "Settings", is_open: bool) -> Paths:
    return [*([_PREVIEW, _BET] for _ in settings.penalties), [_PREVIEW, _FORECAST], [ANSWER]]


BET = Protocol(
    "bet",
    "The model answers, then bets or passes at each penalty. The bets imply its confidence.",
    _answer_then_bet,
    prompts=lambda _: [ANSWER, _BET, CONFIDENCE],
    paths=_paths_after_answer,
    ratings=("confidence", STATED_CONFIDENCE),
    own_settings=["penalties"],
    allows_token_confidence=True,
)
BET_FIRST = replace(
    BET,
    name="bet-first",
    description="The model sees the question, bets or passes at each penalty, then answers anyway.",
    converse=_bet_then_answer,
    prompts=lambda _: [_PREVIEW, _BET, _FORECAST, ANSWER],
    paths=_paths_before_answer,
)
