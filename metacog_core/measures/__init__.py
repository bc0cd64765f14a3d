"""Measures of metacognition, computed for all cells of a count table at once."""
