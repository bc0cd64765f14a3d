"""Bytes → table of text → column roles → validated trials."""
