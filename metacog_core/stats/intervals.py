"""Means, shares and differences with their 95% intervals."""

from dataclasses import dataclass, field

import numpy as np

from metacog_core.domain.arrays import Bools, Floats, Ints, ratio, sum_by

NORMAL_CRITICAL = 1.959963984540054


@dataclass(frozen=True, eq=False)
class Intervals:
    """Estimates with their intervals. `blank` maps each reason for a NaN to its intervals."""

    estimate: Floats
    low: Floats
    high: Floats
    blank: dict[str, Bools] = field(default_factory=dict)

    def side_of(self, reference: float) -> Ints:
        """1 where the whole interval is above the reference, -1 where it is below, else 0."""
        return (self.low > reference).astype(np.int64) - (self.high < reference)

    def columns(self) -> dict[str, Floats]:
        return {"ci_low": self.low, "ci_high": self.high}


@dataclass(frozen=True, eq=False)
class Means:
    """Each group's size, mean and SD. The mean needs one value and the SD two, or it is NaN."""

    n: Floats
    mean: Floats
    sd: Floats

    @property
    def margin(self) -> Floats:
        return t_critical(self.n - 1) * ratio(self.sd, np.sqrt(self.n))

    def intervals(self, why_single: str) -> Intervals:
        margin = self.margin
        return Intervals(
            self.mean, self.mean - margin, self.mean + margin, {why_single: self.n == 1}
        )

    def differences(self, first: Ints, second: Ints, why_single: str) -> Intervals:
        """Subtract the second group's mean from the first's, with Welch's interval."""
        variance, df = ratio(self.sd**2, self.n), self.n - 1
        total, noise = variance[first] + variance[second], ratio(variance**2, df)
        margin = t_critical(ratio(total**2, noise[first] + noise[second])) * np.sqrt(total)
        gap = self.mean[first] - self.mean[second]
        blank = {why_single: np.isnan(total) & ~np.isnan(gap), "nobody differs": total == 0}
        return Intervals(gap, gap - margin, gap + margin, blank)


def wilson(right: Floats, n: Floats) -> Intervals:
    z = NORMAL_CRITICAL
    centre = (right + z**2 / 2) / (n + z**2)
    margin = z * np.sqrt(right * (n - right) / n + z**2 / 4) / (n + z**2)
    low, high = np.where(right == 0, 0, centre - margin), np.where(right == n, 1, centre + margin)
    return Intervals(right / n, low, high)


def fisher_intervals(r: Floats, n: Floats) -> Intervals:
    """For correlations of `n` independent points. An interval needs |r| < 1 and n > 3."""
    z = np.arctanh(np.where(np.abs(r) < 1, r, np.nan))
    margin = ratio(NORMAL_CRITICAL, np.sqrt(np.maximum(n - 3, 0)))
    return Intervals(r, np.tanh(z - margin), np.tanh(z + margin))


def t_critical(df: Floats) -> Floats:
    from scipy import special

    return np.asarray(special.stdtrit(np.where(df > 0, df, np.nan), 0.975))


def means_of_values(group: Ints, values: Floats, groups: int) -> Means:
    """Each group's mean and SD (n − 1), leaving out NaN."""
    present = ~np.isnan(values)
    n = present.astype(np.float64)
    return pooled_means(group, n, np.where(present, values, 0), np.zeros_like(n), groups)


def pooled_means(group: Ints, n: Floats, mean: Floats, squares: Floats, groups: int) -> Means:
    """Pool parts that each have a size, a mean and a sum of squares about that mean."""
    size = sum_by(group, n, groups)
    pooled = ratio(sum_by(group, n * mean, groups), size)
    spread = sum_by(group, squares + n * (mean - pooled[group]) ** 2, groups)
    return Means(size, pooled, np.sqrt(ratio(spread, np.maximum(size - 1, 0))))
