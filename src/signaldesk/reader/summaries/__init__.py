"""Summaries: by a model when one is configured, else extractive."""
