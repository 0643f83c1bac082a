"""One module for each outside service, and the guarded fetcher. None of them knows a table."""
