"""/do-in-steps: an ordered chain of steps, each built by one agent and graded by another."""
