"""The network that scores a snake, from its own features and the mean of its rivals'.

A softmax over the living snakes' scores gives their chances of winning. There is a network for each
mode and for each number of snakes: one, two, and more.
"""

import functools
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from snakery.core.compiler.dense_layers import LANES, forward_pass

FILE = Path(__file__).with_name("weights.json")
MODES = ("standard", "hazards", "wrapped", "constrictor")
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
OWN, INPUTS, HIDDEN = len(FEATURES), 2 * len(FEATURES), 20
UNITS, SIZE = HIDDEN + LANES, (1 + INPUTS) * HIDDEN + (1 + HIDDEN) * LANES
forward = forward_pass(range(INPUTS), (), [(HIDDEN, "relu"), (1, "linear")])

LINEAR_BIAS = 64

Floats = NDArray[np.float32]


class Network(NamedTuple):
    biases: Floats
    weights: Floats
    """A row for each input."""
    outputs: Floats

    @classmethod
    def linear(cls, weights: dict[str, float]) -> "Network":
        """One unit, which a large bias keeps from ever being cut off."""
        network = cls(
            *(np.zeros(shape, np.float32) for shape in (HIDDEN, (INPUTS, HIDDEN), HIDDEN))
        )
        network.biases[0], network.outputs[0] = LINEAR_BIAS, 1
        for name, weight in weights.items():
            network.weights[FEATURES.index(name), 0] = weight
        return network

    def packed(self) -> Floats:
        last = np.zeros((1 + HIDDEN, LANES), np.float32)
        last[1:, 0] = self.outputs
        return np.concatenate([self.biases, self.weights.ravel(), last.ravel()], dtype=np.float32)


BY_HAND = Network.linear({"length": 0.3, "area": 0.02, "steps to food": -0.03, "hunger": -0.1})
"""Training starts from this."""
ALONE = Network.linear(
    {"length": -0.5, "area": 0.02, "hunger": -0.3, "trapped": -5, "health": 0.005}
)
"""A lone snake lasts longest by eating as late as it can."""


@functools.cache
def trained_networks() -> Floats:
    return pack(json.loads(FILE.read_bytes()))


def pack(networks: dict[str, Network]) -> Floats:
    """A row for each mode and field. One that `networks` lacks is the one that was set by hand."""
    usual = {"alone": ALONE, "duel": BY_HAND, "many": BY_HAND}
    chosen = (networks.get(f"{mode} {field}", usual[field]) for mode in MODES for field in FIELDS)
    return np.array([Network(*map(np.array, network)).packed() for network in chosen])
