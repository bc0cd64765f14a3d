"""A confidence column of which one part is on a shorter scale than the rest."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from metacog_core.arrays import Bools, Floats
from metacog_core.ingest.scales import LONGEST_RATING_SCALE

# A few low ratings in one condition are chance; in a whole file or agent they are not.
_FEWEST = {"file": 3, "agent": 10}
_FEWEST_ELSEWHERE = 20


def shorter_part(
    ratings: Floats, groups: Mapping[str, pd.Categorical], *, by_value: bool
) -> Bools | None:
    """The rows that seem to be on 0–1 or on a rating scale, among others that are not."""
    is_rated = ~np.isnan(ratings)
    if not is_rated.any() or np.nanmin(ratings) < 0 or (top := np.nanmax(ratings)) <= 1:
        return None
    is_long = top > LONGEST_RATING_SCALE
    is_fraction = (ratings > 0) & (ratings < 1)
    for name, group in groups.items():

        def rows_with(marked: Bools, group: pd.Categorical = group) -> Floats:
            return np.bincount(group.codes[marked], minlength=len(group.categories)).astype(float)

        rated, above_one = rows_with(is_rated), rows_with(ratings > 1)
        is_enough = rated >= _FEWEST.get(name, _FEWEST_ELSEWHERE)
        is_short = (above_one == 0) & (rows_with(is_fraction) >= (1 if name in _FEWEST else 3))
        if is_long and name in _FEWEST:
            is_short |= (above_one == 0) & (rows_with(ratings == 1) >= 3)
        if is_long and not is_short.any():
            is_short = is_enough & (above_one > 0) & (rows_with(ratings > 10) == 0)
            is_short &= name != "participant" or is_short.mean() >= 0.25
        if is_short.any():
            return np.asarray(is_short[group.codes] & is_rated)
    if not (by_value and is_long and is_fraction.any()):
        return None
    above = ratings[ratings > 1]
    are_steps = (above * 2 % 1 == 0).mean() > 0.95
    is_common = is_fraction.sum() > max(0.1 * len(above), 3 * (above < 2).sum())
    return np.asarray(ratings <= 1) if are_steps or is_common else None
