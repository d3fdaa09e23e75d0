"""Two small networks: one scores each snake, and the other each of a snake's moves.

A softmax over the living snakes' scores gives their chances of winning, and one over a snake's safe
moves says which to try first. There is a pair for each mode and for one, two, and more snakes.
"""

import functools
import json
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from snakery.core.compiler.dense_layers import forward_pass, padded

FILE = Path(__file__).with_name("weights.json")
MODES = ("standard", "hazards", "wrapped", "constrictor", "snail")
FIELDS = ("alone", "duel", "many")

FEATURES = (
    *("length", "odd length", "health", "is longest", "lead", "deficit"),
    *("steps to a head", "odd steps to a head", "longer than the nearest"),
    *("steps to an edge", "steps to the other edge", "on an edge", "snakes"),
    *("area after 1", "area after 2", "area after 4", "area after 8", "area", "narrow steps"),
    *("slack", "trapped", "steps to a longer front", "owns its tail"),
    *("free area", "free area of the rarer colour", "squares of four", "edge area", "safe area"),
    *("food", "steps to food", "hunger", "danger in a hazard"),
)
MOVE_FEATURES = (
    *("is straight on", "room after 1", "room after 2", "room after 5", "room away from rivals"),
    *("food ahead", "food aside", "nears food", "eats", "health", "damage"),
    *("rival ahead", "rival aside", "longer than the rival", "presses the rival", "is threatened"),
    *("steps to an edge", "steps to the other edge", "leaves an edge", "tail ahead"),
)
OWN = len(FEATURES)
"""A snake's inputs are its own features, and then the means of its rivals'."""
LINEAR_BIAS = 64

Floats = NDArray[np.float32]
Layers = list[Floats]
"""Each layer has a row of biases, and then a row of weights for each input."""


class Shape:
    """The sizes of a network's layers, from its inputs to its one output."""

    def __init__(self, features: Sequence[str], inputs: int, *hidden: int) -> None:
        self.features, self.inputs = features, inputs
        self.layers = [(1 + before, after) for before, after in pairwise((inputs, *hidden, 1))]
        self.size = sum(rows * padded(units) for rows, units in self.layers)
        self.output = sum(map(padded, hidden))
        """Where `forward` leaves the score among the activity of the units."""
        kinds = [*((units, "relu") for units in hidden), (1, "linear")]
        self.forward = forward_pass(range(inputs), (), kinds)

    def linear(self, weights: dict[str, float]) -> Layers:
        """Layers that compute a weighted sum.

        A large bias keeps their one active unit above zero.
        """
        layers = [np.zeros(shape, np.float32) for shape in self.layers]
        layers[0][0, 0] = LINEAR_BIAS
        for name, weight in weights.items():
            layers[0][1 + self.features.index(name), 0] = weight
        for layer in layers[1:]:
            layer[1, 0] = 1
        return layers


VALUE = Shape(FEATURES, 2 * OWN, 32, 8)
POLICY = Shape(MOVE_FEATURES, len(MOVE_FEATURES), 16)

FIRST_POLICY = POLICY.linear({"is threatened": -2, "room after 2": 0.1})
BY_HAND = {
    "value": VALUE.linear({"length": 0.3, "area": 0.02, "steps to food": -0.03, "hunger": -0.1}),
    "policy": FIRST_POLICY,
}
"""Weights that were set by hand, from which training starts."""
ALONE = {
    "value": VALUE.linear(
        {"length": -1, "hunger": -0.3, "health": 0.005}
        | {"area": 0.05, "trapped": -5, "slack": 0.05, "owns its tail": 1.5}
    ),
    "policy": FIRST_POLICY,
}
"""A lone snake lasts longest by eating as late as it can."""


@functools.cache
def trained_networks() -> tuple[Floats, Floats]:
    return pack(json.loads(FILE.read_bytes()))


def pack(networks: dict[str, Any]) -> tuple[Floats, Floats]:
    """The value networks and the policies, with a row for each mode and field.

    A pair that `networks` lacks is the one that was set by hand.
    """
    usual = {"alone": ALONE, "duel": BY_HAND, "many": BY_HAND}
    pairs = [networks.get(f"{mode} {field}", usual[field]) for mode in MODES for field in FIELDS]
    values, policies = (np.array([_flat(pair[kind]) for pair in pairs]) for kind in BY_HAND)
    return values, policies


def _flat(layers: Layers) -> Floats:
    whole = (np.pad(one, ((0, 0), (0, padded(len(one[0])) - len(one[0])))) for one in layers)
    return np.concatenate([layer.ravel() for layer in whole], dtype=np.float32)
