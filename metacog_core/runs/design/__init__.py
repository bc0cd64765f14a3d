"""A run as an experiment: the settings that it crosses, its prompts and its models."""
