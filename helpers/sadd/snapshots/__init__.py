"""Exact copies of the working tree, what differs between them, and whether a report's claims match that."""
