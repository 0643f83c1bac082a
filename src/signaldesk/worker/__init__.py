"""Running jobs: in the foreground of a command, or in a worker process."""
