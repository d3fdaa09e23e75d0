"""The base class of optimisers, which breed each generation from the last."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from snakery.brains.network import Network
from snakery.stats import Numbers

MAX_POPULATION = 100_000

State = dict[str, NDArray[Any]]
"""All that an optimiser remembers. It must hold "population", with a genome in each row."""


class Optimiser(ABC):
    """Keep nothing between calls and draw only from `rng`, so that a checkpoint can resume it."""

    adjustable: ClassVar[tuple[str, ...]] = ()
    """The names of the settings that get a slider on the live page."""

    @abstractmethod
    def start(self, network: Network, rng: Generator) -> State:
        """Return the first generation's state."""

    @abstractmethod
    def breed(self, state: State, fitness: Numbers, rng: Generator) -> State:
        """Return the next state, given each genome's fitness. Leave `state` as it is."""

    def champion(self, state: State, fitness: Numbers) -> NDArray[Any]:
        """Return the genome that represents this generation. By default it is the fittest."""
        return state["population"][np.argmax(fitness)]  # type: ignore[no-any-return]
