"""Serpent: thick snakes, breakable walls and a hunger clock."""
