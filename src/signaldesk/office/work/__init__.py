"""A message's work item, and all that is kept about how it was decided."""
