"""A deterministic rule engine over plain facts. It knows nothing of what the facts describe."""
