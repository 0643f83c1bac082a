"""Editions: frozen from consumed runs, shown, and handed to their destinations."""
