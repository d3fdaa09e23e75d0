"""A plain evolution strategy with mirrored samples (Salimans and others, 2017).

It weighs snakes by their fitness, where CMA-ES ranks them. Once most of them win all their games,
ranks are mostly luck, while this still learns from the few that lose.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from snakery.brains.network import Network
from snakery.evolve.optimiser import MAX_POPULATION, Optimiser, State
from snakery.settings import setting
from snakery.stats import Numbers


@dataclass(frozen=True)
class Strategy(Optimiser):
    population: int = setting(96, "snakes in a generation", 4, MAX_POPULATION)
    mutation: float = setting(0.3, "the standard deviation of a weight's mutations", 0.01, 100)
    learning_rate: float = setting(2, "how far the centre moves, in mutations", 0, 100)
    averaging: float = setting(0.1, "the latest share of the run that a champion averages", 0, 1)

    adjustable = ("mutation", "learning_rate")

    def start(self, network: Network, rng: Generator) -> State:
        zeros = np.zeros(network.genes)
        return self._around(zeros, rng) | {"average": zeros, "generation": np.array(0)}

    def breed(self, state: State, fitness: Numbers, rng: Generator) -> State:
        advantage = (fitness - fitness.mean()) / (fitness.std() or 1)
        step = (advantage[:, None] * (state["population"] - state["centre"])).mean(axis=0)
        centre, generation = state["centre"] + self.learning_rate * step, state["generation"] + 1
        average = state["average"] + (centre - state["average"]) / (1 + self.averaging * generation)
        return self._around(centre, rng) | {"average": average, "generation": np.array(generation)}

    def champion(self, state: State, fitness: Numbers) -> NDArray[Any]:
        """The centre, averaged over time to smooth out the luck of the games."""
        return state["average"]

    def _around(self, centre: Numbers, rng: Generator) -> State:
        """Snakes come in pairs with opposite mutations, which cancels much of the noise."""
        half = self.mutation * rng.standard_normal(((self.population + 1) // 2, len(centre)))
        mutations = np.concatenate([half, -half])[: self.population]
        return {"centre": centre, "population": centre + mutations}
