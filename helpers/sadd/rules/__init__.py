"""Decisions that need no judgement. Nothing here reads a file, runs a process or tells the time."""
