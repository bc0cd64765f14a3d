"""Matrices that add up weighted rows, for many sets of weights at once."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Protocol

import numpy as np

from metacog_core.domain.arrays import Floats, Ints, sum_by

# A dense product is quicker unless fewer than one entry in this many is filled.
_DENSE_ENOUGH = 8
_LARGEST_DENSE = 20_000_000

# For each row: its target, the source of its weight, and its value.
Entries = tuple[Ints, Ints, Floats]


class Matrix(Protocol):
    """A matrix of targets × sources. Multiplying it by weights gives each target's sums."""

    def __matmul__(self, weights: Floats, /) -> Floats: ...


def matrix_of_sums(entries: Sequence[Entries], targets: int, sources: int) -> Matrix:
    if not _is_dense(targets * sources, sum(len(values) for _, _, values in entries)):
        sparse: Matrix = _sparse(entries, targets, sources)
        return sparse
    size = targets * sources
    parts = [sum_by(target * sources + source, values, size) for target, source, values in entries]
    return np.reshape(sum(parts[1:], parts[0]), (targets, sources))


def blocks_of_sums(entries: Sequence[Entries], ends: Ints, sources: int) -> list[Matrix]:
    """Like `matrix_of_sums`, but split into blocks of targets that end at `ends`."""
    whole = _sparse(entries, int(ends[-1]), sources)
    blocks = (whole[first:last] for first, last in pairwise([0, *ends]))
    return [b.toarray() if _is_dense(math.prod(b.shape), b.nnz) else b for b in blocks]


def sparse_sums(target: Ints, source: Ints, values: Floats, shape: tuple[int, int]) -> Any:
    """A SciPy matrix of targets × sources, for a caller that does more than multiply by it."""
    from scipy.sparse import csr_array

    return csr_array(matrix_of_sums([(target, source, values)], *shape))  # type: ignore[call-overload]


def _sparse(entries: Sequence[Entries], targets: int, sources: int) -> Any:
    from scipy.sparse import csr_array

    matrix: Any = csr_array((targets, sources))
    for target, source, values in entries:
        matrix += csr_array((values, (target, source)), shape=(targets, sources))
    return matrix


def _is_dense(size: int, filled: int) -> bool:
    return size <= min(_DENSE_ENOUGH * filled, _LARGEST_DENSE)
