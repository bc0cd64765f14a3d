"""The questions in JSON text: JSON Lines, an array, or a list inside one object."""

import json
import re
from collections.abc import Iterator
from typing import Any

from metacog_core.domain.errors import MetacogError
from metacog_core.domain.phrases import listed, quoted
from metacog_core.ingest.formats.json_values import is_list_of
from metacog_core.runs.banks.roles import names_role

Fields = dict[str, Any]
# A line with its fields, or with the reason why they cannot be read.
Numbered = tuple[int, Fields | str]

# What stands between objects: an array's brackets and commas, comments and code fences.
_BETWEEN = re.compile(r"(?:[\s,\[\]]+|(?://|#|```)[^\n]*)*+")
_DECODER = json.JSONDecoder(strict=False)
# Labels such as "Q:" and "A:" only mark the turns of a few-shot prompt.
_TURN_LABEL = re.compile(r"\s*(?:(?:q|a|question|answer|input|output)\s*:)?\s*", re.IGNORECASE)
_NEXT_OBJECT = re.compile(r"\}\s*,\s*\{")
_DEEPEST_LIST = 3
_MOST_FAULTS = 1000
_WRITE_OBJECTS = "Write one JSON object for each question."


def json_records(text: str) -> tuple[list[Numbered], str, list[str]]:
    """The records, what their numbers count, and notes."""
    records = list(_objects(text))
    readable = [fields for _, fields in records if isinstance(fields, dict)]
    if not readable:
        raise _refusal(text)
    if len(records) == 1 and (lists := dict(_question_lists(readable[0]))):
        longest = max(lists, key=lambda name: len(lists[name]))
        others = [name for name in lists if name != longest]
        notes = [f"Only the list {quoted(longest)} was read, and not {listed(others)}."]
        return list(enumerate(lists[longest], start=1)), "entry", notes * bool(others)
    if len({line for line, _ in records}) < len(records):
        return list(enumerate((fields for _, fields in records), start=1)), "entry", []
    return records, "line", []


def _objects(text: str) -> Iterator[Numbered]:
    """After a fault, reading goes on at the next line that opens an object at the same indent."""
    end, line, counted, faults = 0, 1, 0, 0
    while (start := _skip(text, end)) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            if (faults := faults + 1) > _MOST_FAULTS:
                raise MetacogError(
                    f"More than {_MOST_FAULTS:,} of its lines are not valid JSON, such as line "
                    f"{line:,}. {_WRITE_OBJECTS}"
                ) from None
            indent = re.sub(r"\S.*", "", text[text.rfind("\n", 0, start) + 1 : start])
            following = re.compile(rf"\n{indent}(?=\{{)").search(text, start)
            end = following.end() if following else len(text)
            hides_more = not following and _NEXT_OBJECT.search(text, start)
            yield line, "is not valid JSON" + ", so nothing after it was read" * bool(hides_more)
        else:
            yield line, value if isinstance(value, dict) else "is not a JSON object"


def _refusal(text: str) -> MetacogError:
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        return MetacogError(f"Line {error.lineno:,} is not valid JSON. {_WRITE_OBJECTS}")
    except (ValueError, RecursionError):
        return MetacogError(f"It is nested too deeply, or a number is too long. {_WRITE_OBJECTS}")
    return MetacogError(f"It holds no questions. {_WRITE_OBJECTS}")


def _skip(text: str, start: int) -> int:
    return between.end() if (between := _BETWEEN.match(text, start)) else start


def _question_lists(document: Fields, depth: int = 0) -> Iterator[tuple[str, list[Fields | str]]]:
    """The lists of questions in an object that is not itself a question, with their names."""
    values = list(document.values())
    question = next((document[key] for key in document if names_role(key, "question")), None)
    if isinstance(document.get("columns"), list) and is_list_of(document.get("data"), list):
        # This and the next two are the ways in which pandas and R write a whole table.
        yield "data", [dict(zip(document["columns"], r, strict=False)) for r in document["data"]]
    elif question is not None and is_list_of(values, list):
        yield "", [dict(zip(document, row, strict=False)) for row in zip(*values, strict=False)]
    elif question is not None and is_list_of(values, dict):
        yield "", [{name: document[name].get(key) for name in document} for key in question]
    elif question is not None:
        return
    elif is_list_of(values, dict) and any(names_role(key, "question") for key in values[0]):
        yield "", [{"id": key, **fields} for key, fields in document.items()]
    else:
        for name, value in document.items():
            if isinstance(value, dict) and depth < _DEEPEST_LIST:
                yield from ((name, found) for _, found in _question_lists(value, depth + 1))
            elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
                yield name, [_within(document, item) for item in value]


def _within(task: Fields, example: Any) -> Fields | str:
    """A BIG-bench task states once what all its examples ask, in the text to put around each."""
    if not isinstance(example, dict):
        return "is not a JSON object"
    shared = {"task_prefix": task["task_prefix"]} if "task_prefix" in task else {}
    before, after = (
        "" if _TURN_LABEL.fullmatch(text := str(task.get(f"example_{side}_prefix") or "")) else text
        for side in ("input", "output")
    )
    if (before or after) and isinstance(asked := example.get("input"), str) and asked.strip():
        return {**shared, **example, "input": before + asked + after}
    return {**shared, **example}
