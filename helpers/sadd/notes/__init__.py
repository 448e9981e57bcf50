"""The files that sadd keeps and people also edit. Every line that is not ours stays as it is."""
