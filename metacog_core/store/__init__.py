"""The workspace of DuckDB datasets, and selections from them. All SQL is here."""
