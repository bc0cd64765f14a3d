"""A selection and options → a result of tidy tables and notes."""
