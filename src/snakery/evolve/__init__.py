"""Evolving brains for classic Snake."""

from snakery.brains.brain import Brain
from snakery.brains.sensors import Sensors
from snakery.evolve.fitness import Games
from snakery.evolve.genetic import Genetic
from snakery.evolve.optimiser import Optimiser
from snakery.evolve.recipes import RECIPES
from snakery.evolve.strategy import Cma
from snakery.evolve.training import Trained, train

__all__ = [
    "RECIPES",
    "Brain",
    "Cma",
    "Games",
    "Genetic",
    "Optimiser",
    "Sensors",
    "Trained",
    "train",
]
