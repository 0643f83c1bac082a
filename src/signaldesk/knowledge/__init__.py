"""One search index over articles, notes and the user's own documents."""
