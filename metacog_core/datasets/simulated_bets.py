"""Simulated observers play the betting game on their answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from metacog_core.domain import bets
from metacog_core.domain.errors import MetacogError, check_range
from metacog_core.stats.break_even import bets_worth_taking


@dataclass(frozen=True)
class Betting:
    """An observer bets where the confidence that it states makes the bet pay, as it feels it."""

    penalties: Sequence[float] = bets.PENALTIES
    # A loss feels this many times as large as it is.
    loss_aversion: float = 1.0
    # The share of decisions that are made by tossing a coin.
    random_bets: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "penalties", bets.checked_penalties(self.penalties))
        check_range("The loss aversion", self.loss_aversion, 0, 100)
        check_range("The share of random bets", self.random_bets, 0, 1)

    def describe(self) -> str:
        penalties = bets.penalties_text(self.penalties)
        return (
            f"Bets at the penalties {penalties}, with loss aversion {self.loss_aversion:g} and a "
            f"share of {self.random_bets:g} decided at random."
        )


def betting_from(
    penalties: str | float | Sequence[float], loss_aversion: float, random_bets: float
) -> Betting | None:
    """Without penalties there is no game."""
    if given := penalties.strip() if isinstance(penalties, str) else np.ravel(penalties).tolist():
        return Betting(bets.checked_penalties(given), loss_aversion, random_bets)
    if (loss_aversion, random_bets) != (Betting.loss_aversion, Betting.random_bets):
        raise MetacogError("Loss aversion and random bets need penalties to bet at, such as 1,3,9.")
    return None


def with_bets(trials: pd.DataFrame, betting: Betting, rng: np.random.Generator) -> pd.DataFrame:
    """The rating becomes the stated confidence, and `confidence` the one that the bets imply."""
    stated, penalties, columns = trials["confidence"].to_numpy(), betting.penalties, {}
    felt = [penalty * betting.loss_aversion for penalty in penalties]
    worth_taking = bets_worth_taking(felt, stated)
    for place, penalty in enumerate(penalties):
        chance = rng.random(len(trials))
        is_taken = np.where(
            chance < betting.random_bets, chance < betting.random_bets / 2, place < worth_taking
        )
        columns[bets.bet_column(penalty)] = is_taken.astype(np.int8)
    implied = [bets.implied_confidence(penalties, taken) for taken in range(len(penalties) + 1)]
    confidence = np.take(implied, np.sum(list(columns.values()), axis=0))
    return trials.assign(confidence=confidence, **{bets.STATED_CONFIDENCE: stated}, **columns)
