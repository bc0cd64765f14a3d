"""Importing a large CSV file, validated and stored, against DuckDB's bare `read_csv`."""

import math
import multiprocessing
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.csv

_TRIALS_EACH = 100
_ROWS_AT_ONCE = 1_000_000
_AGENTS = 10


@dataclass(frozen=True)
class Measured:
    seconds: float
    peer_seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class _Run:
    seconds: float
    peak_bytes: int
    # The count, the accuracy and the mean confidence.
    held: tuple[float, ...]


def measure(rows: int, continuous: bool, folder: Path) -> Measured:
    """Each side runs in a fresh process, and is timed from after its imports."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        file = Path(scratch) / "trials.csv"
        _write_trials(file, rows, continuous)
        ours, peer = _in_child(_import, file), _in_child(_read_csv, file)
    if ours.held[0] != rows or not all(map(math.isclose, ours.held, peer.held)):
        raise AssertionError(f"Of {rows} rows, we hold {ours.held} and DuckDB {peer.held}.")
    return Measured(ours.seconds, peer.seconds, ours.peak_bytes)


def _write_trials(file: Path, rows: int, continuous: bool) -> None:
    rng = np.random.default_rng(0)
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    with file.open("wb") as stream:
        stream.write(b"agent,participant,condition,category,difficulty,item,correct,confidence\n")
        for start in range(0, rows, _ROWS_AT_ONCE):
            row = np.arange(start, min(start + _ROWS_AT_ONCE, rows))
            person, item = np.divmod(row, _TRIALS_EACH)
            confidence = rng.beta(3, 2, len(row))
            columns = {
                "agent": _labels("Simulated {}", person % _AGENTS),
                "participant": _labels("p{}", person),
                "condition": _labels("{}C", 2 + 2 * (item % 2)),
                "category": _labels("topic {}", item % 5),
                "difficulty": item % 3 + 1,
                "item": _labels("q{}", item),
                "correct": (rng.random(len(row)) < confidence).astype(np.int8),
                "confidence": confidence if continuous else np.round(100 * confidence),
            }
            pyarrow.csv.write_csv(pa.table(columns), stream, options)
        # Or else the side that goes first would wait for this file to reach the disk.
        stream.flush()
        os.fsync(stream.fileno())


def _labels(pattern: str, numbers: np.ndarray) -> pa.Array:
    distinct, codes = np.unique(numbers, return_inverse=True)
    return pa.array([pattern.format(number) for number in distinct]).take(codes)


def _in_child(side: Callable[[Path], _Run], file: Path) -> _Run:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        return child.submit(side, file).result()


def _import(file: Path) -> _Run:
    os.environ["METACOG_HOME"] = str(file.with_name("workspace"))
    from metacog_core.importing import Upload, load_files
    from metacog_core.ingest.choices import Choices
    from metacog_core.store.workspace import Workspace

    start = time.perf_counter()
    Upload(load_files([file])).read(Choices()).save("trials")
    seconds, peak = time.perf_counter() - start, _peak_bytes()
    database = Workspace().open("trials").database
    with database.cursor() as cursor:
        fields = (database.columns[name].field for name in ("correct", "confidence"))
        return _Run(seconds, peak, _held(cursor, *fields))


def _read_csv(file: Path) -> _Run:
    path = file.with_suffix(".duckdb")
    start = time.perf_counter()
    with duckdb.connect(path) as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.read_csv(str(file)).create("trials")
        connection.execute("CHECKPOINT")
    seconds, peak = time.perf_counter() - start, _peak_bytes()
    with duckdb.connect(path, read_only=True) as connection:
        return _Run(seconds, peak, _held(connection, "correct", "confidence"))


def _held(
    connection: duckdb.DuckDBPyConnection, correct: str, confidence: str
) -> tuple[float, ...]:
    sql = f"SELECT count(*), avg({correct}), avg({confidence}) FROM trials"
    return tuple(connection.execute(sql).fetchall()[0])


def _peak_bytes() -> int:
    # On Linux, getrusage would count the parent's peak too.
    if (status := Path("/proc/self/status")).exists():
        return 1024 * int(status.read_text().partition("VmHWM:")[2].split()[0])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else 1024 * peak
