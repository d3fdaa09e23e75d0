"""The live page: a wall of the population's games, with the controls of the run."""
