"""The study of Serpent: the ladder on common seeds, two sweeps, and what their games show."""
