"""The betting game: whether a player's decisions show what it knows."""

from metacog_core.analyses.bets.analysis import ANALYSIS as ANALYSIS
