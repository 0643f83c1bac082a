"""The stages of a run. Each does only the work that the run's rows do not yet show as done."""
