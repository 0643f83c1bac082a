"""From an item to the text of its article, with flags that say how far to trust it."""
