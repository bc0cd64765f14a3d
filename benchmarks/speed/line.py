"""One line of the table, and how it is timed and checked."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

_Value = TypeVar("_Value")

MOST_MEGABYTES = 2000
HEADER = "| Work | Peer | Ours | Peer's | Ratio | Target | Result |\n|---|---|--:|--:|--:|---|---|"


@dataclass(frozen=True)
class Line:
    work: str
    # Says so if the peer was timed on a part of the work and scaled.
    peer: str
    ours: float
    theirs: float
    # We must be at least `target` times faster, or take at most `target` times as much.
    goal: Literal["faster", "at most"]
    target: float
    unit: str = "s"

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours if self.goal == "faster" else self.ours / self.theirs

    @property
    def is_met(self) -> bool:
        return self.ratio >= self.target if self.goal == "faster" else self.ratio <= self.target

    @property
    def row(self) -> str:
        is_faster = self.goal == "faster"
        cells = [
            self.work,
            self.peer,
            *(f"{_rounded(amount)} {self.unit}" for amount in (self.ours, self.theirs)),
            f"{_rounded(self.ratio)}×" + " faster" * is_faster,
            f"{self.target:g}× faster" if is_faster else f"at most {self.target:g}×",
            "met" if self.is_met else "**missed**",
        ]
        return f"| {' | '.join(cells)} |"


def timed(work: Callable[[], _Value], runs: int = 1) -> tuple[float, _Value]:
    """The seconds of the quickest run, and what the work gives."""
    best = math.inf
    for _ in range(runs):
        start = time.perf_counter()
        value = work()
        best = min(best, time.perf_counter() - start)
    return best, value


def peak_megabytes(process: int | str = "self") -> float:
    """Linux only. `getrusage` would count a parent's peak too."""
    status = Path(f"/proc/{process}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def check_same(ours: ArrayLike, theirs: ArrayLike, tolerance: float = 1e-9) -> None:
    """Stops the benchmark, since a time for other numbers would mean nothing."""
    mine, peers = np.asarray(ours, dtype=np.float64), np.asarray(theirs, dtype=np.float64)
    if not np.isfinite(peers).any():
        raise AssertionError("The peer gave no numbers to compare.")
    np.testing.assert_allclose(mine, peers, rtol=tolerance, atol=tolerance, strict=True)


def _rounded(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 100 else f"{amount:#.3g}"
