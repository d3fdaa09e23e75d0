"""The bots that `snakery new` hands out, one for each game."""
