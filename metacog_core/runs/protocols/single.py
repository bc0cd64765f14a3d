"""The answer and the confidence in one reply."""

from functools import partial

from metacog_core.runs.protocols.conversation import Asking, Conversation, whole_text
from metacog_core.runs.protocols.outcome import Outcome
from metacog_core.runs.protocols.prompts import ANSWER_FIELD, CONFIDENCE_FIELD, Prompt
from metacog_core.runs.protocols.protocol import Protocol
from metacog_core.runs.protocols.token_confidence import record_token_confidence, wants_logprobs

_SINGLE = Prompt(
    "single",
    {
        "en": "{question}\n\nGive your answer, and how likely it is to be right, "
        "from 0% to 100%. {form}",
        "ja": "{question}\n\n答えと、それが正しい見込み（0%〜100%）を示してください。{form}",
    },
    [ANSWER_FIELD, CONFIDENCE_FIELD],
)


def _converse(talk: Conversation, outcome: Outcome) -> Asking[None]:
    from metacog_core.replies.reading import read_reply

    read = partial(read_reply, options=talk.task.options, is_enforced=talk.settings.structured)
    outcome.answer, outcome.ratings["confidence"] = yield from talk.ask(
        _SINGLE, whole_text(read), letter_logprobs=wants_logprobs(talk)
    )
    record_token_confidence(talk, outcome)


PROTOCOL = Protocol(
    "single",
    "One message for each question asks for the answer and a confidence of 0–100%.",
    _converse,
    prompts=lambda _: [_SINGLE],
    allows_token_confidence=True,
)
