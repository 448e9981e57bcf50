"""Replays a journal through a workflow until the workflow needs something new."""
