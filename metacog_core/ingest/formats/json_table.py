"""Reads JSON and JSON Lines. A nested field is named by its path, as in `result.confidence`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import chain, islice, repeat
from typing import Any

from metacog_core.domain import limits
from metacog_core.domain.labels import unused_name
from metacog_core.domain.phrases import listed, quoted
from metacog_core.domain.trials import SCALE_COLUMN
from metacog_core.ingest.choices import QuestionError
from metacog_core.ingest.formats.file_format import FileFormat
from metacog_core.ingest.formats.harness_log import is_harness_sample, read_harness_samples
from metacog_core.ingest.formats.inspect_log import is_inspect_log, read_inspect_log
from metacog_core.ingest.formats.json_trials import (
    TOP,
    Place,
    Record,
    guess_path,
    holders_at,
    keyed_entries,
    places_in,
)
from metacog_core.ingest.formats.json_values import BETWEEN, as_cell, is_list_of, json_objects
from metacog_core.ingest.formats.table_builder import TableBuilder
from metacog_core.ingest.formats.text import Text
from metacog_core.ingest.roles.column_names import clear_names, names_confidence, short_name
from metacog_core.ingest.table import LIST_COLUMNS, Table

_ENTRY, _LIST = LIST_COLUMNS
_SAMPLE_SIZE = 50


def is_json(text: Text) -> bool:
    """A CSV file can start with a bracket too, as in "[ID],correct"."""
    return bool(re.match(BETWEEN + r'(?:\{\s*(?:["\'}]|$)|\[\s*(?:[{\[\]"0-9]|$))', text.start))


def read_json(text: Text, path: str | None = None) -> Table:
    """`path` is where the user says that the trials are."""
    values = json_objects(text)
    first = list(islice(values, 2))
    records: Iterator[tuple[int, Record]] = chain(first, values)
    if first and is_harness_sample(first[0][1]):
        return read_harness_samples(text.name, records)
    if len(first) == 1 and is_inspect_log(log := first[0][1]):
        return read_inspect_log(text.name, log, log.get("samples") or [])
    is_document = len(first) == 1
    places = places_in(first[0][1]) if first else []
    if path and not any(_has_entries_at(record, path) for _, record in first):
        if is_document and places:
            raise _which_list(f"{quoted(text.name)} has no trials at {quoted(path)}.", places)
        path = None
    columns = TableBuilder(
        text.name,
        "row" if is_document else "line",
        is_export=any(SCALE_COLUMN in record for _, record in first),
    )
    repeats: dict[str, None] = {}
    if not path:
        records = ((line, _without_repeats(record, repeats)) for line, record in records)
    if is_document:
        line, document = next(records)
        if not path and _whole_table(document) is None:
            path = _path_of_trials(text.name, document)
        rows = _rows_at(document, path, line) if path else _document_rows(document, line)
        columns.add_records(enumerate(rows, start=1))
    else:
        read = (lambda record, line: _rows_at(record, path, line)) if path else _rows
        columns.add_records((line, row) for line, record in records for row in read(record, line))
    table = replace(columns.table(), trial_lists=_described(places), trials_at=path)
    if path:
        table = _with_ids(table).noting(*_notes_on_places(path, places))
    if repeats:
        table = table.noting(f"Not read, since another list has its trials too: {listed(repeats)}.")
    return table.noting(
        *(
            f"The trials come from several lists ({listed(column.categories, most=4)}), named in "
            f"{quoted(name)}. They are pooled unless that column is the agent or another factor."
            for name, column in table.columns.items()
            if name in LIST_COLUMNS
            and 1 < len(column.categories) < len(table) + (not path)
            and name != table.id_column
            and not any(name in record for _, record in first)
        )
    )


def _path_of_trials(file: str, document: Record) -> str | None:
    """None if the document is a trial itself, or all its lists with a confidence are pooled."""
    places = places_in(document)
    if path := guess_path(document, places):
        return path
    graded = [place for place in places if place.is_graded]
    if len(graded) > 1 and not _holds_trials(document, 0):
        raise _which_list(f"More than one list in {quoted(file)} could hold the trials.", places)
    return None


def _which_list(doubt: str, places: Sequence[Place]) -> QuestionError:
    options = _described(places)
    return QuestionError(
        f"{doubt} Its lists are {listed(options, most=12)}.",
        "Choose one with --trials-at PATH.",
        "trials_at",
        options=options,
    )


def _described(places: Sequence[Place]) -> dict[str, str]:
    return {place.path: place.description for place in places[:_SAMPLE_SIZE]}


def _notes_on_places(path: str, places: Sequence[Place]) -> list[str]:
    others = [p.path for p in places if not fnmatchcase(p.path, path) and p.path != path]
    if path == TOP or not others:
        return []
    return [f"The trials were read at {quoted(path)}, and not at {listed(others, most=5)}."]


def _with_ids(table: Table) -> Table:
    """Keys are IDs of items, unless they only count the rows, as pandas' index does."""
    if _ENTRY not in table.columns or (keys := table.columns[_ENTRY].categories)[0] == "":
        return table
    # In a wide table, a row is as likely a person as a question.
    if sum(map(names_confidence, table.columns)) > 1:
        return table
    is_counter = list(keys[:_SAMPLE_SIZE]) == [str(n) for n in range(len(keys[:_SAMPLE_SIZE]))]
    return table if is_counter and len(keys) == len(table) else replace(table, id_column=_ENTRY)


