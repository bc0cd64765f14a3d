"""The answer in one reply, and the confidence in the next."""

from metacog_core.runs.protocols.conversation import Asking, Conversation
from metacog_core.runs.protocols.outcome import Outcome
from metacog_core.runs.protocols.prompts import ANSWER, CONFIDENCE
from metacog_core.runs.protocols.protocol import Protocol
from metacog_core.runs.protocols.token_confidence import record_answer


def _converse(talk: Conversation, outcome: Outcome) -> Asking[None]:
    yield from record_answer(talk, outcome)
    outcome.ratings["confidence"] = yield from talk.ask_for_confidence()


PROTOCOL = Protocol(
    "two-turn",
    "The answer first, then a confidence of 0–100% in a second turn.",
    _converse,
    prompts=lambda _: [ANSWER, CONFIDENCE],
    allows_token_confidence=True,
)
