"""Showing results to others: recipes, pins, the report and bundles."""
