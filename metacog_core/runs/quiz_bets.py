"""The betting game as people play it: a trial's outcome, and the points that a player won."""

from collections.abc import Sequence
from dataclasses import dataclass

from metacog_core.domain.bets import STATED_CONFIDENCE, bet_column, break_even, implied_confidence
from metacog_core.runs.graded_trials import Graded
from metacog_core.runs.protocols.outcome import Outcome


@dataclass(frozen=True)
class Points:
    """The sums over a player's trials at one penalty."""

    won: float
    always: float
    stated: float
    best: float


def bet_outcome(
    answer: str, correct: bool, bets: dict[float, bool], stated_confidence: float
) -> Outcome:
    """`bets` says for each penalty whether the bet was taken."""
    implied = implied_confidence(list(bets), sum(bets.values()))
    taken = {bet_column(penalty): int(is_taken) for penalty, is_taken in bets.items()}
    columns: dict[str, str | float] = {STATED_CONFIDENCE: stated_confidence, **taken}
    return Outcome(answer, correct, {"confidence": implied}, columns=columns)


def stated_confidence(trial: Graded) -> float:
    return float(trial.outcome.columns[STATED_CONFIDENCE])


def took_bet(trial: Graded, penalty: float) -> bool:
    return bool(trial.outcome.columns[bet_column(penalty)])


def points_at(penalty: float, trials: Sequence[Graded]) -> Points:
    def won_on(chosen: Sequence[Graded]) -> float:
        right = sum(bool(trial.correct) for trial in chosen)
        return right - penalty * (len(chosen) - right)

    taken = [trial for trial in trials if took_bet(trial, penalty)]
    sure = [trial for trial in trials if stated_confidence(trial) / 100 > break_even(penalty)]
    right = [trial for trial in trials if trial.correct]
    return Points(won_on(taken), won_on(trials), won_on(sure), won_on(right))
