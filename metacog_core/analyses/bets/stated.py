"""Reading the stated confidence in percent, whatever scale a file has it on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from metacog_core.domain.arrays import Floats, range_by, sum_by
from metacog_core.domain.bets import STATED_CONFIDENCE
from metacog_core.domain.phrases import listed, quoted
from metacog_core.domain.trials import GRADE_COLUMN
from metacog_core.store.dataset import Dataset
from metacog_core.store.selection import Outcomes, Selection

_LONGEST_RATING_SCALE = 10
# If more of the values than this lie between 0 and 1, they are not all percentages.
_MOST_BELOW_ONE = 0.05
_FIX = "Give it in percent, and import the file again."


@dataclass(frozen=True)
class _Reading:
    """Where one agent's stated confidence is, and what turns it into percent."""

    column: str = "confidence"
    factor: float = np.nan
    # Why it cannot be used.
    problem: str = ""


class StatedConfidence:
    """The scale is decided for each agent of each dataset, and filters make no difference to it."""

    def __init__(self, selection: Selection) -> None:
        self._keys = selection.participant_keys[:-1]
        whole = selection.filtered({})
        self._readings = whole.cached("stated confidence", lambda: _readings(whole, self._keys))
        # The ratings that `in_percent` needs.
        self.columns = sorted({r.column for r in self._readings.values() if r.factor > 0})

    def in_percent(self, trials: Outcomes, participants: int) -> Floats:
        """Each row's value, or NaN. `participants` is the place of that grouping in `trials`."""
        people, percent = trials.groups[participants], np.full(len(trials.n), np.nan)
        agents = pd.MultiIndex.from_tuples(self._readings).get_indexer(
            pd.MultiIndex.from_frame(people.keys[self._keys])
        )
        for column, values in zip(self.columns, trials.ratings, strict=True):
            factors = [r.factor if r.column == column else np.nan for r in self._readings.values()]
            np.fmax(percent, values * np.array(factors)[agents][people.of_row], out=percent)
        return percent

    def notes(self, participants: pd.DataFrame) -> list[str]:
        """What was assumed or refused, for the agents of these participants."""
        present = participants[self._keys].drop_duplicates().itertuples(index=False, name=None)
        agents: dict[str, list[str]] = {}
        for key in present:
            reading = self._readings[key]
            if reading.problem:
                agents.setdefault(f"is not used, because {reading.problem}", []).append(key[-1])
            elif (reading.column, reading.factor) == (STATED_CONFIDENCE, 100):
                agents.setdefault("is read as a probability on 0–1.", []).append(key[-1])
        return [
            f"The stated confidence of {listed(dict.fromkeys(names), most=3)} {note}"
            for note, names in agents.items()
        ]


def _readings(whole: Selection, keys: list[str]) -> dict[tuple[str, ...], _Reading]:
    why_text = whole.why_not_numeric(STATED_CONFIDENCE)
    trials = whole.outcomes(keys, ratings=[] if why_text else [STATED_CONFIDENCE])
    (agents,), datasets = trials.groups, {dataset.name: dataset for dataset in whole.datasets}
    values = np.full(len(trials.n), np.nan) if why_text else trials.ratings[0]
    lowest, highest = range_by(agents.of_row, values, len(agents))
    given, fractions = (
        sum_by(agents.of_row, trials.n * holds, len(agents))
        for holds in (~np.isnan(values), (values > 0) & (values < 1))
    )
    readings = {}
    for place, key in enumerate(agents.keys.itertuples(index=False, name=None)):
        dataset = datasets[key[0]] if whole.dataset_column else whole.datasets[0]
        if dataset.roles.get("confidence", "").casefold() == STATED_CONFIDENCE:
            readings[key] = _from_confidence(dataset, whole)
        elif given[place]:
            share = fractions[place] / given[place]
            readings[key] = _from_values(dataset, lowest[place], highest[place], share)
        elif STATED_CONFIDENCE in dataset.database.columns and why_text not in ("", "it is empty"):
            readings[key] = _Reading(problem=f"{why_text}. {_FIX}")
        else:
            readings[key] = _Reading()
    return readings


def _from_confidence(dataset: Dataset, whole: Selection) -> _Reading:
    """A file without another confidence has had its stated one read as the confidence."""
    if dataset.scale.is_probability and not dataset.coding.has_lost_its_scale:
        return _Reading("confidence", 100 / whole.scale.high)
    return _Reading(problem=f"a rating on {dataset.scale} is not a probability. {_FIX}")


def _from_values(dataset: Dataset, lowest: float, highest: float, below_one: float) -> _Reading:
    spread = f"{quoted(STATED_CONFIDENCE)} runs from {lowest:g} to {highest:g}"
    if lowest < 0 or highest > 100:
        return _Reading(problem=f"{spread}. {_FIX}")
    # Runs and quizzes write percentages, however low. An exported run says how it was graded.
    is_ours = dataset.origin.kind in ("model run", "quiz")
    if is_ours or GRADE_COLUMN in dataset.database.columns or highest == 0:
        return _Reading(STATED_CONFIDENCE, 1)
    if highest <= 1 and (below_one or dataset.scale.high == 1):
        return _Reading(STATED_CONFIDENCE, 100)
    if highest <= max(_LONGEST_RATING_SCALE, dataset.scale.high * (dataset.scale.high < 100)):
        return _Reading(problem=f"{spread}, which may be a rating and not a percentage. {_FIX}")
    if below_one > _MOST_BELOW_ONE:
        return _Reading(problem=f"{spread}, and seems to mix 0–1 with percentages. {_FIX}")
    return _Reading(STATED_CONFIDENCE, 1)
