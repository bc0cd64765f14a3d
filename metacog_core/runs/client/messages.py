"""What is sent to a model, and what comes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from metacog_core.domain.errors import MetacogError
from metacog_core.replies.unreadable import CUT_OFF

# When a reasoning model runs out of tokens, its limit is raised up to this many.
TOKEN_LIMIT_CAP = 32_768
_FIELDS_SET_BY_THE_RUN = ("model", "messages", "stream", "n")

# For each token: its text, and the likeliest tokens in its place with their log probabilities.
Logprobs = Sequence[tuple[str, Sequence[tuple[str, float]]]]


@dataclass(frozen=True)
class Request:
    # Names the request within its trial.
    step: str
    model: str
    messages: list[dict[str, str]]
    temperature: float
    max_tokens: int
    seed: int
    schema: dict[str, Any] | None = None
    logprobs: bool = False
    reasoning_effort: str | None = None
    # The user's own fields. They are sent as they are, and replace ours of the same name.
    extra_body: Mapping[str, Any] = field(default_factory=dict)
    # The name that the server knows the model by, if the run calls it something else.
    served_name: str = ""
    # Asks for the log probabilities at the answer's letter. Unlike `logprobs`, it can do without.
    letter_logprobs: bool = False


@dataclass(frozen=True)
class Reply:
    """Journals store a reply by these names, so a new field needs a default."""

    # The answer, without the thinking that came before it.
    text: str = ""
    # Why the model or its server declined this one request, if it did.
    refusal: str = ""
    is_cut_off: bool = False
    reported_model: str = ""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    # Of the answer's tokens only.
    logprobs: Logprobs = ()
    reasoning: str = ""
    reasoning_tokens: int | None = None
    # Why the reply broke off or never came, other than at the token limit.
    interruption: str = ""
    # The server's own words about a refusal or an interruption.
    server_message: str = ""
    # The token limit that was sent, which may differ from the one requested.
    token_limit: int | None = None
    # Tokens that the model wrote in earlier, incomplete attempts at this reply.
    discarded_tokens: int = 0
    # Tokens that the server counts only in its total, as Gemini does with thinking.
    unlisted_tokens: int = 0
    # Why `logprobs` is empty, if the request had `letter_logprobs`.
    why_no_logprobs: str = ""

    @property
    def why_incomplete(self) -> str:
        return self.interruption or (CUT_OFF if self.is_cut_off else "")

    @property
    def is_complete(self) -> bool:
        return not self.why_incomplete


def check_extra_body(extra_body: object) -> None:
    if not isinstance(extra_body, Mapping):
        raise MetacogError(
            'The extra request fields must be a JSON object, such as {"top_p": 0.9}.'
        )
    for name in _FIELDS_SET_BY_THE_RUN:
        if name in extra_body:
            raise MetacogError(f"The run sets the request field “{name}” itself. Leave it out.")
