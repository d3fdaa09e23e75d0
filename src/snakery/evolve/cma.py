"""Separable CMA-ES (Ros and Hansen, 2008), which adapts a normal distribution over genomes."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from snakery.brains.network import Network
from snakery.evolve.optimiser import MAX_POPULATION, Optimiser, State
from snakery.settings import setting
from snakery.stats import Numbers

MAX_STEP, MAX_SIGMA = 1000, 1e32
"""Scaling all weights up changes no move, so nothing else would keep a long run from overflow."""


@dataclass(frozen=True)
class Cma(Optimiser):
    population: int = setting(256, "snakes in a generation", 4, MAX_POPULATION)
    survivors: float = setting(0.2, "the share that the next generation is drawn towards", 0, 0.5)
    sigma: float = setting(0.3, "the first step size", 1e-6, 100)
    mutation: float = setting(1, "scales the steps that CMA-ES has learned", 0.05, 100)
    averaging: float = setting(0.05, "the latest share of the run that a champion averages", 0, 1)

    adjustable = ("survivors", "mutation")

    def start(self, network: Network, rng: Generator) -> State:
        return self.start_with(network.genes, rng)

    def start_with(self, genes: int, rng: Generator) -> State:
        """The first state, for genomes of this length that need not be networks."""
        zeros, ones = np.zeros(genes), np.ones(genes)
        first = _distribution(mean=zeros, sigma=self.sigma, C=ones, pc=zeros, p_sigma=zeros, g=0)
        return self._sampled(first, rng) | {"average": zeros}

    def breed(self, state: State, fitness: Numbers, rng: Generator) -> State:
        best = np.argsort(-fitness, kind="stable")[: max(2, int(self.survivors * self.population))]
        # The update expects samples of the distribution itself, so undo the scaling by `mutation`.
        parents = state["mean"] + (state["population"][best] - state["mean"]) / state["mutation"]
        new = _updated(state, parents)
        drift = (new["mean"] - state["average"]) / (1 + self.averaging * new["g"])
        return self._sampled(new, rng) | {"average": state["average"] + drift}

    def champion(self, state: State, fitness: Numbers) -> NDArray[Any]:
        """The distribution's mean, averaged over time to smooth out the luck of the games."""
        return state["average"]

    def _sampled(self, state: State, rng: Generator) -> State:
        """Add a population that is drawn from the distribution."""
        mean, legacy_rng = state["mean"], np.random.RandomState(int(rng.integers(2**32)))
        noise = legacy_rng.standard_normal((self.population, len(mean)))
        samples = mean + state["sigma"] * (np.sqrt(state["C"]) * noise)
        population = mean + self.mutation * (samples - mean)
        return state | {"population": population, "mutation": np.array(self.mutation)}


def _distribution(**parts: Any) -> State:
    return {name: np.array(part) for name, part in parts.items()}


def _updated(state: State, parents: Numbers) -> State:
    """Move the distribution towards `parents`, which are sorted best first.

    The names are the usual symbols: `sigma` is the step size, `C` each gene's variance, `p_sigma`
    and `pc` their evolution paths, and `g` the generation. A change in the order of the arithmetic
    changes its rounding, and so the run that a seed gives.
    """
    (mu, n), g = parents.shape, state["g"] + 1
    weights = np.array([math.log(mu + 1) - math.log(rank + 1) for rank in range(mu)])
    weights /= sum(weights)
    mu_eff = 1 / sum(weights**2)
    steps = (parents - state["mean"]) / state["sigma"]
    mean_step = (weights[:, None] * steps).sum(axis=0)
    mean = state["mean"] + state["sigma"] * mean_step

    # The step size grows if recent steps agree more than random ones would, and shrinks if less.
    c_sigma = (mu_eff + 2) / (n + mu_eff + 3)
    damping = 1 + 2 * max(0, math.sqrt((mu_eff - 1) / (n + 1)) - 1) + c_sigma
    gain = math.sqrt(c_sigma * (2 - c_sigma) * mu_eff)
    p_sigma = (1 - c_sigma) * state["p_sigma"] + gain * (mean_step / np.sqrt(state["C"]))
    length, expected = np.linalg.norm(p_sigma), math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2))
    sigma = state["sigma"] * np.exp(c_sigma / damping * (length / expected - 1))

    # While the step size is catching up, the variances' path stalls, or they would grow too fast.
    c_c = 4 / (n + 4)
    unbiased_length = length / math.sqrt(1 - (1 - c_sigma) ** (2 * (g + 1)))
    stalled = unbiased_length >= (1.4 + 2 / (n + 1)) * expected
    gain = 0 if stalled else math.sqrt(c_c * (2 - c_c) * mu_eff)
    pc = (1 - c_c) * state["pc"] + gain * mean_step

    # The variances learn from that path (at rate c_1) and from the parents' steps (at rate c_mu).
    c_1 = 2 / ((n + 1.3) ** 2 + mu_eff)
    c_mu = 2 / mu_eff / (n + math.sqrt(2)) ** 2
    c_mu += (1 - 1 / mu_eff) * min(1, (2 * mu_eff - 1) / ((n + 2) ** 2 + mu_eff))
    c_mu = min((n + 2) / 3 * c_mu, 1 - c_1)  # Any faster, and variances could go negative.
    kept = 1 + c_1 * (stalled * c_c * (2 - c_c)) - c_1 - c_mu * weights.sum()
    variances = kept * state["C"] + c_1 * pc**2 + c_mu * (weights[:, None] * steps**2).sum(axis=0)

    sigma = min(sigma, MAX_SIGMA, MAX_STEP / np.sqrt(variances.max()))
    # `abs` mends a variance that rounding has left just below 0.
    return _distribution(mean=mean, sigma=sigma, C=abs(variances), pc=pc, p_sigma=p_sigma, g=g)
