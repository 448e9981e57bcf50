"""What can be done to a run: start it, move it on, stop, resume, undo and report on it."""
