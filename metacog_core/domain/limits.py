"""How large a file may be. docs/files.md states the same numbers."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from metacog_core.domain.errors import MetacogError

BYTES = 2 << 30
LINES = 25_000_000
COLUMNS = 4_000
CELLS = 500_000_000
SHEET_CELLS = 25_000_000
SPARSE_SHEET_CELLS = 10_000_000
CELL_CHARACTERS = 1_000_000
ROW_BYTES = 64 << 20
NESTING = 64
# A JSON object is decoded whole, and takes about ten times its size in memory.
OBJECT_CHARACTERS = 500_000_000
OBJECT_PARTS = 10_000_000


def check_bytes(size: int, *, is_unpacked: bool = False) -> None:
    if size > BYTES:
        raise MetacogError(
            f"It {'unpacks to' if is_unpacked else 'has'} more than the limit of "
            f"{BYTES / 2**30:g} GB. Split it into several files, or leave out long text columns."
        )


def check_shape(rows: int, columns: int = 1) -> None:
    if columns > COLUMNS:
        raise MetacogError(
            f"It has {columns:,} columns, and the limit is {COLUMNS:,}. Leave out those that you "
            "do not need, or write one row for each answer."
        )
    if rows > LINES or rows * columns > CELLS:
        limit = f"{LINES:,} lines" if rows > LINES else f"{CELLS:,} cells"
        raise MetacogError(f"It has more than the limit of {limit}. Split it into several files.")


def check_parquet(metadata: Any) -> None:
    """From a file's footer, before any of its rows is read."""
    check_shape(metadata.num_rows, metadata.num_columns)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    check_bytes(sum(group.total_byte_size for group in groups), is_unpacked=True)


def check_json(characters: int, parts: int, *, is_array: bool) -> None:
    """`parts` counts the objects and lists within an array or an object."""
    if parts > (most := LINES if is_array else OBJECT_PARTS):
        limit = f"{most:,} objects and lists"
    elif characters > OBJECT_CHARACTERS and not is_array:
        limit = f"{OBJECT_CHARACTERS:,} characters"
    else:
        return
    raise MetacogError(
        f"It is one JSON {'array' if is_array else 'object'}, with more than the limit of {limit}. "
        "Write a line for each trial (JSON Lines), or split it into several files."
    )


def long_cell(place: str) -> MetacogError:
    return MetacogError(
        f"A cell on {place} is longer than the limit of {CELL_CHARACTERS:,} characters. Shorten "
        "it, or close a double quote that was left open there."
    )


def deep_nesting(line: int) -> MetacogError:
    return MetacogError(
        f"The JSON on line {line:,} is nested deeper than the limit of {NESTING} levels. "
        "Write one flat object for each answer."
    )


@contextmanager
def within_memory() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise MetacogError(
            "There is not enough memory to read this much data. Leave out long text columns, or "
            "import fewer rows."
        ) from None
