"""A result → an Altair chart."""
