"""A slice of one or several datasets, and the aggregates that analyses read from it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from metacog_core.errors import MetacogError
from metacog_core.ingest.table import unused_name
from metacog_core.labels import MISSING, NUMBER, as_number, ordered
from metacog_core.phrases import listed, quoted
from metacog_core.store.dataset import Dataset
from metacog_core.store.grouping import group_rows
from metacog_core.store.part import Part, Restriction
from metacog_core.trials import PERCENT, ROLES

_RANGE = re.compile(rf"({NUMBER})?\.\.({NUMBER})?")
_BATCH_ROWS = 250_000


@dataclass(frozen=True, eq=False)
class Aggregate:
    """Rows of categorical `keys` beside their `values`; apart, since names could collide.

    The same keys can come up in more than one row, and the order of rows is not defined.
    """

    keys: pd.DataFrame
    values: pd.DataFrame


@dataclass(frozen=True)
class Size:
    trials: int
    unscored: int
    participants: int
    items: int | None


class Selection:
    def __init__(self, datasets: Sequence[Dataset]) -> None:
        names: list[str] = []
        for dataset in datasets:
            names.append(unused_name(dataset.name, names))
        self.datasets = tuple(replace(d, name=n) for d, n in zip(datasets, names, strict=True))
        scales = {dataset.scale for dataset in datasets}
        self.scale = scales.pop() if len(scales) == 1 else PERCENT

        stored = dict.fromkeys(name for dataset in datasets for name in dataset.database.columns)
        self.dataset_column = unused_name("dataset", stored) if len(datasets) > 1 else None
        self.columns = [
            *([self.dataset_column] if self.dataset_column else []),
            *(role for role in ROLES if role in stored or role in ("agent", "participant")),
            *(name for name in stored if name not in ROLES),
        ]
        self.where: dict[str, tuple[str, ...]] = {}
        self._parts = [Part(dataset, self.scale, self.dataset_column) for dataset in self.datasets]
        self._levels: dict[str, list[str]] = {}

    def column(self, name: str) -> str:
        """The column that a name means: its own, in any case, or its header in the file."""
        if name in self.columns:
            return name
        aliases = [(column, column) for column in self.columns]
        aliases += [(h, role) for dataset in self.datasets for role, h in dataset.roles.items()]
        for alias, column in aliases:
            if alias.casefold() == name.strip().casefold():
                return column
        raise MetacogError(
            f"There is no column {quoted(name)}. The columns are {listed(self.columns, most=40)}."
        )

    def levels(self, column: str) -> list[str]:
        """A column's labels in order, whether or not the slice keeps them."""
        if column not in self._levels:
            labels = (label for part in self._parts for label in part.levels(column).tolist())
            self._levels[column] = ordered(labels, column)
        return self._levels[column]

    def level_count(self, column: str) -> int:
        """At least the number of a column's labels, without reading them."""
        found = (dataset.database.columns.get(column) for dataset in self.datasets)
        return sum(stored.levels if stored else 1 for stored in found)

    def matching(self, column: str, value: str) -> list[str]:
        """The labels that a filter's value stands for: itself, or the numbers in LOW..HIGH."""
        levels = self.levels(column)
        if value in levels:
            return [value]
        if (ends := _RANGE.fullmatch(value)) is None:
            return []
        low, high = float(ends[1] or "-inf"), float(ends[2] or "inf")
        numbers = ((label, as_number(label)) for label in levels)
        return [label for label, number in numbers if number is not None and low <= number <= high]

    def filtered(self, where: Mapping[str, Sequence[str]]) -> Self:
        """The same datasets with these filters instead of the current ones."""
        other = copy(self)
        other.where = {column: tuple(values) for column, values in where.items()}
        for cached in ("size", "_restriction"):
            vars(other).pop(cached, None)
        return other

    @property
    def identity(self) -> tuple[object, ...]:
        """Equal for equal slices. A database never changes, so as a key this is never stale."""
        datasets = tuple((d.database, d.name, d.scale, d.origin) for d in self.datasets)
        return (datasets, tuple(sorted(self.where.items())))

    @property
    def participant_keys(self) -> list[str]:
        """An ID is unique only within its agent and its dataset."""
        return [*([self.dataset_column] if self.dataset_column else []), "agent", "participant"]

    @property
    def item_keys(self) -> list[str]:
        """An item is unique only within its condition and category. Empty without items."""
        keys: list[str] = [
            name for name in ("condition", "category", "item") if name in self.columns
        ]
        return keys if "item" in keys else []

    @property
    def ran_once(self) -> bool:
        """Whether every agent has a single participant."""
        return not self.counts(self.participant_keys).keys["agent"].duplicated().any()

    def varying(self, *columns: str) -> list[str]:
        """Those of the columns that have more than one label in the slice."""
        present = (name for name in columns if name in self.columns)
        return [name for name in present if self.counts([name]).keys[name].nunique() > 1]

    @cached_property
    def size(self) -> Size:
        people = self.counts(self.participant_keys)
        items = None
        if self.item_keys:
            keys = self.counts(self.item_keys).keys
            items = len(group_rows(keys[keys["item"] != MISSING], self.item_keys))
        unscored = self.row_count(scored=False)
        return Size(int(people.values["n"].sum()), unscored, len(people.keys), items)

    def counts(self, keys: Sequence[str], *, scored: bool = True) -> Aggregate:
        """`n` trials for each combination of keys."""
        return self._aggregate(
            keys, lambda part, keys, rows: part.counts(keys, replace(rows, scored=scored))
        )

    def tally(self, keys: Sequence[str], ratings: Sequence[str] = ("confidence",)) -> Aggregate:
        """`correct` and `incorrect` trials at each distinct value of the ratings, NaN included."""
        return self._aggregate(keys, lambda part, keys, rows: part.tally(keys, rows, ratings))

    def moments(self, keys: Sequence[str]) -> Aggregate:
        """For `correct` 0 and 1: `n` trials, their `mean` confidence and `squares` about it."""
        return self._aggregate(keys, Part.moments)

    def row_count(
        self, *, scored: bool | None = None, search: str = "", among: pd.DataFrame | None = None
    ) -> int:
        rows = replace(self._restriction, scored=scored, search=search, combinations=among)
        return sum(part.count(rows) for part in self._parts)

    def rows(
        self,
        offset: int,
        limit: int,
        *,
        scored: bool | None = None,
        search: str = "",
        among: pd.DataFrame | None = None,
    ) -> pd.DataFrame:
        """A page of trials; with `among`, only those that match one of its rows of labels."""
        rows = replace(self._restriction, scored=scored, search=search, combinations=among)
        pages = []
        for part in self._parts:
            pages.append(part.page(rows, offset, limit))
            limit -= len(pages[-1])
            if limit == 0:
                break
            offset = max(offset - part.count(rows), 0)
        frame = pd.concat(pages, ignore_index=True).reindex(columns=self.columns)
        return frame.astype({"correct": "Int8"})

    def all_rows(
        self, *, scored: bool | None = None, search: str = "", among: pd.DataFrame | None = None
    ) -> Iterator[pd.DataFrame]:
        """Every page of `rows`; at least one."""
        total = self.row_count(scored=scored, search=search, among=among)
        for offset in range(0, max(total, 1), _BATCH_ROWS):
            yield self.rows(offset, _BATCH_ROWS, scored=scored, search=search, among=among)

    @cached_property
    def _restriction(self) -> Restriction:
        return Restriction(
            {
                column: [label for value in values for label in self.matching(column, value)]
                for column, values in self.where.items()
            }
        )

    def _aggregate(
        self,
        keys: Sequence[str],
        read: Callable[[Part, Sequence[str], Restriction], pd.DataFrame],
    ) -> Aggregate:
        """Aggregate each dataset on its own codes, then translate those to shared labels."""
        keys = list(dict.fromkeys(keys))
        frames = [read(part, keys, self._restriction) for part in self._parts]
        labels = {}
        for position, name in enumerate(keys):
            shared = pd.Index(self.levels(name), dtype="str")
            codes = []
            for part, frame in zip(self._parts, frames, strict=True):
                own = part.levels(name)
                stored = pd.Index(frame.pop(f"k{position}"))
                codes.append(shared.get_indexer(pd.Index(own))[own.index.get_indexer(stored)])
            labels[name] = pd.Categorical.from_codes(np.concatenate(codes), shared, ordered=True)
        values = pd.concat(frames, ignore_index=True)
        return Aggregate(pd.DataFrame(labels, index=values.index), values)
