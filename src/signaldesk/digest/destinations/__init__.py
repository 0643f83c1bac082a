"""Where editions go: one module for each kind of place, with its outbox channel."""
