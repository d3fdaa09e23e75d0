"""Searching for the best values of a player's numeric options."""