def _has_entries_at(record: Record, path: str) -> bool:
    return any(
        any(isinstance(entry, dict) for entry in (at.values() if isinstance(at, dict) else at))
        or (isinstance(at, dict) and _whole_table(at, is_pointed_at=True) is not None)
        for _, _, at in holders_at(record, path, {})
        if isinstance(at, dict | list)
    )


def _rows_at(record: Record, path: str, line: int) -> Iterator[dict[str, str]]:
    """A row for each entry at the path, with the fields that stand around it."""
    last = path.rpartition(".")[2] or "trials"
    for around, name, holder in holders_at(record, path, {}):
        entries: Iterable[tuple[str | None, Any]] = ()
        if isinstance(holder, list):
            entries = zip(repeat(None), holder)
        elif isinstance(holder, dict):
            if (rows := _whole_table(holder, is_pointed_at=path != TOP)) is not None:
                entries = zip(repeat(None), rows)
            else:
                entries, beside = keyed_entries(holder)
                around = around | beside
        outer = {field: as_cell(value) for field, value in around.items()}
        outer |= {unused_name(_LIST, outer): as_cell(name)} if name else {}
        for key, entry in entries:
            own = outer if key is None else {_ENTRY: as_cell(key)} | outer
            for row in _rows(entry, line) if isinstance(entry, dict) else ():
                # A trial may repeat what is said of all, as the model's name.
                yield own | {
                    f"{last}.{field}" if field == _ENTRY and field in own else field: cell
                    for field, cell in row.items()
                }


def _without_repeats(record: Record, repeats: dict[str, None], depth: int = 0) -> Record:
    """The record without any list, such as "errors", that only repeats part of another."""
    if depth >= limits.NESTING or not any(isinstance(v, dict | list) for v in record.values()):
        return record
    lists = {name: value for name, value in record.items() if isinstance(value, list)}
    lists = {
        n: v for n, v in lists.items() if 1 < len(lists) <= _SAMPLE_SIZE and _holds_trials(v, 0)
    }
    items = {name: set(map(repr, value)) for name, value in lists.items()}
    # Where trials are not all different, as without an ID, two lists can overlap by chance.
    whole = [own for name, own in items.items() if len(own) == len(lists[name])]
    parts = [
        name
        for name, own in items.items()
        if len(own) == len(lists[name]) and any(own < other for other in whole)
    ]
    repeats |= dict.fromkeys(map(as_cell, parts))
    return {
        name: _without_repeats(value, repeats, depth + 1) if isinstance(value, dict) else value
        for name, value in record.items()
        if name not in parts
    }


