"""Tables of any shape → one row for each answer."""
