"""Keywords: one name for each, counts by day, and the review that turns counts into interests and aliases."""
