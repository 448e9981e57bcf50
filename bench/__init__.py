"""`make bench`: what the orchestration costs, beside its targets."""
