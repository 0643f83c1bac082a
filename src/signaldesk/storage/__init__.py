"""Looking after what is stored: backing it up, restoring it and pruning it."""
