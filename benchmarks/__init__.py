"""Measurements whose figures stand in the manual."""
