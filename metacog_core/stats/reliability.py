"""Reliability coefficients, with their 95% intervals."""

import numpy as np
from numpy.typing import ArrayLike

from metacog_core.domain.arrays import Floats, ratio

# With fewer degrees of freedom than this, the F quantiles overflow.
_FEWEST_DF = 0.1


def spearman_brown(r: ArrayLike, times: ArrayLike = 2) -> Floats:
    """The reliability of a test that is `times` as long as one whose reliability is `r`."""
    r, times = np.asarray(r), np.asarray(times)
    return ratio(times * r, np.maximum(1 + (times - 1) * r, 0))


def agreement_icc(scores: Floats) -> tuple[float, float, float]:
    """The two-way ICC for absolute agreement of single measures, and its interval.

    `scores` are participants × occasions. This is ICC(2,1) of Shrout and Fleiss (1979).
    """
    from scipy.special import fdtri

    n, k = scores.shape
    of_rows, of_columns = scores.mean(axis=1), scores.mean(axis=0)
    people, occasions = k * of_rows.var(ddof=1), n * of_columns.var(ddof=1)
    residuals = scores - of_rows[:, None] - of_columns + scores.mean()
    error = (residuals**2).sum() / ((n - 1) * (k - 1))
    icc = float(ratio(people - error, people + (k - 1) * error + k * (occasions - error) / n))

    first, second = k * icc * occasions, (n * (1 - icc) + k * icc * (n - 1)) * error
    df = ratio((first + second) ** 2, first**2 / (k - 1) + second**2 / ((n - 1) * (k - 1)))
    if not df >= _FEWEST_DF:
        return icc, np.nan, np.nan
    lower, upper = fdtri(n - 1, df, 0.975), fdtri(df, n - 1, 0.975)
    rest = k * occasions + (k * n - k - n) * error
    low = ratio(n * (people - lower * error), lower * rest + n * people)
    high = ratio(n * (upper * people - error), rest + n * upper * people)
    return icc, float(low), float(high)
