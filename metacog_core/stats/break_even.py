"""Which bets a stated confidence makes worth taking."""

import numpy as np
from numpy.typing import ArrayLike

from metacog_core.domain.arrays import Ints
from metacog_core.domain.bets import break_even

# Both sides are rounded, so that a probability of 0.9 is level with a break-even point of 90%.
_DECIMALS = 5


def bets_worth_taking(penalties: ArrayLike, percent: ArrayLike) -> Ints:
    """How many of the rising penalties have a break-even point strictly below each confidence."""
    points = [100 * break_even(penalty) for penalty in np.ravel(penalties)]
    stated = np.round(np.asarray(percent, dtype=np.float64), _DECIMALS)
    return np.asarray(np.searchsorted(np.round(points, _DECIMALS), stated, side="left"))
