"""A network laid out in an agent's memory, and the kernel that picks its move."""

import functools
from typing import Annotated, Any, NamedTuple

import numpy as np

from snakery.agents.compiled import Decide
from snakery.brains.network import Network
from snakery.core.compiler.dense_layers import forward_pass, padded
from snakery.core.compiler.jit import Words, kernel, wide
from snakery.core.compiler.packed_arrays import Tables
from snakery.core.compiler.records import layout, reader
from snakery.rules.game import Game
from snakery.rules.kernels import Kernels
from snakery.rules.observing.hints import Hints
from snakery.rules.observing.sensors import Floats
from snakery.rules.spec import GameSpec


class BrainTables(NamedTuple):
    weights: Annotated[Any, np.float32]
    readings: Annotated[Any, np.float32]
    """The sensors' values for each pass: one pass a tick, or one for each possible move."""
    activity: Annotated[Any, np.float32]
    """Each layer's outputs, for each pass."""
    gene_places: Annotated[Any, np.uint32]
    """The index in `weights` of each gene, since the layers are padded."""
    scratch: Annotated[Any, np.int32]
    """Scratch space for the sensors."""


# Every agent has a random stream, which a brain leaves alone. The padding aligns the weights.
HEADER = layout(rng=np.uint64, heading=np.int64, padding=np.uint64)
_tables = Tables(HEADER, BrainTables)
header_of, brain_of = reader(HEADER), _tables.reader(BrainTables)


def new_memory(network: Network, game: Game, genome: Floats | None = None) -> Words:
    memory = _blank_memory(network, network.sensors.scratch(game).tobytes()).copy()
    if genome is not None:
        load_genome(memory, genome)
    return memory


@functools.lru_cache(maxsize=16)
def _blank_memory(network: Network, scratch: bytes) -> Words:
    gene_places, end = np.zeros(network.genes, np.uint32), 0
    for layer in network.layers(gene_places):
        rows, units = layer.shape
        layer[:] = end + padded(units) * np.arange(rows)[:, None] + np.arange(units)
        end += rows * padded(units)
    readings, activity = len(network.sensors), sum(map(padded, network.sizes[1:]))
    sizes = end, network.passes * readings, network.passes * activity
    return _tables.pack(BrainTables(*sizes, gene_places, np.frombuffer(scratch, np.int32)))


@kernel
def load_genome(memory: Words, genome: Floats) -> None:
    brain = brain_of(memory)
    for gene in range(len(brain.gene_places)):
        brain.weights[brain.gene_places[gene]] = genome[gene]


def layer_outputs(network: Network, memory: Words) -> list[Floats]:
    """Each layer's outputs for the latest move, the inputs first, with a row for each pass."""
    brain, start = brain_of(memory), 0
    layers = [brain.readings.reshape(network.passes, -1)[:, network.inputs_used]]
    for units in network.sizes[1:]:
        layers.append(brain.activity.reshape(network.passes, -1)[:, start : start + units].copy())
        start += padded(units)
    return layers


def move_kernel(network: Network, spec: GameSpec) -> Decide:
    """The agent's kernel for this network. The highest output wins."""
    return _move_kernel(network, spec.kernels, spec.hints)


@functools.cache
def _move_kernel(network: Network, kernels: Kernels, hints: Hints | None) -> Decide:
    sensors = network.sensors
    sparse = sensors.indices(sensors.mostly_zero)
    forward = forward_pass(network.inputs_used, sparse, network.activations)
    sense, count, passes = sensors.reader(kernels, hints), len(sensors), network.passes
    span = sum(map(padded, network.sizes[1:]))
    first, gap = span - padded(network.sizes[-1]), 1 if passes == 1 else span
    ties_go_left = not (sensors.game and sensors.game.ties_go_straight)

    @kernel
    def decide(state: Words, memory: Words, seat: int) -> int:
        brain = brain_of(memory)
        header_of(memory).heading = heading = sense(state, seat, brain.scratch, brain.readings)
        for turn in range(passes):
            forward(brain.weights, brain.readings[turn * count :], brain.activity[turn * span :])
        left, straight = brain.activity[first], brain.activity[first + gap]
        right = brain.activity[first + 2 * gap]
        prefers_left = left >= right if ties_go_left else left > right
        turn = int((right > straight) & (right > left)) - int((left > straight) & prefers_left)
        return wide(heading + turn) & 3

    sensors.compile_in(decide)
    return decide
