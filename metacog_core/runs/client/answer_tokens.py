"""Finds the answer's tokens among those of a reply.

Ollama and SGLang give log probabilities for all that the model wrote, even when they send its
thinking in a field of its own. A letter in the thinking must not be scored as the answer.
"""

import re
from itertools import accumulate

from metacog_core.replies.letter_position import position_of_letter
from metacog_core.replies.reasoning import split_reasoning
from metacog_core.replies.unreadable import UnreadableReplyError
from metacog_core.runs.client.messages import Logprobs

# Such as <|im_end|> or </s>, which servers leave out of the text.
_SPECIAL_TOKEN = re.compile(r"\s*(?:<[^<>\s]{2,40}>\s*)?")
# Part of a character, as some servers write it.
_BYTE = re.compile(r"(?:<0x|\\x)[0-9A-Fa-f]{2}")


def answer_tokens(tokens: Logprobs, answer: str, reasoning: str) -> Logprobs:
    """Gives none if the answer is empty, or its tokens cannot be told from the thinking."""
    answer = _without_spaces(answer)
    if not answer or not tokens:
        return ()
    if _spelling(_without_ending(tokens)) == answer:
        return tokens
    after = _after_thinking(tokens, reasoning)
    rest = _without_ending(tokens if after is None else after)
    if (spelling := _spelling(rest)).endswith(answer):
        return _tokens_from(rest, len(spelling) - len(answer))
    # Tokens that hold part of a character do not spell the answer, and may still be its own.
    return () if reasoning and after is None else rest


def letter_token(tokens: Logprobs, answer: str) -> Logprobs:
    """Of the answer's tokens, only the one that gives the letter of the chosen option.

    Tokens that hold parts of characters do not spell the text, so the letter is found by counting
    how often it has come before.
    """
    position = position_of_letter(answer)
    letter = answer[position]
    holders = [
        (token, top)
        for token, top in _without_ending(tokens)
        for _ in range(_BYTE.sub("", token).count(letter))
    ]
    if len(holders) != answer.count(letter):
        raise UnreadableReplyError("the server's tokens do not match the reply")
    return [holders[answer.count(letter, 0, position)]]


def _after_thinking(tokens: Logprobs, reasoning: str) -> Logprobs | None:
    """None if no thinking is found among the tokens."""
    spelling = _spelling(tokens)
    if (rest := _outside_markers(tokens)) != spelling:
        after = _tokens_from(tokens, len(spelling) - len(rest))
        thinking = tokens[: len(tokens) - len(after)]
        return () if _outside_markers(thinking) or not spelling.endswith(rest) else after
    thought = _without_spaces(reasoning)
    if thought and (start := spelling.find(thought)) >= 0:
        return _tokens_from(tokens, start + len(thought))
    return None


def _outside_markers(tokens: Logprobs) -> str:
    return _without_spaces(split_reasoning("".join(token for token, _ in tokens))[1])


def _tokens_from(tokens: Logprobs, position: int) -> Logprobs:
    """The tokens from the one that holds this position of their spelling."""
    ends = accumulate(len(_without_spaces(token)) for token, _ in tokens)
    return [token for token, end in zip(tokens, ends, strict=True) if end > position]


def _without_ending(tokens: Logprobs) -> Logprobs:
    kept = list(tokens)
    while kept and _SPECIAL_TOKEN.fullmatch(kept[-1][0]):
        kept.pop()
    return kept


def _spelling(tokens: Logprobs) -> str:
    return _without_spaces("".join(token for token, _ in tokens))


def _without_spaces(text: str) -> str:
    return "".join(text.split())