def _whole_table(document: Record, *, is_pointed_at: bool = False) -> Iterator[Record] | None:
    """The rows of an object that is a table, as pandas and R write one."""
    values = list(document.values())
    names, data = document.get("columns"), document.get("data")
    if isinstance(names, list) and is_list_of(data, list):
        return (dict(zip(map(str, names), row, strict=False)) for row in data)
    names_rating = any(map(names_confidence, document))
    if len(values) < 2 or not (names_rating or is_pointed_at):
        return None
    if is_list_of(values, list) and len(set(map(len, values))) == 1:
        limits.check_shape(len(values[0]), len(values))
        return (dict(zip(document, row, strict=True)) for row in zip(*values, strict=True))
    if (
        names_rating
        and is_list_of(values, dict)
        and all(v.keys() == values[0].keys() for v in values)
    ):
        return ({name: document[name][key] for name in document} for key in values[0])
    return None


def _document_rows(document: Record, line: int) -> Iterator[dict[str, str]]:
    """The rows of a file that is one object, with trials in no single place."""
    records: Iterable[Record] = [document]
    values = list(document.values())
    if (rows := _whole_table(document)) is not None:
        records = rows
    elif (
        len(values) > 1
        and not any(map(names_confidence, document))
        and all(_holds_trials(value, 0) for value in values[:_SAMPLE_SIZE])
    ):
        records = (
            {_ENTRY: key, **value} if isinstance(value, dict) else {_ENTRY: key, "trials": value}
            for key, value in document.items()
        )
    elif len(values) == 1 and is_list_of(values[0], dict):
        records = values[0]
    return (row for record in records for row in _rows(record, line))


def _rows(record: Record, line: int, depth: int = 0) -> Iterator[dict[str, str]]:
    """One row, or one for each of the trials listed in the record, with its other fields."""
    cells: dict[str, str] = {}
    lists: dict[str, list[Any]] = {}
    _flatten(record, "", cells, lists, line, depth)
    is_trial = bool(lists) and any(short_name(name) in clear_names("confidence") for name in cells)
    inner = [name for name in lists if not is_trial and _holds_trials(lists[name], depth)]
    if len(inner) > 1:
        inner = [name for name in inner if not Place((), lists[name]).is_summary] or inner
    cells |= {name: as_cell(items) for name, items in lists.items() if name not in inner}
    if not inner:
        yield cells
    for name in inner:
        outer = cells | {unused_name(_LIST, cells): name} if len(inner) > 1 else cells
        for item in (item for item in lists[name] if isinstance(item, dict)):
            for row in _rows(item, line, depth + 2):
                yield outer | {f"{name}.{key}" if key in outer else key: row[key] for key in row}


def _flatten(
    record: Record,
    path: str,
    cells: dict[str, str],
    lists: dict[str, list[Any]],
    line: int,
    depth: int,
) -> None:
    if depth >= limits.NESTING:
        raise limits.deep_nesting(line)
    for key, value in record.items():
        name = path + (key if key.isascii() else as_cell(key))
        if isinstance(value, dict):
            _flatten(value, f"{name}.", cells, lists, line, depth + 1)
        elif isinstance(value, list):
            _check_depth(value, line, depth + 1)
            lists[name] = value
        else:
            cells[name] = as_cell(value)


def _check_depth(value: Any, line: int, depth: int) -> None:
    if depth >= limits.NESTING:
        raise limits.deep_nesting(line)
    for item in value.values() if isinstance(value, dict) else value:
        if isinstance(item, dict | list):
            _check_depth(item, line, depth + 1)


def _holds_trials(value: Any, depth: int) -> bool:
    if depth >= limits.NESTING or not isinstance(value, dict | list):
        return False
    if isinstance(value, dict) and ("trial_type" in value or any(map(names_confidence, value))):
        return True
    items = value.values() if isinstance(value, dict) else value
    return any(_holds_trials(item, depth + 1) for item in islice(items, _SAMPLE_SIZE))


FORMAT = FileFormat(
    (".json", ".jsonl", ".ndjson"),
    lambda file: is_json(file.text),
    lambda file: [read_json(file.text, file.trials_at)],
    is_text=True,
)
