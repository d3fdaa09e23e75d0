"""A brain whose weights were set by hand. What evolution adds is the gap between it and a run."""

import dataclasses
from collections.abc import Mapping

import numpy as np

from snakery.brains.brain import Brain
from snakery.brains.network import Network, Shape
from snakery.evolve.evaluator import Evaluator
from snakery.evolve.game_loop import Seeds
from snakery.rules.observing.sensors import GENERAL, Sensors, sensors_named

SAFE_AND_GREEDY = {"fatal": -100, "shut in": -10, "nearer to food": 1, "turn": 0.01}
WARY = {"longer head near": -10, "shorter head near": 1, "territory": 1}
"""These weights are added on a shared board, and then the game's own `hand_set_weights`."""
GAMES_AT_ONCE, MOST_GAMES, ENOUGH_TICKS = 25, 200, 20_000
"""It plays no more than this, so that it holds a run up for only a moment."""


def hand_set_brain(sensors: Sensors, weights: Mapping[str, float]) -> Brain:
    """It has no hidden layer, and all its other weights are 0."""
    genome = [0, *(weights.get(label, 0) for label in sensors.labels)]
    return Brain(Network(sensors, Shape(hidden=())), np.array(genome, np.float32))


def hand_set_score(evaluator: Evaluator, seeds: Seeds) -> float:
    """Its mean score on the first of a run's validation games, against the same opponents."""
    weights = {**SAFE_AND_GREEDY, **WARY, **evaluator.spec.hand_set_weights}
    brain = hand_set_brain(sensors_named(GENERAL, evaluator.spec), weights)
    own = dataclasses.replace(evaluator, network=brain.network)
    scores: list[float] = []
    ticks = 0
    while ticks < ENOUGH_TICKS and len(scores) < min(MOST_GAMES, seeds.size):
        games = own.play(own.task(brain.genome[None], seeds[:, len(scores) :][:, :GAMES_AT_ONCE]))
        scores += games["score"][0].tolist()
        ticks += games["ticks"].sum()
    return float(np.mean(scores))
