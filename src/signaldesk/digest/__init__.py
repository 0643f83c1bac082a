"""Editions of the digest: freezing, showing and sending them, and picks from them."""
