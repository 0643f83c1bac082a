"""Markdown notes: the knowledge note that a model writes about a whole article, its way to IMA, and the sink."""
