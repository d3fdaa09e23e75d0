"""The classroom genetic algorithm: keep the best, cross them, and mutate some of the children."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from snakery.brains.network import Network
from snakery.evolve.optimiser import MAX_POPULATION, Optimiser, State
from snakery.rules.observing.sensors import Floats
from snakery.settings import setting
from snakery.stats import Numbers


@dataclass(frozen=True)
class Genetic(Optimiser):
    population: int = setting(80, "snakes in a generation", 2, MAX_POPULATION)
    survivors: float = setting(0.15, "the share that lives on unchanged, and breeds", 0, 1)
    mutation_rate: float = setting(0.3, "the share of children that mutate", 0, 1)
    mutation_size: float = setting(0.5, "the most that a mutation adds to a weight", 0, 100)
    first_weights: float = setting(1, "the first weights lie within this of 0", 0, 100)
    first_bias: float = setting(1, "what the biases start at", -100, 100)

    adjustable = ("survivors", "mutation_rate", "mutation_size")

    def start(self, network: Network, rng: Generator) -> State:
        population = noise(rng, self.first_weights, (self.population, network.genes))
        population[:, network.biases()] = self.first_bias
        return {"population": population}

    def breed(self, state: State, fitness: Numbers, rng: Generator) -> State:
        parents = self.select(state["population"], fitness)
        children = self.cross(parents, self.population - len(parents), rng)
        self.mutate(children, rng)
        return {"population": np.concatenate([parents, children])}

    def select(self, population: Floats, fitness: Numbers) -> Floats:
        best_first = np.argsort(-fitness, kind="stable")
        return population[best_first[: max(1, round(self.survivors * self.population))]]

    def cross(self, parents: Floats, count: int, rng: Generator) -> Floats:
        """Each child has two parents, and takes each weight from either, with even odds."""
        mothers, fathers = parents[rng.integers(len(parents), size=(2, count))]
        from_mother = rng.integers(2, size=mothers.shape, dtype=np.bool_)
        children: Floats = mothers * from_mother + fathers * ~from_mother
        return children

    def mutate(self, children: Floats, rng: Generator) -> None:
        mutants = rng.random(len(children)) < self.mutation_rate
        children[mutants] += noise(rng, self.mutation_size, children[mutants].shape)


def noise(rng: Generator, size: float, shape: tuple[int, ...]) -> Floats:
    """Random numbers, uniform between -size and size."""
    return (2 * rng.random(shape, np.float32) - 1) * np.float32(size)
