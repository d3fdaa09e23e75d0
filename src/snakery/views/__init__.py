"""Ways to see a game. Views draw frames, and know no rules."""
