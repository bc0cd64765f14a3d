"""One DuckDB database of trials: its layout, how it is written and how it is opened.

    columns(position, name, is_number, levels)   one row for each column of the table
    trials(c0, c1, ...)                          numbers as they are, labels as integer codes
    levels(position, code, label)                the text of each code; an empty cell is code -1

Columns go by position, so that nothing a user wrote is ever part of a statement.
"""

import functools
import os
import tempfile
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import duckdb
import numpy as np
import pandas as pd

from metacog_core.errors import MetacogError

EMPTY_CODE = -1
_OPEN_FILES = 16
_OPENING = threading.Lock()
_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "memory_limit": "1GB",
}


@dataclass(frozen=True)
class Column:
    position: int
    name: str
    is_number: bool
    levels: int

    @property
    def field(self) -> str:
        return f"c{self.position:d}"


class Database:
    """A database that never changes. Safe to share between threads."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection
        self._lock = threading.Lock()
        with self.cursor() as cursor:
            rows = cursor.execute("SELECT * FROM columns ORDER BY position").fetchall()
        self.columns = {column.name: column for column in (Column(*row) for row in rows)}

    @classmethod
    def in_memory(cls, frame: pd.DataFrame) -> Self:
        connection = _connect(None)
        _fill(connection, frame)
        return cls(connection)

    @contextmanager
    def cursor(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """A connection of the caller's own: threads that share one get each other's rows."""
        with self._lock:
            cursor = self._connection.cursor()
        try:
            yield _quiet(cursor)
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            raise MetacogError(
                f"The dataset could not be read: {error}. Check the free disk space and memory, "
                "or import the dataset again."
            ) from None
        finally:
            cursor.close()


def write_database(path: Path, frame: pd.DataFrame) -> None:
    try:
        with _connect(path) as connection:
            _fill(connection, frame)
            connection.execute("CHECKPOINT")
    except duckdb.Error as error:
        raise OSError(str(error)) from error


def open_database(path: Path) -> Database:
    with _OPENING:
        return _open_database(path)


@functools.lru_cache(maxsize=_OPEN_FILES)
def _open_database(path: Path) -> Database:
    # A file's name is never reused, so this cache cannot go stale.
    try:
        return Database(_connect(path, read_only=True))
    except duckdb.Error as error:
        raise OSError(str(error)) from error


def _connect(path: Path | None, *, read_only: bool = False) -> duckdb.DuckDBPyConnection:
    # By default all processes reading one file would spill into the same folder beside it.
    spill = f"metacog-{os.getpid()}-{path.stem if path else uuid.uuid4().hex}"
    settings = _SETTINGS | {"temp_directory": str(Path(tempfile.gettempdir()) / spill)}
    return _quiet(duckdb.connect(path or ":memory:", read_only=read_only, config=settings))


def _quiet(connection: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
    """DuckDB would draw its progress bar on standard output, among the results."""
    return connection.execute("SET enable_progress_bar = false")


def _fill(connection: duckdb.DuckDBPyConnection, frame: pd.DataFrame) -> None:
    connection.execute(
        "CREATE TABLE columns(position INTEGER, name VARCHAR, is_number BOOLEAN, levels BIGINT);"
        "CREATE TABLE levels(position INTEGER, code INTEGER, label VARCHAR)"
    )
    stored = {}
    for position, name in enumerate(frame.columns):
        values = frame[name].array
        if isinstance(values, pd.Categorical):
            labels = values.categories
            column = Column(position, name, False, len(labels))
            codes = np.where(labels == "", EMPTY_CODE, np.arange(len(labels))).astype(np.int32)
            stored[column.field] = codes[values.codes]
            connection.register("new_levels", pd.DataFrame({"code": codes, "label": labels}))
            connection.execute(
                "INSERT INTO levels SELECT ?, code, label::VARCHAR FROM new_levels", [position]
            )
        else:
            column = Column(position, name, True, frame[name].nunique(dropna=False))
            stored[column.field] = frame[name].to_numpy()
        connection.execute(
            "INSERT INTO columns VALUES (?, ?, ?, ?)",
            [position, name, column.is_number, column.levels],
        )
    connection.register("new_trials", pd.DataFrame(stored, copy=False))
    connection.execute("CREATE TABLE trials AS SELECT * FROM new_trials")
    for view in ("new_levels", "new_trials"):
        connection.unregister(view)
