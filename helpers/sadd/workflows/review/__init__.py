"""/sadd:review: the same evidence, for a change that sadd did not make."""
