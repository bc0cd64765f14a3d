"""Tokens, and what they cost."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import quoted
from metacog_core.runs.client.messages import Reply, Request

_MILLION = 1_000_000
_TOKENS_AROUND_A_MESSAGE = 8
# The names of the two prices in a list of models, and the tokens that they are for. The first
# are OpenRouter's, and the second Together's.
_LISTED_AS = (("prompt", "completion", 1), ("input", "output", _MILLION))


@dataclass(frozen=True)
class Tokens:
    sent: float = 0
    written: float = 0
    # Whether some were guessed from the length of the text, because the server gave no count.
    is_guessed: bool = False

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(
            self.sent + other.sent,
            self.written + other.written,
            self.is_guessed or other.is_guessed,
        )


@dataclass(frozen=True)
class Price:
    """For a million tokens, in the currency of the budget."""

    sent: float
    written: float

    def __post_init__(self) -> None:
        if not all(0 <= price < math.inf for price in (self.sent, self.written)):
            raise MetacogError("A price must be a number that is 0 or more.")

    def __str__(self) -> str:
        return f"{self.sent:g} in and {self.written:g} out"

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            sent, written = map(float, text.split(","))
        except ValueError:
            raise MetacogError(
                f"The price cannot be {quoted(text)}. Give that of a million tokens in and out, "
                "such as 2.5,10."
            ) from None
        return cls(sent, written)

    def of(self, tokens: Tokens) -> float:
        return (tokens.sent * self.sent + tokens.written * self.written) / _MILLION


def listed_price(model: Mapping[str, Any]) -> Price | None:
    """The price in an entry of a server's list of models. OpenRouter's -1 means that it varies."""
    for sent, written, tokens in _LISTED_AS:
        with suppress(LookupError, TypeError, ValueError, MetacogError):
            prices = (float(model["pricing"][name]) * _MILLION / tokens for name in (sent, written))
            return Price(*(round(price, 9) for price in prices))
    return None


def guess_tokens(text: str) -> float:
    """About four Latin letters make a token, and so does one Japanese character."""
    latin = len(text.encode("ascii", "ignore"))
    return _TOKENS_AROUND_A_MESSAGE + latin / 4 + len(text) - latin


def guess_tokens_sent(request: Request) -> int:
    return round(sum(guess_tokens(message["content"]) for message in request.messages))


def tokens_used(reply: Reply, guessed_sent: int = 0) -> Tokens:
    """What a reply is charged for, with the attempts at it that were thrown away."""
    sent, written = reply.prompt_tokens, reply.completion_tokens
    said = reply.reasoning + reply.text
    is_guessed = bool(said) and None in (sent, written)
    if sent is None:
        sent = guessed_sent if said else 0
    if written is None:
        written = round(guess_tokens(said)) if said else 0
    attempts = 2 if reply.discarded_tokens else 1
    written += reply.unlisted_tokens + reply.discarded_tokens
    return Tokens(sent * attempts, written, is_guessed)


def total_cost(tokens: Iterable[tuple[str, Tokens]], prices: Mapping[str, Price]) -> float:
    """The cost of each model's tokens together. A model without a price adds nothing."""
    return sum(prices[model].of(own) for model, own in tokens if model in prices)


def money(amount: float) -> str:
    """Two decimals, or as many as a small amount needs to show three digits."""
    decimals = 2 if not 0 < amount < 1 else 2 - math.floor(math.log10(amount))
    whole, _, fraction = f"{amount:,.{decimals}f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2}"
