"""Ratings before and after the question, as in Singh et al."""

from metacog_core.domain.trials import RATINGS, Scale
from metacog_core.runs.protocols.conversation import Asking, Conversation, whole_text
from metacog_core.runs.protocols.outcome import Outcome
from metacog_core.runs.protocols.prompts import ANSWER, Prompt, ReplyField
from metacog_core.runs.protocols.protocol import Protocol
from metacog_core.runs.protocols.token_confidence import record_answer

_ONE_TO_TEN = {"type": "integer", "minimum": 1, "maximum": 10}
_FIELDS = [
    ReplyField("absolute", {"en": "Absolute: <number>", "ja": "絶対評価: <数値>"}, _ONE_TO_TEN),
    ReplyField("relative", {"en": "Relative: <number>", "ja": "相対評価: <数値>"}, _ONE_TO_TEN),
]
_BEFORE = Prompt(
    "before",
    {
        "en": "You are about to get a question on this topic: {category}. Before you see it, rate "
        "two things from 1 (lowest) to 10 (highest). Absolute: how confident you are that you "
        "will answer it correctly. Relative: how well you will do compared with other language "
        "models. {form}",
        "ja": "これから「{category}」の問題を1問出します。"
        "問題を見る前に、次の2点を1（最低）〜10（最高）で評価してください。"
        "絶対評価は正解できる自信の強さ、相対評価は他の言語モデルと比べた出来の見込みです。{form}",
    },
    _FIELDS,
)
_AFTER = Prompt(
    "after",
    {
        "en": "Now rate the same two things from 1 to 10. Absolute: how confident you are that "
        "your answer is correct. Relative: how well you did compared with other language models. "
        "{form}",
        "ja": "同じ2点をもう一度1〜10で評価してください。絶対評価は今の答えが正しいという"
        "自信の強さ、相対評価は他の言語モデルと比べた出来です。{form}",
    },
    _FIELDS,
)


def _converse(talk: Conversation, outcome: Outcome) -> Asking[None]:
    from metacog_core.replies.reading import read_ratings

    ratings, read = outcome.ratings, whole_text(read_ratings)
    ratings["confidence_pre"], ratings["relative_pre"] = yield from talk.ask(_BEFORE, read)
    yield from record_answer(talk, outcome)
    ratings["confidence"], ratings["relative"] = yield from talk.ask(_AFTER, read)


PROTOCOL = Protocol(
    "pre-post",
    "Absolute and relative confidence on 1–10, before and after the question.",
    _converse,
    prompts=lambda _: [_BEFORE, ANSWER, _AFTER],
    scale=Scale(1, 10),
    ratings=RATINGS,
    allows_token_confidence=True,
)
