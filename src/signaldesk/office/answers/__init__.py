"""Answers, from the tables or from retrieved passages."""
