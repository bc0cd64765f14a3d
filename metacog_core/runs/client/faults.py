"""The ways in which a request fails, and what each calls for."""

from dataclasses import dataclass
from enum import Enum, auto

from metacog_core.domain.errors import MetacogError
from metacog_core.runs.client.messages import Reply


class Cause(Enum):
    """When an error fits several causes, the first one here is taken."""

    BAD_KEY = auto()
    CREDIT_RESERVED = auto()
    NO_CREDIT = auto()
    DAILY_QUOTA = auto()
    FILTERED = auto()
    OUT_OF_TOKENS = auto()
    LIMIT_TOO_LARGE = auto()
    PROMPT_TOO_LONG = auto()
    RATE_LIMIT = auto()
    UNKNOWN_MODEL = auto()
    NOT_FOUND = auto()
    NO_SERVER = auto()
    NOT_COMPATIBLE = auto()
    SERVER_ERROR = auto()
    TIMEOUT = auto()
    NO_CHOICES = auto()
    BROKEN_OFF = auto()
    NO_LOGPROBS = auto()
    NO_SCHEMA = auto()
    REJECTED = auto()


@dataclass(frozen=True)
class Remedy:
    # What the user is told if the run stops. {url}, {model} and {said} are filled in.
    advice: str
    # The trial's unscored reason, for a fault that may be one prompt's alone.
    unscored_reason: str = ""
    # How often the same request is sent before giving up on it.
    tries: int = 1
    # The server declines the prompt, as opposed to failing at it.
    is_refusal: bool = False


_KEEPS_FAILING = "The server at {url} keeps failing ({said}). Try again when it is back."
_SPENT = "The account's quota or credit is spent ({said}). Top it up, then resume."
_REJECTED = "rejected by the server"
_TOO_LONG = Remedy(
    "Even a short prompt does not fit the model's context ({said}). Shorten the system prompt, "
    "or lower the token limit.",
    "longer than the model's context",
    is_refusal=True,
)

REMEDIES = {
    # Servers quote parts of the key in this error, so their words are left out.
    Cause.BAD_KEY: Remedy("The server refused the API key, or needs one. Check the key."),
    Cause.CREDIT_RESERVED: Remedy(_SPENT),
    Cause.NO_CREDIT: Remedy(_SPENT),
    Cause.DAILY_QUOTA: Remedy(
        "The account's quota for this model is spent for today, or its plan has none ({said}). "
        "Resume when the quota is renewed, or change the plan."
    ),
    Cause.FILTERED: Remedy(
        "The server's content filter refuses even a harmless question ({said}). Check the system "
        "prompt, and the filter's settings.",
        "refused by the server's content filter",
        is_refusal=True,
    ),
    Cause.OUT_OF_TOKENS: Remedy("The model ran out of tokens ({said}). Raise the token limit."),
    Cause.LIMIT_TOO_LARGE: _TOO_LONG,
    Cause.PROMPT_TOO_LONG: _TOO_LONG,
    Cause.RATE_LIMIT: Remedy(
        "The server at {url} keeps refusing more requests ({said}). Resume later."
    ),
    Cause.UNKNOWN_MODEL: Remedy(
        "The server does not know the model “{model}” ({said}). Check its name."
    ),
    Cause.NOT_FOUND: Remedy(
        "Nothing was found there ({said}). Check the model, and that the URL ends in /v1."
    ),
    Cause.NO_SERVER: Remedy("No server answers at {url}. Check the URL, and start it."),
    Cause.NOT_COMPATIBLE: Remedy(
        "The server at {url} does not reply as an OpenAI-compatible one. Check the URL; it "
        "usually ends in /v1."
    ),
    Cause.SERVER_ERROR: Remedy(_KEEPS_FAILING, "the server failed on this prompt", tries=7),
    Cause.TIMEOUT: Remedy(
        "The server at {url} keeps failing ({said}). Check that it works, or allow a longer "
        "timeout.",
        "no reply within the timeout",
        tries=2,
    ),
    Cause.NO_CHOICES: Remedy(
        "The server at {url} answers without any reply from the model. Check that it is "
        "OpenAI-compatible, or try again later.",
        "the server sent no reply",
        tries=3,
    ),
    Cause.BROKEN_OFF: Remedy(_KEEPS_FAILING, "broken off by the server", tries=3),
    Cause.NO_LOGPROBS: Remedy(
        "The server gives no log probabilities for this model, which the logprob protocol needs "
        "({said}). Choose another model or server, or the sampling protocol.",
        "the server gave no log probabilities",
    ),
    Cause.NO_SCHEMA: Remedy(
        "The model refuses structured output ({said}). Run it without.",
        _REJECTED,
        tries=2,
        is_refusal=True,
    ),
    Cause.REJECTED: Remedy(
        "The server refused the request ({said}). Check the model, the settings and what the "
        "account may use.",
        _REJECTED,
        tries=2,
        is_refusal=True,
    ),
}


@dataclass(eq=False)
class RequestError(Exception):
    """One request failed. It holds nothing that contains the key."""

    cause: Cause
    # What happened, in the server's words if it gave any.
    said: str = ""
    retry_after: float | None = None
    # The token limit that the server says would fit.
    token_room: int | None = None
    # What the request could do without, by its name in `adaptations`.
    refused: str = ""
    partial_reply: Reply | None = None

    @property
    def remedy(self) -> Remedy:
        return REMEDIES[self.cause]

    @property
    def may_be_about_logprobs(self) -> bool:
        """Some servers reject a field without saying which."""
        return self.cause in (Cause.NO_LOGPROBS, Cause.REJECTED) or "logprob" in self.said.lower()

    @property
    def calls_for_waiting(self) -> bool:
        if self.cause is Cause.DAILY_QUOTA:
            return self.retry_after is not None
        return self.cause in (Cause.RATE_LIMIT, Cause.CREDIT_RESERVED)


class StopError(MetacogError):
    """No further request would fare better. `model` is set if the server does not know it."""

    def __init__(self, message: str, model: str = "") -> None:
        super().__init__(message)
        self.model = model
