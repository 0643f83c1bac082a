"""The daily digest workflow: starting a run, its six stages, and reading its results."""
