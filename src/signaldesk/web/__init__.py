"""The HTTP face, and the server that holds it."""
