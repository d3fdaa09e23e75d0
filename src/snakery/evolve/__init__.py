"""Evolving brains for any compiled game."""

from snakery.brains.brain import Brain
from snakery.evolve.cma import Cma
from snakery.evolve.fitness import GameResults
from snakery.evolve.genetic import Genetic
from snakery.evolve.optimiser import Optimiser
from snakery.evolve.recipes import RECIPES
from snakery.evolve.strategy import Strategy
from snakery.evolve.training import Trained, train
from snakery.rules.observing.sensors import Sensors

__all__ = [
    "RECIPES",
    "Brain",
    "Cma",
    "GameResults",
    "Genetic",
    "Optimiser",
    "Sensors",
    "Strategy",
    "Trained",
    "train",
]
