"""Finding copies of one article: fingerprints propose pairs, and a comparison of their texts decides."""
