"""Intervals, regressions, ANOVA and resampling, on arrays."""
