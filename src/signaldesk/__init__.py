"""Signaldesk: models read, rules decide, and nothing is lost or said twice."""

__version__ = "0.4.0"
