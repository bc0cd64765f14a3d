"""A least-squares line for each group, and the comparison of two groups' lines."""

from dataclasses import dataclass

import numpy as np

from metacog_core.domain.arrays import RELATIVE_NOISE, Floats, Ints, ratio, sum_by
from metacog_core.stats.intervals import Intervals, fisher_intervals, t_critical


@dataclass(frozen=True, eq=False)
class Lines:
    """Each group's size, means and sums of squares. What is undefined comes out as NaN."""

    n: Floats
    mean_x: Floats
    mean_y: Floats
    sxx: Floats
    syy: Floats
    slope: Floats
    residual_squares: Floats

    @property
    def intercept(self) -> Floats:
        return self.mean_y - self.slope * self.mean_x

    @property
    def r(self) -> Floats:
        r = np.clip(self.slope * np.sqrt(ratio(self.sxx, self.syy)), -1, 1)
        return np.where(self.residual_squares == 0, np.sign(r), r)

    @property
    def p(self) -> Floats:
        """The two-sided p value against r = 0."""
        from scipy import special

        return np.asarray(special.betainc(_positive(self.n - 2) / 2, 0.5, 1 - self.r**2))

    def r_intervals(self, n: Floats) -> Intervals:
        """Fisher's 95% interval of r, as from `n` independent points. It needs |r| < 1."""
        return fisher_intervals(self.r, n)

    def band(self, group: Ints, x: Floats) -> tuple[Floats, Floats]:
        """The fitted mean at x, and the half-width of its 95% confidence interval."""
        df, offset = self.n[group] - 2, x - self.mean_x[group]
        leverage = 1 / self.n[group] + ratio(offset**2, self.sxx[group])
        error = np.sqrt(self.residual_squares[group] / _positive(df) * leverage)
        return self.mean_y[group] + self.slope[group] * offset, t_critical(df) * error


@dataclass(frozen=True, eq=False)
class Comparisons:
    slope_difference: Floats
    t: Floats
    df: Floats
    p: Floats
    fisher_z: Floats
    fisher_p: Floats


def fit_lines(group: Ints, x: Floats, y: Floats, groups: int) -> Lines:
    """Fit y on x in every group of three points or more."""
    n = sum_by(group, np.ones(len(x)), groups)
    mean_x, mean_y = ratio(sum_by(group, x, groups), n), ratio(sum_by(group, y, groups), n)
    dx, dy = x - mean_x[group], y - mean_y[group]

    def squares(deviation: Floats, values: Floats) -> Floats:
        total = sum_by(group, deviation**2, groups)
        return np.where(total <= RELATIVE_NOISE**2 * sum_by(group, values**2, groups), 0, total)

    sxx, syy = squares(dx, x), squares(dy, y)
    slope = ratio(np.where(syy == 0, 0, sum_by(group, dx * dy, groups)), np.where(n < 3, 0, sxx))
    return Lines(n, mean_x, mean_y, sxx, syy, slope, squares(dy - slope[group] * dx, y))


def compare_lines(lines: Lines, first: Ints, second: Ints) -> Comparisons:
    """Compare slopes by the interaction term of y ~ x * group, and correlations by Fisher's z."""
    from scipy import special

    difference = lines.slope[first] - lines.slope[second]
    df = np.where(np.isnan(difference), np.nan, lines.n[first] + lines.n[second] - 4)
    variance = (lines.residual_squares[first] + lines.residual_squares[second]) / df
    precision = ratio(1, lines.sxx)
    t = ratio(difference, np.sqrt(variance * (precision[first] + precision[second])))

    z = np.arctanh(np.where(np.abs(lines.r) < 1, lines.r, np.nan))
    z_variance = 1 / _positive(lines.n - 3)
    fisher_z = (z[first] - z[second]) / np.sqrt(z_variance[first] + z_variance[second])
    p, fisher_p = 2 * special.stdtr(df, -np.abs(t)), 2 * special.ndtr(-np.abs(fisher_z))
    return Comparisons(difference, t, df, p, fisher_z, fisher_p)


def _positive(values: Floats) -> Floats:
    return np.where(values > 0, values, np.nan)
