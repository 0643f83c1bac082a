"""Signals: what was noticed, in a chat or an article, and is yet to be decided on."""
