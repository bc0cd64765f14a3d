"""Finds the objects in JSON text, whether it is an array, JSON Lines or a single object."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeGuard

from metacog_core.domain import limits
from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import quoted, valid_text
from metacog_core.ingest.formats.content import cut_off
from metacog_core.ingest.formats.text import Text
from metacog_core.runtime.progress import advance

# What may stand between objects: commas, and the comments and code fences of a pasted file.
BETWEEN = r"(?:[\s,]+|(?://|#|```)[^\r\n]*(?=[\r\n])|```$)*+"
_NEXT_MARK = re.compile(BETWEEN + r"(\S?)")
_DECODER = json.JSONDecoder(strict=False)


def json_objects(text: Text) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each outermost object, with the line that it starts on."""
    _check_sizes(text)
    line, open_arrays = 1, 0
    for part in _whole_objects(text):
        start = end = 0
        while found := _NEXT_MARK.match(part, end):
            line += _line_ends(part, start, found.start(1))
            start, end = found.span(1)
            if not found[1]:
                break
            if found[1] in "[]":
                open_arrays += 1 if found[1] == "[" else -1
                if open_arrays > limits.NESTING:
                    raise limits.deep_nesting(line)
                continue
            value, end = _decode(part, start, line)
            advance(line / (text.line_count + 1), f"Reading {quoted(text.name)}")
            yield line, value
    if open_arrays > 0:
        raise cut_off(f"its JSON breaks off on line {line:,}")


def as_cell(value: Any) -> str:
    if isinstance(value, str):
        return value if value.isascii() else valid_text(value)
    if value is None or type(value) in (int, float):
        return "" if value is None else repr(value)
    return as_cell(json.dumps(value, ensure_ascii=False, default=str))


def is_list_of(values: Any, kind: type) -> TypeGuard[list[Any]]:
    """An empty list is not."""
    return isinstance(values, list) and bool(values) and all(isinstance(v, kind) for v in values)


def _check_sizes(text: Text) -> None:
    """Refuse what is too large to be held whole, before any of it is."""
    characters = parts = 0
    line, in_text, before = 1, False, ""
    is_array = text.start.lstrip().startswith("[")
    for block in text.blocks():
        if _is_between_lines(before, block):
            characters, parts, in_text = 0, 0, False
        quotes = block.count('"')
        if "\\" in block:
            quotes -= block.replace("\\\\", "").count('\\"')
        if in_text and not quotes and len(block) > limits.ROW_BYTES:
            raise limits.long_cell(f"line {line:,}")
        in_text ^= quotes % 2 == 1
        characters, line, before = characters + len(block), line + block.count("\n"), block[-100:]
        parts += block.count("{") + (0 if is_array else block.count("["))
        limits.check_json(characters, parts, is_array=is_array)


def _is_between_lines(before: str, block: str) -> bool:
    return before.rstrip().endswith("}") and block.startswith("{")


def _whole_objects(text: Text) -> Iterator[str]:
    """The text, cut only between two objects of JSON Lines, so that it is not all held at once."""
    held: list[str] = []
    for block in text.blocks():
        if held and _is_between_lines(held[-1], block):
            yield "".join(held)
            held = []
        held.append(block)
    held = ["".join(held)]
    yield held[0]


def _decode(text: str, start: int, line: int) -> tuple[dict[str, Any], int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
    except RecursionError:
        raise limits.deep_nesting(line) from None
    except ValueError as error:
        wrong_at = getattr(error, "pos", start)
        line += _line_ends(text, start, wrong_at)
        if "Unterminated" in str(error) or re.fullmatch(r"[\w.+-]*", text[wrong_at:].strip()):
            raise cut_off(f"its JSON breaks off on line {line:,}") from None
        reason = getattr(error, "msg", "a number is too long")
        raise MetacogError(
            f"Line {line:,} is not valid JSON ({reason}). Correct or remove it."
        ) from None
    if not isinstance(value, dict):
        raise MetacogError(
            f"Line {line:,} has a bare value. Each row must be a JSON object, with a field for "
            "each column."
        )
    return value, end


def _line_ends(text: str, start: int, end: int) -> int:
    return text.count("\n", start, end) or text.count("\r", start, end)
