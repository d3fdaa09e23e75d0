"""A network laid out in an agent's memory, and the kernel that picks its move."""

import functools
import re
from typing import Annotated, Any, NamedTuple

import numpy as np
from numba.core.errors import NumbaError

from snakery.agents.compiled import Decide
from snakery.brains.network import Network
from snakery.brains.neurons import forward_pass, padded
from snakery.brains.sensors.base import Floats
from snakery.core.calls import address_of
from snakery.core.jit import Words, kernel, variant
from snakery.core.records import layout
from snakery.core.tables import Tables
from snakery.errors import InputError
from snakery.rules.classic.state import classic_of

TURNS = ("left", "straight", "right")


class Mind(NamedTuple):
    weights: Annotated[Any, np.float32]
    readings: Annotated[Any, np.float32]
    """For each pass: there is one a tick, or one for each turn."""
    activity: Annotated[Any, np.float32]
    """Of each layer, for each pass."""
    homes: Annotated[Any, np.uint32]
    """The place of each gene among the weights."""


# Every agent has a random stream, which a brain leaves alone. The padding aligns the weights.
_tables = Tables(layout(rng=np.uint64, padding=np.uint64), Mind)
mind_of = _tables.reader(Mind)


def new_mind(network: Network, genome: Floats | None = None) -> Words:
    memory = _blank_mind(network).copy()
    if genome is not None:
        imprint(memory, genome)
    return memory


@functools.cache
def _blank_mind(network: Network) -> Words:
    homes, end = np.zeros(network.genes, np.uint32), 0
    for layer in network.layers(homes):
        rows, units = layer.shape
        layer[:] = end + padded(units) * np.arange(rows)[:, None] + np.arange(units)
        end += rows * padded(units)
    readings, activity = len(network.sensors), sum(map(padded, network.sizes[1:]))
    return _tables.pack(Mind(end, network.passes * readings, network.passes * activity, homes))


@kernel
def imprint(memory: Words, genome: Floats) -> None:
    mind = mind_of(memory)
    for gene in range(len(mind.homes)):
        mind.weights[mind.homes[gene]] = genome[gene]


def activity(network: Network, memory: Words) -> list[Floats]:
    """What each layer did for the latest move, the sensors first, with a row for each pass."""
    mind, start = mind_of(memory), 0
    layers = [mind.readings.reshape(network.passes, -1)[:, network.wired]]
    for units in network.sizes[1:]:
        layers.append(mind.activity.reshape(network.passes, -1)[:, start : start + units].copy())
        start += padded(units)
    return layers


@functools.cache
def decider(network: Network) -> Decide:
    """The agent's kernel for this network. The highest output wins, and a tie goes straight."""
    sensors = network.sensors
    think = forward_pass(network.wired, sensors.indices(sensors.mostly_zero), network.activations)
    read, count, passes, trusted = sensors.read, len(sensors), network.passes, sensors.built_in
    span = sum(map(padded, network.sizes[1:]))
    first, gap = span - padded(network.sizes[-1]), 1 if passes == 1 else span

    def decide(state: Words, memory: Words, seat: int) -> int:
        mind, heading = mind_of(memory), classic_of(state).heading
        if not trusted:  # to write every reading: one left over would link game to game
            mind.readings[:] = 0
        for turn in range(passes):
            move = heading if passes == 1 else (heading + turn - 1) & 3
            read(state, move, mind.readings[turn * count : (turn + 1) * count])
        for turn in range(passes):
            think(mind.weights, mind.readings[turn * count :], mind.activity[turn * span :])
        left, straight = mind.activity[first], mind.activity[first + gap]
        right = mind.activity[first + 2 * gap]
        turn = ((right > straight) & (right > left)) - ((left > straight) & (left > right))
        return int(heading + turn) & 3

    compiled = variant(decide, network.key, forceinline=True)
    try:
        address_of(compiled)
    except NumbaError as error:
        causes = [line for line in str(error).splitlines() if line and "Failed in" not in line]
        cause = re.sub(r"\x1b\[\d+m", "", " ".join(causes[:2]))
        raise InputError(
            f"The sensors {sensors} cannot be compiled: read(state, move, out) may use only "
            f"numbers, loops and kernels. {cause}"
        ) from None
    return compiled
