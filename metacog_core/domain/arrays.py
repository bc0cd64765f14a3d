"""Array types, and the sorting and summing by group that the numerical code shares."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

# Means of equal numbers can differ in their last bits, so a spread this small counts as zero.
RELATIVE_NOISE = 1e-12
LARGEST_ID = 2**62
# A table with a slot for every possible ID beats sorting, up to this many slots for each row.
_SLOTS_PER_ROW = 4
_BATCH_ROWS = 250_000


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """Divide, giving NaN where the denominator is zero."""
    top, bottom = np.broadcast_arrays(np.asarray(numerator), np.asarray(denominator))
    quotient = np.full(top.shape, np.nan)
    np.divide(top, bottom, out=quotient, where=bottom != 0)
    return quotient


def sum_by(group: Ints, values: ArrayLike, groups: int) -> Floats:
    weights = np.asarray(values, dtype=np.float64)
    return np.asarray(np.bincount(group, weights, minlength=groups), dtype=np.float64)


def range_by(group: Ints, values: Floats, groups: int) -> tuple[Floats, Floats]:
    """Each group's lowest and highest value. Both are NaN if it has no value that is known."""
    lowest, highest = np.full((2, groups), np.nan)
    np.fmin.at(lowest, group, values)
    np.fmax.at(highest, group, values)
    return lowest, highest


def batches(rows: int) -> Iterator[slice]:
    """Cut a long array into slices, so that intermediate results take little memory."""
    return (slice(start, start + _BATCH_ROWS) for start in range(0, rows, _BATCH_ROWS))


def run_starts(labels: Ints) -> Ints:
    """Return the index at which each run of equal labels begins."""
    return np.flatnonzero(np.r_[True, labels[1:] != labels[:-1]])


def fits_a_table(slots: float, rows: int) -> bool:
    return slots <= _SLOTS_PER_ROW * rows + 1024


def distinct(ids: Ints) -> Ints:
    """Like `np.unique(ids)`, but without sorting if the IDs are small."""
    if not (slots := _slots_for(ids)):
        return np.unique(ids)
    is_used = np.zeros(slots, dtype=bool)
    is_used[ids] = True
    return np.flatnonzero(is_used)


def numbered(ids: Ints) -> tuple[Ints, Ints]:
    """Like `np.unique(ids, return_inverse=True)`, but without sorting if the IDs are small."""
    if not (slots := _slots_for(ids)):
        return np.unique(ids, return_inverse=True)
    is_used = np.zeros(slots, dtype=bool)
    is_used[ids] = True
    used, place = np.flatnonzero(is_used), np.empty(slots, dtype=np.int64)
    place[used] = np.arange(len(used))
    return used, place.take(ids)


def _slots_for(ids: Ints) -> int:
    """The size of a table with a slot for every ID, or 0 if that is too large."""
    slots = int(ids.max()) + 1 if len(ids) and ids.min() >= 0 else 0
    return slots if fits_a_table(slots, len(ids)) else 0


def a_row_of_each(group: Ints, groups: int) -> Ints:
    rows = np.empty(groups, dtype=np.int64)
    rows[group] = np.arange(len(group))
    return rows


def sort_order(group: Ints, values: Floats) -> Ints:
    """Like `np.lexsort((values, group))` for groups numbered from 0, but several times faster.

    The group, the value's leading bits and the row go into one integer, which sorts quickly.
    The few values that differ only beyond those bits are then put in order.
    """
    row_bits = len(group).bit_length()
    value_bits = min(63 - row_bits - int(group.max(initial=0)).bit_length(), 50)
    if not len(group) or value_bits < 8:
        return np.lexsort((values, group))
    low, high = float(values.min()), float(values.max())
    if not np.isfinite(high - low):
        return np.lexsort((values, group))
    key = ((values - low) / (high - low or 1) * (2**value_bits - 1)).astype(np.int64)
    key |= group << value_bits
    key <<= row_bits
    key |= np.arange(len(key))
    key.sort()
    order: Ints = key & (2**row_bits - 1)
    key >>= row_bits

    tied = np.flatnonzero(key[1:] == key[:-1])
    unsorted = np.unique(key[tied[values[order[tied + 1]] < values[order[tied]]]])
    starts, ends = np.searchsorted(key, unsorted), np.searchsorted(key, unsorted, "right")
    rows = _ranges(starts, ends - starts)
    order[rows] = order[rows][np.lexsort((values[order[rows]], key[rows]))]
    return order


def _ranges(starts: Ints, lengths: Ints) -> Ints:
    """Concatenate `range(start, start + length)` for each start and length."""
    offsets = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    return np.asarray(np.arange(len(offsets)) + offsets)


def mid_rank_bins(at_most: ArrayLike, ties: ArrayLike, total: ArrayLike, bins: int) -> Ints:
    """Put each distinct value in the quantile bin of its middle rank, so ties stay together.

    Of `total` observations, `ties` have that value and `at_most` have it or a lower one.
    """
    twice_rank = 2 * np.asarray(at_most) - ties
    return np.asarray(bins * twice_rank // (2 * np.asarray(total)), dtype=np.int64)
