"""The team, its projects, tasks, budgets, risks and charter."""
