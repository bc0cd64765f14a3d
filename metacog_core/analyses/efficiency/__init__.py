"""The hierarchical M-ratio: metacognitive efficiency for groups with few trials each."""

from metacog_core.analyses.efficiency.analysis import ANALYSIS as ANALYSIS
