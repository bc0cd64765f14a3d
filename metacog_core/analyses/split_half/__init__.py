"""Reliability: whether a measure ranks the participants alike on other trials or occasions."""

from metacog_core.analyses.split_half.analysis import ANALYSIS as ANALYSIS
