"""Intervals and regressions on arrays, for many groups at once."""
