"""The planner: how many participants and items a study needs."""

from metacog_core.analyses.plan.analysis import ANALYSIS as ANALYSIS
