"""How a run asks its questions. `metacog run --help` reads this, so it imports nothing heavy."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from metacog_core.domain.bets import PENALTIES, checked_penalties
from metacog_core.domain.errors import MetacogError, check_range
from metacog_core.runs.client.messages import check_extra_body
from metacog_core.runs.protocols import PROTOCOLS

LANGUAGES = {"en": "English", "ja": "Japanese"}
STYLES = ("plain", "chain-of-thought")
CONTEXTS = ("with", "without")
PILOT_QUESTIONS, MOST_PILOT_QUESTIONS = 3, 20
# The usual values. Services differ, so any other word is sent too.
REASONING_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh")


@dataclass(frozen=True)
class Number:
    """A numeric setting. Its option, its field in the form and its check all come from this."""

    label: str
    help: str
    low: float
    high: float
    step: float = 1


NUMBERS = {
    "repeats": Number("Repeats", "Each repeat is one participant.", 1, 1000),
    "samples": Number("Samples", "How often the sampling protocol asks each question.", 2, 100),
    "guesses": Number(
        "Guesses", "How many guesses the per-option protocol asks for at an open question.", 2, 10
    ),
    "temperature": Number("Temperature", "The temperature of every request.", 0.0, 2.0, 0.1),
    "max_tokens": Number(
        "Token limit",
        "The longest reply. It is raised for a reasoning model that runs out.",
        1,
        1_000_000,
        64,
    ),
    "concurrency": Number("Concurrency", "How many requests go to a server at once.", 1, 128),
    "timeout": Number("Timeout (s)", "How many seconds to wait for a reply.", 0.1, 3600.0, 30.0),
}


@dataclass(frozen=True)
class Settings:
    protocol: str = "single"
    language: str = "en"
    style: str = "plain"
    structured: bool = False
    repeats: int = 1
    samples: int = 5
    temperature: float = 1.0
    max_tokens: int = 1024
    seed: int = 0
    concurrency: int = 4
    timeout: float = 120.0
    reasoning_effort: str = ""
    system: str = ""
    extra_body: dict[str, Any] = field(default_factory=dict)
    penalties: Sequence[float] = PENALTIES
    guesses: int = 4
    token_confidence: bool = False
    # Whether a question's context is shown, and the name of the prompts' variant.
    context: str = "with"
    variant: str = ""

    def __post_init__(self) -> None:
        for name, known in (("protocol", PROTOCOLS), ("style", STYLES), ("context", CONTEXTS)):
            if getattr(self, name) not in known:
                raise MetacogError(f"The {name} must be one of {', '.join(known)}.")
        for name, number in NUMBERS.items():
            what = f"The setting “{number.label}”"
            check_range(what, getattr(self, name), number.low, number.high)
        if self.reasoning_effort and not self.reasoning_effort.isidentifier():
            raise MetacogError("The reasoning effort must be one word, such as low or high.")
        object.__setattr__(self, "penalties", checked_penalties(self.penalties))
        protocol = PROTOCOLS[self.protocol]
        protocol.check(self)
        if self.structured and not protocol.allows_structured:
            raise MetacogError(
                f"The {protocol.name} protocol cannot read JSON. Turn structured output off."
            )

    @property
    def for_prompts(self) -> "Settings":
        """A language without prompts of its own starts from the English ones."""
        return self if self.language in LANGUAGES else replace(self, language="en")

    @property
    def reasons_first(self) -> bool:
        return self.style == "chain-of-thought"


def parse_extra_body(text: str) -> dict[str, Any]:
    """The message for bad JSON does not repeat it, in case it holds a key."""
    try:
        fields: dict[str, Any] = json.loads(text.strip() or "{}")
        json.dumps(fields, allow_nan=False)
    except (ValueError, RecursionError) as error:
        raise MetacogError(
            f"The extra request fields are not valid JSON ({error}). Write an object with double "
            'quotes, such as {"top_p": 0.9}.'
        ) from None
    check_extra_body(fields)
    return fields
