"""Getting started: the demo, writing a home, and checking it."""
