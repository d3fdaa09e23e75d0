"""Contests: who plays whom, on which core, and what the results mean."""
