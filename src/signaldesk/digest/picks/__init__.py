"""Picks and dismissals, by the numbers of an edition."""
