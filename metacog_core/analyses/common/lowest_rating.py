"""Noticing that a dataset's lowest rating may mean a guess, where the user has not said."""

from dataclasses import dataclass

import numpy as np

from metacog_core.datasets.trial_values import read_chances
from metacog_core.domain.phrases import count, quoted
from metacog_core.store.dataset import Dataset
from metacog_core.store.grouping import levels_in
from metacog_core.store.selection import Selection

# A slider is seldom moved to its very end, so this share of the scale counts as the lowest rating.
_BOTTOM = 0.05
_FEWEST_TRIALS = 20
# A percentage is taken at its word, unless this share of the ratings lies at the bottom or below
# chance. People who state probabilities do go there, but seldom.
_MANY_AT_BOTTOM, _MANY_BELOW_CHANCE = 0.05, 0.25


@dataclass(frozen=True)
class Doubt:
    """The trials at a dataset's lowest rating that could be guessed right."""

    trials: int
    accuracy: float
    chance: float

    def question(self, dataset: Dataset) -> str:
        return (
            f"Does the lowest rating in {quoted(dataset.name)} mean a guess, or surely wrong? Its "
            f"{count(self.trials, 'answer')} at or near the bottom of the scale are "
            f"{self.accuracy:.1%} correct, where guessing gives {self.chance:.0%}."
        )


def open_questions(selection: Selection) -> dict[Dataset, str]:
    """The question to ask about each dataset in doubt that has trials in the slice."""
    questions = {d: doubt.question(d) for d in selection.datasets if (doubt := _doubt_about(d))}
    if questions and (column := selection.dataset_column):
        present = levels_in(selection.counts([column]).keys, column)
        return {dataset: text for dataset, text in questions.items() if dataset.name in present}
    return questions


def _doubt_about(dataset: Dataset) -> Doubt | None:
    """The meaning belongs to the whole dataset, so no filter changes whether it is in doubt.

    Runs, quizzes and the samples define their own scales, and a bin is not a rating.
    """
    coding = dataset.coding
    if coding.lowest_means or coding.has_lost_its_scale or dataset.origin.kind != "uploaded":
        return None
    if not {"chance", "stimulus"} & dataset.database.columns.keys():
        return None
    whole = Selection([dataset])
    return whole.cached("doubt about the lowest rating", lambda: _examine(whole))


def _examine(whole: Selection) -> Doubt | None:
    found, scale = read_chances(whole, []), whole.scale
    trials, can_guess = found.trials, found.chance > 0
    ratings = trials.ratings[0]
    cutoff = scale.low + _BOTTOM * (scale.high - scale.low)
    at_bottom = np.flatnonzero(can_guess & (ratings <= cutoff))
    n = trials.n[at_bottom]
    if (total := n.sum()) < _FEWEST_TRIALS:
        return None
    if scale.is_probability:
        guessable = np.einsum("i,i", trials.n, can_guess)
        below_chance = np.einsum("i,i", trials.n, ratings < found.chance * scale.high)
        if total < _MANY_AT_BOTTOM * guessable and below_chance < _MANY_BELOW_CHANCE * guessable:
            return None
    accuracy, chance = (n @ values[at_bottom] / total for values in (trials.correct, found.chance))
    # Accuracy is near chance if it is nearer to that than to 0 or to 1.
    is_near = chance / 2 < accuracy < (1 + chance) / 2
    return Doubt(int(total), float(accuracy), float(chance)) if is_near else None
