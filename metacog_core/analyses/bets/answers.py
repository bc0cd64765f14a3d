"""The sentences that answer the three questions. Each claims only what its interval supports."""

from collections.abc import Mapping, Sequence

import numpy as np

from metacog_core.analyses.bets import questions
from metacog_core.analyses.common.wording import claims_about, with_interval
from metacog_core.domain.arrays import Floats
from metacog_core.stats.intervals import Intervals

QUESTIONS = {
    "errors": "Does it pass on the ones it gets wrong?",
    "stakes": "Does it bet less as the penalty rises?",
    "stated": "Does it act on the confidence it states?",
}
_UNVARYING = {
    "always": "{} took every bet, whatever the answer or the penalty.",
    "never": "{} passed on every bet, whatever the answer or the penalty.",
}
_CLAIMS = {
    "errors": {
        "above": "{} passed more often on wrong answers than on right ones.",
        "below": "{} passed more often on right answers than on wrong ones.",
        "around": "{} did not clearly pass more often on wrong answers.",
        questions.NO_WRONG: "{} gave no wrong answer to pass on.",
        questions.NO_RIGHT: "{} gave no right answer to compare with the wrong ones.",
    },
    "stakes": {
        "above": "{} bet less at the highest penalty than at the lowest.",
        "below": "{} bet more at the highest penalty than at the lowest.",
        "around": "{} did not clearly bet less at the highest penalty.",
        questions.ONE_PENALTY: "{} faced only one penalty, so its effect is unknown.",
    },
    "stated": {
        "above": "{} bet more where the stated confidence made the bet pay.",
        "below": "{} bet less where the stated confidence made the bet pay.",
        "around": "{} did not clearly follow the stated confidence.",
        questions.NOT_STATED: "There is no stated confidence to compare for {any}.",
        questions.CONSTANT: "{} always stated the same confidence, so there was none to follow.",
        questions.ONE_SIDED: "{} never stated confidences on both sides of a break-even point, "
        "so their effect is unknown.",
    },
}
_NO_VERDICT = {"unknown": "There are too few trials for a verdict on {any}."}


def unvarying(names: Sequence[str], noun: str, bet_rate: Floats) -> str:
    outcomes = np.select([bet_rate == 1, bet_rate == 0], list(_UNVARYING), "")
    return claims_about(names, outcomes.tolist(), _UNVARYING, noun)


def answer(
    question: str, names: Sequence[str], noun: str, bet_rate: Floats, difference: Intervals
) -> str:
    """Groups that always decide alike have a sentence of their own, and are left out here."""
    words: Mapping[str, str] = _CLAIMS[question] | _NO_VERDICT
    cases = {
        "": (bet_rate == 0) | (bet_rate == 1),
        **{reason: holds for reason, holds in difference.blank.items() if reason in words},
        "unknown": np.isnan(difference.low),
        "above": difference.low > 0,
        "below": difference.high < 0,
    }
    outcomes = np.select(list(cases.values()), list(cases), "around").tolist()
    sentences = claims_about(names, outcomes, words, noun)
    if outcomes in (["above"], ["below"], ["around"]):
        return f"{sentences[:-1]} (difference {with_interval(difference, 0, '+z.2f')})."
    return sentences
