"""Whether the folded X holds. Its page and the findings both take their claim from here."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from metacog_core.analyses.common.wording import FEW_TRIALS_IN_BIN, claims_about
from metacog_core.analyses.folded_x.slopes import Slopes
from metacog_core.domain.phrases import count, joined

HOLDS, FAILS, FANS_APART, UNCLEAR = "holds", "fails", "fans apart", "unclear"
NOT_JUDGED = "The folded X is not judged."
TOO_FEW_TRIALS = "There are too few trials for any slope to have an interval."
CLAIMS = {
    HOLDS: "The folded X holds for {}.",
    FANS_APART: "Right and wrong answers part as items get easier for {}, but not clearly into a "
    "full X.",
    FAILS: "The folded X fails for {}: a line runs the wrong way.",
    UNCLEAR: "There is no clear folded X for {any}.",
}
_COUNTED = {FANS_APART: "shows in part for", FAILS: "fails for", UNCLEAR: "is unclear for"}
METHOD = (
    "The folded X holds where, from hard to easy bins, the confidence of correct answers rises and "
    "that of errors falls, each with a 95% interval that excludes zero. It fails where either line "
    "clearly runs the other way. Otherwise the lines fan apart if the gap between them clearly "
    "widens. Each slope is fitted to the trials by least squares, and gets an interval only if "
    f"its line has {FEW_TRIALS_IN_BIN} trials or more outside its fullest bin."
)


def judge(slopes: Slopes) -> list[str]:
    rises, falls = slopes.right.side_of(0), -slopes.wrong.side_of(0)
    cases = [(rises > 0) & (falls > 0), (rises < 0) | (falls < 0), slopes.gap.side_of(0) > 0]
    return list(np.select(cases, [HOLDS, FAILS, FANS_APART], UNCLEAR).tolist())


def lacks_intervals(slopes: Slopes) -> bool:
    return all(np.isnan(slope.low).all() for slope in slopes)


def claim(verdicts: Sequence[str], names: Sequence[str], noun: str) -> str:
    """Where three verdicts or more occur, a sentence for each is too much, so they are counted."""
    tally = Counter(verdicts)
    if len(tally) < 3:
        return claims_about(names, verdicts, CLAIMS, noun)
    others = (f"{words} {tally[verdict]}" for verdict, words in _COUNTED.items() if tally[verdict])
    return (
        f"The folded X clearly holds for {tally[HOLDS] or 'none'} of the "
        f"{count(len(names), noun)}. It {joined(others)}."
    )
