"""What a reader sees for a measure or for a column of the data: header, unit and decimals."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from metacog_core.domain.bets import STATED_CONFIDENCE, TOKEN_CONFIDENCE, penalty_of
from metacog_core.domain.trials import (
    GRADE_COLUMN,
    PERCENT,
    RANK_COLUMN,
    REASON_COLUMN,
    ROLES,
    SCALE_COLUMN,
)
from metacog_core.measures.measure import RATING, Measure
from metacog_core.store.selection import Selection
from metacog_core.table_formats.readable import Cell, Column

# The columns of a dataset that the product named. All others carry the user's own names.
_DATA_COLUMNS = {role: role.capitalize().replace("_", " ") for role in ROLES} | {
    "confidence_pre": "Confidence before",
    "relative_pre": "Relative confidence before",
    "relative": "Relative confidence",
    STATED_CONFIDENCE: "Stated confidence",
    TOKEN_CONFIDENCE: "Token confidence",
    GRADE_COLUMN: "Graded by",
    REASON_COLUMN: "Why unscored",
    SCALE_COLUMN: "Confidence scale",
    RANK_COLUMN: "Rank of difficulty",
}
_OUTCOMES = {"0": "Incorrect", "1": "Correct"}
_SIGNIFICANT_DIGITS, _MOST_DIGITS_BY_SIZE = 3, 5


def label_header(name: str, selection: Selection | None = None) -> str:
    """The header of a column of the data. A user's own column keeps its name."""
    if penalty := penalty_of(name):
        return f"Bet at penalty {penalty:g}"
    is_dataset = selection is not None and name == selection.dataset_column == "dataset"
    return "Dataset" if is_dataset else _DATA_COLUMNS.get(name, name)


def factor_header(name: str, selection: Selection) -> str:
    """The header of a column that trials are grouped by."""
    return "Correctness" if name == "correct" else label_header(name, selection)


def level_text(name: str, label: object) -> str:
    return _OUTCOMES.get(str(label), str(label)) if name == "correct" else str(label)


def label_column(name: str, labels: Iterable[object], selection: Selection) -> Column:
    cells = [Cell(level_text(name, label)) for label in labels]
    return Column(factor_header(name, selection), cells, "label")


def unit_text(unit: str, selection: Selection) -> str:
    if unit != RATING:
        return unit
    codings = [dataset.coding for dataset in selection.datasets]
    if any("confidence" in coding.transformed for coding in codings):
        return "transformed"
    if any(coding.is_binned for coding in codings):
        return f"bins {selection.scale}"
    return "%" if selection.scale == PERCENT else str(selection.scale)


def with_unit(title: str, unit: str) -> str:
    """Reads "Confidence (%)", or "Meta-I (best cutoff, bits)" if the title has brackets already."""
    if not unit:
        return title
    return f"{title[:-1]}, {unit})" if title.endswith(")") else f"{title} ({unit})"


def measure_header(measure: Measure, selection: Selection) -> str:
    return with_unit(measure.title, unit_text(measure.unit, selection))


def rating_digits(selection: Selection) -> int:
    """One decimal on 0–100, two on a rating scale, and three on 0–1."""
    width = selection.scale.high - selection.scale.low
    return 1 if width > 20 else 2 if width > 1 else 3


def digits_by_size(values: ArrayLike) -> int:
    """The decimals that give a typical value three significant digits, for an unknown unit."""
    sizes = np.abs(np.asarray(values, dtype=float))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    whole = math.floor(math.log10(np.median(sizes))) + 1 if len(sizes) else 1
    return min(max(_SIGNIFICANT_DIGITS - whole, 0), _MOST_DIGITS_BY_SIZE)


def measure_digits(
    measure: Measure, selection: Selection, values: ArrayLike = (), asked: int | None = None
) -> int:
    """The decimals that were asked for, or else those that suit the measure and its values."""
    if asked is not None:
        return asked
    if measure.unit == RATING:
        return rating_digits(selection)
    return digits_by_size(values) if measure.digits is None else measure.digits
