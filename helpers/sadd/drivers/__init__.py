"""The ways to carry out a run's actions. A driver decides nothing."""
