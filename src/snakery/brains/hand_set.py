"""A brain whose few weights were set by hand: what the sensors are worth with no training."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from snakery.agents.compiled import BuiltInAgent, Decide
from snakery.brains.brain import Brain
from snakery.brains.network import Network, Shape
from snakery.core.compiler.jit import Words
from snakery.frame import Reasoning
from snakery.rules.observing.sensors import GENERAL, Sensors, sensors_named
from snakery.rules.spec import GameSpec

SAFE_AND_GREEDY = {"fatal": -100, "shut in": -10, "nearer to food": 1, "turn": 0.01}
WARY = {"longer head near": -10, "shorter head near": 1, "territory": 1}
"""These weights are added on a shared board. The game's `hand_set_weights` are applied last."""


def hand_set_brain(sensors: Sensors, weights: Mapping[str, float]) -> Brain:
    """A brain with no hidden layer, in which every weight that was not set by hand is 0."""
    genome = [0, *(weights.get(label, 0) for label in sensors.labels)]
    return Brain(Network(sensors, Shape(hidden=())), np.array(genome, np.float32))


def usual_brain(spec: GameSpec) -> Brain:
    weights = {**SAFE_AND_GREEDY, **WARY, **spec.hand_set_weights}
    return hand_set_brain(sensors_named(GENERAL, spec), weights)


class HandSet(BuiltInAgent):
    """The agent `handset`, which plays each game with that game's hand-set brain."""

    def build(self, game: Any) -> tuple[Decide, Words]:
        self._brain, self._seats = usual_brain(game.spec), game.seats
        return self._brain.build(game)

    def notice(self, game: Any) -> None:
        if game.seats != self._seats:
            self.prepare(game)

    def reasoning(self, game: Any) -> Reasoning:
        self._brain.memory = self.memory
        return self._brain.reasoning(game)
