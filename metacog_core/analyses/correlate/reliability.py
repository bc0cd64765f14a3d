"""The reliability of the correlated measures, which limits how far they can correlate."""

from collections.abc import Sequence

import pandas as pd

from metacog_core.analyses.common.halves import USABLE, Halves
from metacog_core.analyses.correlate.points import Points
from metacog_core.domain.phrases import count, joined
from metacog_core.measures.measure import Measure
from metacog_core.stats.reliability import spearman_brown
from metacog_core.store.selection import Selection

MOST_TRIALS_SPLIT = 250_000
_MOST_NAMED = 3
# By the number of the group and the name of the variable.
Reliabilities = dict[tuple[int, str], float]


def reliabilities(
    selection: Selection, groups: pd.DataFrame, across: str | None, measures: Sequence[Measure]
) -> Reliabilities:
    by = list(groups.columns)
    halves = Halves(selection, [*by, *filter(None, [across])], measures)
    keys = halves.groups.keys.astype("str")
    number = {tuple(labels): group for group, labels in enumerate(groups.astype("str").to_numpy())}
    suffixes = "@" + keys[across] if across else [""] * len(keys)
    return {
        (number[tuple(labels)], name + suffix): float(value)
        for name, found in halves.odd_and_even().items()
        for labels, suffix, value in zip(
            keys[by].to_numpy(), suffixes, spearman_brown(found.r), strict=True
        )
    }


def unreliable_notes(found: Reliabilities, points: Points, groups: Sequence[str]) -> list[str]:
    weak = sorted(
        (value, points.names[name].in_sentence + f" for {groups[group]}" * (len(groups) > 1))
        for (group, name), value in found.items()
        if value < USABLE and name in points.names
    )
    named = [f"{value:z.2f} for {name}" for value, name in weak[:_MOST_NAMED]]
    if len(weak) > _MOST_NAMED:
        named.append(f"below {USABLE} in {count(len(weak) - _MOST_NAMED, 'more case')}")
    note = f"Unreliable measures correlate less than they should. Reliability is {joined(named)}."
    return [note] if weak else []
