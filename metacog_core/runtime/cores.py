"""Sharing NumPy's work between the processor's cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from metacog_core.runtime.progress import advance

_Part = TypeVar("_Part")
_Value = TypeVar("_Value")
# Each thread needs memory for its part, and more than this gain little.
_MOST_THREADS = 4


def on_all_cores(
    compute: Callable[[_Part], _Value], parts: Sequence[_Part], doing: str
) -> list[_Value]:
    """Compute each part, and report the progress. The results are in the order of the parts."""
    if len(parts) == 1:
        return [compute(parts[0])]
    pool, found = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)), []
    try:
        for value in pool.map(compute, parts):
            found.append(value)
            advance(len(found) / len(parts), doing)
    finally:
        pool.shutdown(cancel_futures=True)
    return found
