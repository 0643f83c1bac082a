"""The reader: sources, extraction, summaries, filtering and ranking, and the runs that join them."""
