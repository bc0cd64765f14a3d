"""What a model wrote → its answer, its confidence, and whether the answer matches a key."""
