"""The rules of the betting game, and the columns that hold its trials.

A bet wins 1 point if the answer is right, and loses the penalty if it is wrong. A pass scores 0.
"""

import math
import re
from collections.abc import Iterable, Sequence

from metacog_core.domain.errors import MetacogError

PENALTIES = (1.0, 3.0, 9.0)
MOST_PENALTIES = 10
LARGEST_PENALTY = 1000
# In percent. The trial's own `confidence` is the one that its bets imply.
STATED_CONFIDENCE, TOKEN_CONFIDENCE = "stated_confidence", "token_confidence"
BET_PREFIX = "bet_"
_HEADER = re.compile(rf"{BET_PREFIX}([0-9]{{0,6}}\.?[0-9]{{1,20}})", re.IGNORECASE)


def bet_column(penalty: float) -> str:
    """The column that holds 1 where the bet at this penalty was taken, and 0 for a pass."""
    return f"{BET_PREFIX}{penalty:g}"


def penalty_of(column: str) -> float | None:
    """The penalty that a column's name gives, if it is a column of bets."""
    found = _HEADER.fullmatch(column)
    return (float(found[1]) or None) if found else None


def break_even(penalty: float) -> float:
    """The probability of being right above which the bet pays."""
    return penalty / (1 + penalty)


def implied_confidence(penalties: Sequence[float], bets_taken: int) -> float:
    """In percent: the middle of the range of probabilities that would take this many bets."""
    edges = [0, *sorted(map(break_even, penalties)), 1]
    return round(50 * (edges[bets_taken] + edges[bets_taken + 1]), 10)


def penalties_text(penalties: Iterable[float]) -> str:
    return ", ".join(f"{penalty:g}" for penalty in penalties)


def checked_penalties(given: str | Iterable[float | str]) -> tuple[float, ...]:
    """The distinct penalties, from the cheapest. In a text, commas or spaces separate them."""
    given = given.replace(",", " ").split() if isinstance(given, str) else given
    try:
        penalties = sorted({float(f"{float(penalty):g}") for penalty in given})
    except ValueError:
        penalties = [math.nan]
    are_in_range = all(0.001 <= penalty <= LARGEST_PENALTY for penalty in penalties)
    if not are_in_range or not 1 <= len(penalties) <= MOST_PENALTIES:
        raise MetacogError(
            f"The penalties must be 1 to {MOST_PENALTIES} numbers from 0.001 to "
            f"{LARGEST_PENALTY:,}, such as 1,3,9."
        )
    return tuple(penalties)
