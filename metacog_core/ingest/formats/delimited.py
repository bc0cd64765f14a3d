"""Reads CSV and TSV files with Arrow, keeping the line that each row starts on."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice, pairwise, takewhile
from threading import Event
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from metacog_core.domain import limits
from metacog_core.domain.phrases import quoted
from metacog_core.ingest.formats.content import BLOCK_BYTES, cut_off
from metacog_core.ingest.formats.delimited_layout import Layout, find_layout
from metacog_core.ingest.formats.file_format import FileFormat, OpenFile
from metacog_core.ingest.formats.header_row import refuse_headless
from metacog_core.ingest.formats.odd_rows import END, OddRows
from metacog_core.ingest.formats.table_builder import TableBuilder
from metacog_core.ingest.formats.text import Text
from metacog_core.ingest.table import Table, text_column
from metacog_core.runtime.progress import advance
from metacog_core.runtime.thread_loans import ThreadLoans
from metacog_core.table_formats.csv_and_json import GUARDED_FORMULA


def _read(file: OpenFile) -> list[Table]:
    layout = find_layout(file.text.start)
    limits.check_shape(0, layout.width)
    refuse_headless(layout.header)
    # Arrow fails on a row that is longer than a block, and large blocks cost time and memory.
    for block_bytes in (BLOCK_BYTES, limits.ROW_BYTES):
        reader = _Reader(file.text, layout)
        with suppress(pa.ArrowInvalid):
            table = reader.read(block_bytes)
            table = table.having({n: _unguarded(c) for n, c in table.columns.items()})
            return [layout.header.with_rows_above(table, layout.lines)]
    raise limits.long_cell(f"line {reader.line:,}")


class _Reader:
    def __init__(self, text: Text, layout: Layout) -> None:
        self._text, self._layout = text, layout
        self._odd_rows, self._builder = (
            OddRows(text, layout),
            TableBuilder(text.name, is_export=text.is_export),
        )
        self._schema = pa.schema((str(n), pa.large_string()) for n in range(layout.width))
        self._end_row = layout.separator.join([END] * (layout.width + 1))
        # The rows that Arrow skips because they have another width than the header.
        self._skipped: deque[Any] = deque()
        self._failure: Exception | None = None
        self._ends_with_line_end = True
        self._last_two_lines: list[int] = []
        # The number of the next row, and its line.
        self._row = self.line = 1

    def read(self, block_bytes: int) -> Table:
        stop, loans = Event(), ThreadLoans()
        # The pieces are held here, so that their file is not closed on one of Arrow's threads.
        pieces = self._pieces_until(stop)
        batches: Any = ()
        try:
            batches = self._open(pieces, block_bytes, loans)
            # The next batch is parsed while this one is added.
            with ThreadPoolExecutor(1) as parser:
                upcoming = parser.submit(next, batches, None)
                while (batch := upcoming.result()) is not None:
                    upcoming = parser.submit(next, batches, None)
                    self._add(batch)
        finally:
            # Arrow reads ahead on a thread, which crashes Python if it still runs at the exit.
            stop.set()
            with suppress(pa.ArrowException):
                deque(batches, maxlen=0)
            batches = None
            loans.wait_for_all()
            if self._failure:
                raise self._failure
        self._add(pa.RecordBatch.from_pylist([], self._schema))
        last_line, _ = self._last_two_lines
        if self._odd_rows.short_lines == [last_line] and not self._ends_with_line_end:
            raise cut_off(f"its last row, on line {last_line:,}, ends early")
        names = [re.sub(GUARDED_FORMULA, r"\1", name) for name in self._layout.header.names]
        return self._builder.table(names or [""]).noting(*self._odd_rows.notes())

    def _open(self, pieces: Iterator[str], block_bytes: int, loans: ThreadLoans) -> Any:
        return pyarrow.csv.open_csv(
            # The buffer copies each block into Arrow's memory, which its threads can free safely.
            pa.input_stream(loans.lend(_Utf8Stream(pieces)), buffer_size=1),
            # With its own threads, Arrow would not tell the number of a skipped row.
            pyarrow.csv.ReadOptions(
                column_names=self._schema.names, block_size=block_bytes, use_threads=False
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self._layout.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=loans.lend(self._skip),
            ),
            pyarrow.csv.ConvertOptions(column_types=self._schema, check_utf8=False),
        )

    def _skip(self, row: Any) -> str:
        self._skipped.append(row)
        return "skip"

    def _pieces_until(self, stop: Event) -> Iterator[str]:
        """Runs on Arrow's thread, which must not be left holding a Python exception."""
        try:
            yield from takewhile(lambda _: not stop.is_set(), self._pieces())
        except Exception as error:
            error.__context__ = None
            self._failure = error.with_traceback(None)

    def _pieces(self) -> Iterator[str]:
        """The text as Arrow needs it: it has no option to ignore spaces after a separator."""
        if not self._layout.is_spaced:
            yield from self._blocks()
            return
        rows = self._layout.split(line for b in self._blocks() for line in io.StringIO(b, ""))
        while some := list(islice(rows, 1000)):
            csv.writer(piece := io.StringIO(), delimiter=self._layout.separator).writerows(some)
            yield piece.getvalue()

    def _blocks(self) -> Iterator[str]:
        for number, (block, following) in enumerate(pairwise(chain(self._text.blocks(), [""]))):
            self._ends_with_line_end = block.endswith(("\n", "\r"))
            if len(block) > limits.ROW_BYTES and not self._ends_with_line_end:
                so_far = chain(islice(self._text.blocks(), number), [block])
                line = 1 + sum(text.count("\n") for text in so_far)
                raise limits.long_cell(f"line {line:,}")
            line_end = "" if self._ends_with_line_end else "\n"
            yield block if following else block + line_end + self._end_row

    def _add(self, batch: Any) -> None:
        """Add a batch of rows, with the skipped rows that belong among them."""
        skipped: dict[int, str] = {}
        while self._skipped and self._skipped[0].number - self._row <= len(batch) + len(skipped):
            row = self._skipped.popleft()
            skipped[row.number - self._row] = row.text
        in_batch = np.delete(np.arange(len(batch) + len(skipped)), list(skipped))
        # A row's height is the number of lines that it takes up.
        heights = np.ones(len(batch) + len(skipped), np.int32)
        heights[in_batch] += sum(map(_line_ends, batch.columns))
        heights[list(skipped)] += _line_ends(pa.array(skipped.values(), pa.large_string()))
        lines = self.line + np.cumsum(heights) - heights
        self._last_two_lines = [*self._last_two_lines, *lines[-2:].tolist()][-2:]
        self._row, self.line = self._row + len(heights), self.line + int(heights.sum())

        is_tall, separator = heights[in_batch] > 1, pa.scalar(self._layout.separator, "large_utf8")
        texts = pc.binary_join_element_wise(*batch.filter(is_tall).columns, separator)
        tall = dict(zip(in_batch[is_tall].tolist(), texts.to_pylist(), strict=True))
        is_kept, mended = lines >= self._layout.first_data_line, []
        for position, text in sorted((tall | skipped).items()):
            if is_kept[position] and text != self._end_row:
                line = int(lines[position])
                rows = self._odd_rows.between_stray_quotes(text, line)
                if not rows and position in skipped:
                    rows = [(line, self._odd_rows.fitted(text, line))]
                is_kept[position] = not rows
                mended += [(*cells, number) for number, cells in rows]

        batch = batch.append_column("line", pa.array(lines[in_batch]))
        if not is_kept[in_batch].all():
            batch = batch.filter(is_kept[in_batch])
        if mended:
            more = pa.record_batch(list(zip(*mended, strict=True)), schema=batch.schema)
            batch = pa.concat_batches([batch, more]).sort_by("line")
        if len(batch):
            cells = {name: batch[name] for name in self._schema.names}
            self._builder.add(cells, batch["line"].to_numpy())
        advance(self.line / (self._text.line_count + 1), f"Reading {quoted(self._text.name)}")


class _Utf8Stream(io.RawIOBase):
    def __init__(self, pieces: Iterator[str]) -> None:
        self._pieces, self._rest = pieces, b""

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        while len(self._rest) <= size and (piece := next(self._pieces, "")):
            self._rest += piece.encode(errors="replace")
        # Arrow drops the second half of a "\r\n" that two blocks share, even inside a cell.
        size -= self._rest[size - 1 : size + 1] == b"\r\n"
        block, self._rest = self._rest[:size], self._rest[size:]
        return block


def _line_ends(cells: Any) -> Any:
    """How many line ends each cell holds."""
    data = bytes(cells.buffers()[2] or b"")
    if b"\n" not in data and b"\r" not in data:
        return 0
    return pc.count_substring_regex(cells, r"\r\n?|\n").to_numpy()


def _unguarded(column: pd.Categorical) -> pd.Categorical:
    texts = column.categories
    if not texts.str.startswith("'").any():
        return column
    return text_column(column.codes, texts.str.replace(GUARDED_FORMULA, r"\1", regex=True))


FORMAT = FileFormat((".csv", ".tsv"), lambda file: True, _read, is_text=True)
