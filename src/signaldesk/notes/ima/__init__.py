"""Uploading notes to IMA, which cannot delete and takes no idempotency key."""
