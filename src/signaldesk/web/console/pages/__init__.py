"""A package for each page."""
