"""The three questions, each as two rates to compare, with what makes a group unable to answer."""

from dataclasses import dataclass

import numpy as np

from metacog_core.analyses.bets.trials import BettingTrials
from metacog_core.domain.arrays import Bools, Floats

NO_WRONG, NO_RIGHT = "no incorrect answers", "no correct answers"
ONE_PENALTY = "no trial has two penalties"
NOT_STATED = "no stated confidence"
CONSTANT = "the stated confidence never varies"
ONE_SIDED = "the stated confidence never crosses a break-even point"


@dataclass(frozen=True, eq=False)
class Sides:
    """Two sides for `ClusteredTrials.compare`, and the groups that lack one, by the reason."""

    first: Floats
    second: Floats
    lacking: dict[str, Bools]


def passing_on_errors(trials: BettingTrials) -> Sides:
    wrong, right = (np.where(trials.correct == side, 1 - trials.bets, np.nan) for side in (0, 1))
    has_wrong, has_right = (trials.counts.totals(~np.isnan(side)) > 0 for side in (wrong, right))
    lacking = {NO_WRONG: _in_none(has_wrong), NO_RIGHT: _in_none(has_right)}
    is_apart = _in_none(has_wrong & has_right) & ~lacking[NO_WRONG] & ~lacking[NO_RIGHT]
    return Sides(wrong, right, lacking | {"no penalty has both outcomes": is_apart})


def cheapest_against_dearest(trials: BettingTrials) -> Sides:
    """Each trial is compared with itself, so datasets with other penalties can share a group."""
    is_offered = ~np.isnan(trials.bets)
    has_two = is_offered.sum(axis=1, keepdims=True) > 1
    cheapest = is_offered.argmax(axis=1, keepdims=True)
    dearest = len(trials.penalties) - 1 - is_offered[:, ::-1].argmax(axis=1, keepdims=True)
    first, second = (
        np.where(has_two, np.take_along_axis(trials.bets, place, axis=1), np.nan)
        for place in (cheapest, dearest)
    )
    return Sides(first, second, {ONE_PENALTY: trials.total(has_two) == 0})


def following_stated(trials: BettingTrials) -> Sides:
    """Penalties are kept apart, or a player who only feared the penalty would seem to follow."""
    above, below = (np.where(trials.advised == side, trials.bets, np.nan) for side in (1, 0))
    has_above, has_below = (trials.counts.totals(~np.isnan(side)) > 0 for side in (above, below))
    lowest, highest = trials.stated_range
    lacking = {
        NOT_STATED: np.isnan(lowest),
        CONSTANT: lowest == highest,
        ONE_SIDED: (lowest < highest) & _in_none(has_above & has_below),
    }
    return Sides(above, below, lacking)


def are_inconsistent(bets: Floats) -> Bools:
    """Whether each kind of trial takes a dearer bet but not a cheaper one, as kinds × 1."""
    has_passed = np.logical_or.accumulate(bets == 0, axis=1)
    return np.asarray((has_passed & (bets == 1)).any(axis=1, keepdims=True))


def _in_none(by_penalty: Bools) -> Bools:
    return np.asarray(~by_penalty.any(axis=1))
