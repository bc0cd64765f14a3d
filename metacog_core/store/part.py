"""One dataset's part in a selection: labels in, SQL run, stored values out."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from metacog_core.arrays import Floats
from metacog_core.labels import MISSING, number_label
from metacog_core.store.database import EMPTY_CODE
from metacog_core.store.dataset import Dataset
from metacog_core.trials import RATINGS, Scale

_ONLY_PARTICIPANT = "all"


@dataclass(frozen=True, eq=False)
class Restriction:
    """Which rows to read."""

    # For each column, the labels that pass.
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Combinations of labels that pass, one a row.
    combinations: pd.DataFrame | None = None
    search: str = ""
    scored: bool | None = True


class Part:
    def __init__(self, dataset: Dataset, scale: Scale, dataset_column: str | None) -> None:
        self.dataset = dataset
        self._scale = scale
        self._columns = dataset.database.columns
        self._constants = {"agent": dataset.name, "participant": _ONLY_PARTICIPANT}
        if dataset_column:
            self._constants[dataset_column] = dataset.name
        self._levels: dict[str, pd.Series[str]] = {}

    def levels(self, name: str) -> "pd.Series[str]":
        """The label of each stored value of a column."""
        if name not in self._levels:
            self._levels[name] = self._read_levels(name)
        return self._levels[name]

    def rescaled(self, confidence: Floats) -> Floats:
        """Ratings on the selection's scale."""
        own, shared = self.dataset.scale, self._scale
        if own == shared:
            return confidence
        share = np.clip((confidence - own.low) / (own.high - own.low), 0, 1)
        # Rounded, so that 0.57 of one dataset ties with 57 of another.
        return np.round(shared.low + share * (shared.high - shared.low), 9)

    def tally(self, keys: Sequence[str], rows: Restriction, ratings: Sequence[str]) -> pd.DataFrame:
        """Stored keys k0, k1, …, then each distinct rating with its correct and incorrect."""
        correct = self._field("correct")
        fields = (self._field(r) if r in self._columns else "NULL::DOUBLE" for r in ratings)
        selected = "".join(f"{field} AS r{number}, " for number, field in enumerate(fields))
        frame = self._grouped(
            keys, f"{selected}sum({correct}) AS correct, sum(1 - {correct}) AS incorrect", rows
        )
        for number, name in enumerate(ratings):
            frame[name] = self.rescaled(frame.pop(f"r{number}").to_numpy(np.float64))
        return frame

    def moments(self, keys: Sequence[str], rows: Restriction) -> pd.DataFrame:
        """Stored keys, then for each outcome its trials and their confidence's mean and spread."""
        own, shared = self.dataset.scale, self._scale
        confidence = self._field("confidence")
        if own != shared:
            share = f"({confidence} - {float(own.low)}) / {float(own.high - own.low)}"
            confidence = f"({shared.low} + greatest({share}, 0) * {shared.high - shared.low})"
        return self._grouped(
            keys,
            f"{self._field('correct')} AS correct, count(*)::DOUBLE AS n, "
            f"avg({confidence}) AS mean, var_pop({confidence}) * count(*) AS squares",
            rows,
        )

    def counts(self, keys: Sequence[str], rows: Restriction) -> pd.DataFrame:
        return self._grouped(keys, "count(*) AS n", rows)

    def count(self, rows: Restriction) -> int:
        return int(self.counts([], rows)["n"].sum())

    def page(self, rows: Restriction, offset: int, limit: int) -> pd.DataFrame:
        """Rows in the file's order, with labels as text and empty cells as NaN."""
        clauses = f"ORDER BY rowid LIMIT {limit:d} OFFSET {offset:d}"
        with self._query("*", rows, clauses) as result:
            stored = result.df()
        decoded: dict[str, Any] = dict(self._constants)
        for name, column in self._columns.items():
            values = stored[column.field].to_numpy()
            if not column.is_number:
                decoded[name] = (
                    self._labels(column.position, np.unique(values)).reindex(values).array
                )
            else:
                decoded[name] = self.rescaled(values) if name in RATINGS else values
        return pd.DataFrame(decoded, index=stored.index)

    def _grouped(self, keys: Sequence[str], aggregates: str, rows: Restriction) -> pd.DataFrame:
        selected = [f"{self._key(name)} AS k{position}" for position, name in enumerate(keys)]
        with self._query(", ".join([*selected, aggregates]), rows, "GROUP BY ALL") as result:
            frame: pd.DataFrame = result.df()
        return frame

    def _field(self, name: str) -> str:
        return self._columns[name].field

    def _key(self, name: str) -> str:
        """SQL for a column's stored value, never NULL."""
        if name not in self._columns:
            return "0::INTEGER"
        field = self._field(name)
        return f"coalesce({field}, '-inf'::DOUBLE)" if self._columns[name].is_number else field

    def _read_levels(self, name: str) -> "pd.Series[str]":
        column = self._columns.get(name)
        if column is None:
            return pd.Series([self._constants.get(name, MISSING)], dtype="str")
        if not column.is_number:
            return self._labels(column.position, None).fillna(MISSING)
        with self._query(
            f"DISTINCT {self._key(name)} AS value", Restriction(scored=None)
        ) as result:
            stored = result.df()["value"].to_numpy()
        shown = self.rescaled(stored) if name in RATINGS else stored
        labels = pd.Series([number_label(value) for value in shown], index=stored, dtype="str")
        return labels.where(np.isfinite(stored), MISSING)

    def _labels(self, position: int, codes: Any) -> "pd.Series[str]":
        sql = f"SELECT code, nullif(label, '') AS label FROM levels WHERE position = {position:d}"
        with self.dataset.database.cursor() as cursor:
            if codes is not None:
                cursor.register("wanted", pd.DataFrame({"code": codes}))
                sql += f" AND code != {EMPTY_CODE} AND code IN (SELECT code FROM wanted)"
            return cursor.execute(sql).df().set_index("code")["label"].astype("str")

    @contextmanager
    def _query(self, selected: str, rows: Restriction, clauses: str = "") -> Iterator[Any]:
        conditions = ["true"]
        if rows.scored is not None:
            scored = (
                f"{self._field('correct')} IS NOT NULL AND {self._field('confidence')} IS NOT NULL"
            )
            conditions.append(f"({scored})" if rows.scored else f"NOT ({scored})")
        passing = [
            pd.DataFrame({name: list(labels)}, dtype="str") for name, labels in rows.labels.items()
        ]
        if rows.combinations is not None:
            passing.append(rows.combinations)
        with self.dataset.database.cursor() as cursor:
            for number, labels in enumerate(passing):
                cursor.register(f"passing{number}", self._stored(labels))
                same = " AND ".join(
                    f"k{i} = {self._key(name)}" for i, name in enumerate(labels.columns)
                )
                conditions.append(f"EXISTS (SELECT 1 FROM passing{number} WHERE {same})")
            parameters = {}
            if rows.search:
                conditions.append(self._search_condition(rows.search))
                parameters["search"] = rows.search
            sql = f"SELECT {selected} FROM trials WHERE {' AND '.join(conditions)} {clauses}"
            yield cursor.execute(sql, parameters)

    def _stored(self, labels: pd.DataFrame) -> pd.DataFrame:
        """Rows of labels as rows of stored values k0, k1, …, less those this dataset lacks."""
        keys = [f"k{position}" for position in range(labels.shape[1])]
        frame = labels.astype("str").set_axis([f"label_{key}" for key in keys], axis=1)
        for key, name in zip(keys, labels.columns, strict=True):
            levels = self.levels(name)
            frame = frame.merge(pd.DataFrame({key: levels.index, f"label_{key}": levels.array}))
        return frame[keys]

    def _search_condition(self, search: str) -> str:
        """True where a label holds the text, in any case, or a number equals it."""
        matches = [
            f"{column.field} = try_cast($search::VARCHAR AS DOUBLE)"
            if column.is_number
            else f"{column.field} IN (SELECT code FROM levels WHERE position = {column.position:d} "
            "AND contains(lower(label), lower($search::VARCHAR)))"
            for column in self._columns.values()
        ]
        shown = (label for name, label in self._constants.items() if name not in self._columns)
        if any(search.lower() in label.lower() for label in shown):
            matches.append("true")
        return f"({' OR '.join(matches)})"
