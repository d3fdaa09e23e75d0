"""The shape of a network, and the order of its genes."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from snakery.errors import InputError, unknown
from snakery.rules.observing.sensors import Sensors
from snakery.settings import setting

MAX_LAYERS, MAX_GENES, MAX_WEIGHT = 16, 20_000, 1e30

Activation = Literal["linear", "relu", "sigmoid"]


@dataclass(frozen=True)
class Shape:
    hidden: tuple[int, ...] = setting((8,), "the size of each hidden layer, such as [18, 10]")
    activation: Activation = setting("relu", "of the hidden layers: linear, relu or sigmoid")
    output: Activation = setting("linear", "the activation of the output layer")
    without: tuple[str, ...] = setting((), 'groups of sensors to leave out, such as ["food"]')


@dataclass(frozen=True)
class Network:
    """A genome holds each layer in turn: a row of biases, then a row of weights for each input."""

    sensors: Sensors
    shape: Shape

    def __post_init__(self) -> None:
        for group in self.shape.without:
            if group not in self.sensors.groups:
                raise unknown("group of sensors", group, self.sensors.groups)
        if min(self.sizes) < 1 or len(self.shape.hidden) > MAX_LAYERS or self.genes > MAX_GENES:
            raise InputError(
                f"A network needs a sensor, and a unit in each layer, and has at most {MAX_LAYERS} "
                f"hidden layers and {MAX_GENES:,} weights: change hidden or without."
            )

    def __str__(self) -> str:
        return "-".join(map(str, self.sizes))

    @cached_property
    def inputs_used(self) -> list[int]:
        """The indices of the sensors that `shape.without` does not leave out."""
        return self.sensors.indices(set(self.sensors.groups) - set(self.shape.without))

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        return len(self.inputs_used), *self.shape.hidden, 1 if self.sensors.each_move else 3

    @cached_property
    def genes(self) -> int:
        return sum((inputs + 1) * units for inputs, units in pairwise(self.sizes))

    @property
    def passes(self) -> int:
        """How many times the network runs in a tick."""
        return self.sensors.passes

    @property
    def activations(self) -> list[tuple[int, str]]:
        """Each layer's number of units and its activation function."""
        hidden = [(units, self.shape.activation) for units in self.shape.hidden]
        return [*hidden, (self.sizes[-1], self.shape.output)]

    def layers(self, genome: NDArray[np.generic]) -> list[NDArray[np.generic]]:
        """Views of a genome, one matrix a layer."""
        shapes = [(inputs + 1, units) for inputs, units in pairwise(self.sizes)]
        parts = np.split(
            genome, np.cumsum([rows * units for rows, units in shapes[:-1]], dtype=int)
        )
        return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]

    def biases(self) -> NDArray[np.bool_]:
        """Which genes are biases."""
        marks = np.zeros(self.genes, np.bool_)
        for layer in self.layers(marks):
            layer[0] = True
        return marks
