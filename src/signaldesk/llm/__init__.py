"""The one gateway for model calls: validation, retries, pacing, the cache and the accounts."""
