"""What evolution asks of an optimiser."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from snakery.brains.network import Network
from snakery.evolve.fitness import Numbers

MAX_POPULATION = 100_000

State = dict[str, NDArray[Any]]
"""All that an optimiser knows. "population" has a genome in each row, and the rest is its own."""


class Optimiser(ABC):
    """It keeps nothing between calls and draws only from `rng`, so a checkpoint can resume it."""

    dials: ClassVar[tuple[str, ...]] = ()
    """The settings that the live page can change."""

    @abstractmethod
    def start(self, network: Network, rng: Generator) -> State:
        """The first generation."""

    @abstractmethod
    def breed(self, state: State, fitness: Numbers, rng: Generator) -> State:
        """The next generation, from each genome's fitness. It must leave `state` as it is."""

    def champion(self, state: State, fitness: Numbers) -> NDArray[Any]:
        """The genome that stands for this generation."""
        return state["population"][np.argmax(fitness)]  # type: ignore[no-any-return]
