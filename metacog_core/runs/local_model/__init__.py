"""A small open model behind a real OpenAI-compatible server on loopback."""
