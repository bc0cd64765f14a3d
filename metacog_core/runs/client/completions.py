"""Reads a chat completion as a Reply, with the model's thinking set apart from its answer."""

from dataclasses import replace
from typing import Any

from metacog_core.replies.reading import REFUSAL
from metacog_core.replies.reasoning import split_reasoning
from metacog_core.replies.unreadable import UnreadableReplyError
from metacog_core.runs.client.answer_tokens import answer_tokens, letter_token
from metacog_core.runs.client.faults import Cause, RequestError
from metacog_core.runs.client.messages import Logprobs, Reply, Request
from metacog_core.runs.client.services import FINISH_REASONS, Ending


def read_completion(body: Any, request: Request, *, token_limit: int | None) -> Reply:
    """Raises RequestError if the body holds no reply, or one that may be incomplete."""
    try:
        return _read(body, request, token_limit)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise RequestError(Cause.NO_CHOICES, "the reply has no readable choice") from None


def _read(body: dict[str, Any], request: Request, token_limit: int | None) -> Reply:
    choice, usage = body["choices"][0], body.get("usage") or {}
    # Some servers give no finish reason, and then only the count shows that a reply was cut off.
    is_at_limit = token_limit and (_count(usage, "completion_tokens") or 0) >= token_limit
    finish = str(choice.get("finish_reason") or ("length" if is_at_limit else "stop"))
    # Gemini adds a detail after a colon.
    ending = FINISH_REASONS.get(finish.partition(":")[0].lower())
    message = choice["message"] if ending is Ending.COMPLETE else choice.get("message") or {}
    reasoning, text = _reasoning_and_answer(message)
    is_refused = ending is Ending.REFUSED or bool(message.get("refusal"))
    reply = Reply(
        text=text,
        refusal=REFUSAL if is_refused else "",
        is_cut_off=ending is Ending.TOKEN_LIMIT,
        reported_model=str(body.get("model") or ""),
        prompt_tokens=_count(usage, "prompt_tokens"),
        completion_tokens=_count(usage, "completion_tokens"),
        reasoning=reasoning,
        reasoning_tokens=_reasoning_tokens(usage),
        unlisted_tokens=_unlisted_tokens(usage),
    )
    if ending is None:
        said = f"the reply ended with the finish reason {finish[:60]}"
        raise RequestError(Cause.BROKEN_OFF, said, partial_reply=reply)
    tokens = _tokens(choice)
    has_logprobs = any(top for _, top in tokens)
    if request.logprobs and text.strip() and not is_refused and not has_logprobs:
        raise RequestError(Cause.NO_LOGPROBS, "its reply has none", partial_reply=reply)
    kept = answer_tokens(tokens, text, reasoning)
    if not request.letter_logprobs:
        return replace(reply, logprobs=[(token, top) for token, top in kept if top])
    if not has_logprobs:
        return replace(reply, why_no_logprobs="the server gave no log probabilities")
    try:
        # Only this token is kept, so a long reply adds no more to the journal than a short one.
        return replace(reply, logprobs=letter_token(kept, text))
    except UnreadableReplyError as not_found:
        return replace(reply, why_no_logprobs=str(not_found))


def _reasoning_and_answer(message: dict[str, Any]) -> tuple[str, str]:
    content = message.get("content") or message.get("refusal") or ""
    thoughts = [message.get("reasoning_content") or message.get("reasoning")]
    if isinstance(content, list):  # Mistral sends thinking as a part of the content.
        thoughts += [part.get("thinking") for part in content]
    marked, rest = split_reasoning(_text_of(content))
    reasoning = "\n\n".join(filter(None, (_text_of(part).strip() for part in [*thoughts, marked])))
    return reasoning, rest


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(_text_of(part) for part in content)
    return str((content.get("text") if isinstance(content, dict) else content) or "")


def _tokens(choice: dict[str, Any]) -> Logprobs:
    return [
        (
            str(token["token"]),
            [
                (str(other["token"]), float(other["logprob"]))
                for other in token.get("top_logprobs") or []
                if other["logprob"] is not None
            ],
        )
        for token in (choice.get("logprobs") or {}).get("content") or []
    ]


def _reasoning_tokens(usage: dict[str, Any]) -> int | None:
    count = _count(usage.get("completion_tokens_details") or {}, "reasoning_tokens")
    return _count(usage, "reasoning_tokens") if count is None else count


def _unlisted_tokens(usage: dict[str, Any]) -> int:
    total, sent, written = (
        _count(usage, name) for name in ("total_tokens", "prompt_tokens", "completion_tokens")
    )
    if total is None or sent is None or written is None:
        return 0
    return max(total - sent - written, 0)


def _count(usage: dict[str, Any], name: str) -> int | None:
    count = usage.get(name)
    return count if isinstance(count, int) else None
