"""Which scale a column of confidence ratings is on."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from metacog_core.arrays import Floats
from metacog_core.errors import MetacogError
from metacog_core.phrases import count, quoted
from metacog_core.trials import PERCENT, Scale

BEFORE_AND_AFTER = Scale(1, 10)
_LONGEST_RATING_SCALE = 20
_HOW_TO_SET = "set the scale on the Upload page or with --scale LOW:HIGH"


def guess_scale(ratings: Floats, header: str, *, percent_signs: bool) -> tuple[Scale, str]:
    """The likeliest scale, and why. An error where any guess could well be wrong."""
    values = np.unique(ratings[~np.isnan(ratings)])
    low, high = float(values[0]), float(values[-1])
    seen = f"its values run from {low:g} to {high:g}"
    if percent_signs:
        return PERCENT, "it has percent signs"
    if (stray := _stray_value(values)) is not None:
        raise MetacogError(
            f"The confidence column {quoted(header)} holds {stray:g}, far from its other values. "
            f"If that marks a missing rating, empty those cells; if not, {_HOW_TO_SET}."
        )
    if high > 100 or (low < 0 and high <= 0):
        raise MetacogError(
            f"The scale of the confidence column {quoted(header)} is unclear: {seen}. "
            f"Empty any cells that mark a missing rating, or {_HOW_TO_SET}."
        )
    if low < 0:
        end = math.ceil(max(-low, high))
        return Scale(-end, end), seen
    if high <= 1:
        return Scale(0, 1), seen
    if high > _LONGEST_RATING_SCALE:
        return PERCENT, seen
    return Scale(0 if low < 1 else 1, _top_step(high)), seen


def _top_step(highest: float) -> int:
    return 10 if 7 < highest <= 10 else math.ceil(highest)


def fits_before_and_after(ratings: Floats) -> bool:
    return bool(np.nanmin(ratings) >= 0 and 1 < np.nanmax(ratings) <= BEFORE_AND_AFTER.high)


def widened(scale: Scale, earlier: Floats) -> Scale | None:
    """A longer rating scale, if the same rating before the question uses higher steps."""
    highest = float(np.nanmax(earlier, initial=scale.high))
    is_wider = scale.low >= 0 and 1 < scale.high < highest <= _LONGEST_RATING_SCALE
    return Scale(scale.low, _top_step(highest)) if is_wider else None


def _stray_value(values: Floats) -> float | None:
    """A lone value such as -1 or 99 beside a short scale, which often codes "no answer"."""
    if len(values) < 3:
        return None
    if values[0] < 0:
        return float(values[0]) if values[1] >= 0 and values[0] != -values[-1] else None
    is_beyond_ratings = values[-2] <= 10 and values[-1] > _LONGEST_RATING_SCALE
    is_beyond_proportions = values[-2] <= 1 and values[-1] >= 9
    return float(values[-1]) if is_beyond_ratings or is_beyond_proportions else None


def refuse_mixed_scales(ratings: Floats, header: str, factors: Iterable[pd.Categorical]) -> None:
    """Raise if part of the column is on 0–1 and part on a longer scale."""
    is_fraction = (ratings > 0) & (ratings < 1)
    if not is_fraction.any() or np.nanmin(ratings) < 0 or np.nanmax(ratings) <= 1:
        return
    is_above_one = ratings > 1
    is_mixed = np.nanmax(ratings) > _LONGEST_RATING_SCALE and (
        is_fraction.sum() > 0.1 * is_above_one.sum()
    )
    for factor in factors:
        fractions = np.bincount(factor.codes, is_fraction)
        is_mixed |= ((fractions >= 3) & (np.bincount(factor.codes, is_above_one) == 0)).any()
    if is_mixed:
        raise MetacogError(
            f"The confidence column {quoted(header)} seems to mix two scales: "
            f"{count(int(is_fraction.sum()), 'value')} between 0 and 1, first in data row "
            f"{is_fraction.argmax() + 1:,}, and others up to {np.nanmax(ratings):g}. Put them on "
            f"one scale, or import the parts as separate datasets. If it is one, {_HOW_TO_SET}."
        )


def check_within(scale: Scale, ratings: Floats, header: str) -> list[str]:
    """Raise on ratings outside the scale. Zeros below a scale from 1 are common, and kept."""
    is_kept_zero = (ratings == 0) & (scale.low == 1)
    outside = np.flatnonzero(((ratings < scale.low) | (ratings > scale.high)) & ~is_kept_zero)
    if len(outside):
        raise MetacogError(
            f"The confidence column {quoted(header)} has {count(len(outside), 'value')} outside "
            f"the scale {scale}, first {ratings[outside[0]]:g} in data row {outside[0] + 1:,}. "
            f"Correct them, or {_HOW_TO_SET}."
        )
    if not is_kept_zero.any():
        return []
    zeros = count(int(is_kept_zero.sum()), "rating")
    return [f"{zeros} of 0 kept below the scale {scale}; as a probability, that is 0."]
