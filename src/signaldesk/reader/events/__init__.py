"""Separate reports of one event, told from their summaries. A wrong merge hides news, so doubt keeps them apart."""
