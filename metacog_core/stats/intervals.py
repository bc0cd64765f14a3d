"""Means with their 95% t intervals."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from metacog_core.arrays import Floats, Ints, ratio, sum_by


@dataclass(frozen=True, eq=False)
class Means:
    """NaN where a group has too few values: none for the mean, one for the rest."""

    n: Floats
    mean: Floats
    sd: Floats

    @property
    def margin(self) -> Floats:
        return t_critical(self.n - 1) * ratio(self.sd, np.sqrt(self.n))


def t_critical(df: Floats) -> Floats:
    return np.asarray(special.stdtrit(np.where(df > 0, df, np.nan), 0.975))


def means_of_values(group: Ints, values: Floats, groups: int) -> Means:
    """Each group's mean and SD (n − 1), leaving out NaN."""
    present = ~np.isnan(values)
    n = present.astype(np.float64)
    return means_of_parts(group, n, np.where(present, values, 0), np.zeros_like(n), groups)


def means_of_parts(group: Ints, n: Floats, mean: Floats, squares: Floats, groups: int) -> Means:
    """Pool parts that each have a size, a mean and a sum of squares about that mean."""
    size = sum_by(group, n, groups)
    pooled = ratio(sum_by(group, n * mean, groups), size)
    spread = sum_by(group, squares + n * (mean - pooled[group]) ** 2, groups)
    return Means(size, pooled, np.sqrt(ratio(spread, np.maximum(size - 1, 0))))
