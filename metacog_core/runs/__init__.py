"""Model runs: question banks, protocols, reading and grading replies, and the runner."""
