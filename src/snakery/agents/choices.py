"""The moves that an agent is weighing, and the shared ways of narrowing them down.

A survey of the game offers the safe moves; filters drop some; `pick` draws among the rest.
"""

import numpy as np

from snakery.core import flood
from snakery.core.grid import is_open, neighbour
from snakery.core.jit import Words, kernel
from snakery.core.records import layout, reader, size_of
from snakery.core.rng import below

MAX_CHOICES = 5
FAR = -1

MIND = layout(
    rng=np.uint64,
    policy=np.int32,
    count=np.int32,  # choices still in the running
    enough=np.int32,  # room beyond this is no use to the snake
    sight=np.int32,  # steps that a flood fill may look ahead
)
CHOICE = layout(
    move=np.int32,
    cell=np.int32,  # where the head would land
    side=np.int32,  # which side of the head that is, or FAR
    cost=np.int32,
    squeeze=np.int32,  # how far short of enough room it leaves the snake
)
mind_of, choice_at = reader(MIND), reader(CHOICE)

FIRST, STRIDE = size_of(MIND), size_of(CHOICE)
SCRATCH = FIRST + MAX_CHOICES * STRIDE


@kernel
def offer(memory: Words, move: int, cell: int, side: int, cost: int) -> None:
    mind = mind_of(memory)
    choice = choice_at(memory, FIRST + mind.count * STRIDE)
    choice.move, choice.cell, choice.side, choice.cost, choice.squeeze = move, cell, side, cost, 0
    mind.count += 1


@kernel
def measure_room(state: Words, memory: Words) -> None:
    """Rate each choice by the room that it leaves, unless all plainly share the same area."""
    mind = mind_of(memory)
    if not _all_joined(state, memory):
        enough, sight = mind.enough, mind.sight
        for index in range(mind.count):
            choice = choice_at(memory, FIRST + index * STRIDE)
            room = flood.room(state, choice.cell, enough, sight, memory[SCRATCH:])
            choice.squeeze = enough - room


@kernel
def _all_joined(state: Words, memory: Words) -> bool:
    """Whether open corners round the head link every choice to the others."""
    count, links = mind_of(memory).count, 0
    for index in range(count):
        choice = choice_at(memory, FIRST + index * STRIDE)
        if choice.side == FAR:
            return False
        turn = (choice.side + 1) % 4
        for other in range(count):
            if choice_at(memory, FIRST + other * STRIDE).side == turn:
                links += is_open(state, neighbour(state, choice.cell, turn))
    return bool(links >= count - 1)


@kernel
def pick(memory: Words, heed_cost: bool, doomed: int) -> int:
    """The roomiest choice, then the cheapest, with ties drawn by lot; `doomed` if there is none."""
    mind = mind_of(memory)
    move, best, ties = doomed, 1 << 62, 0
    for index in range(mind.count):
        choice = choice_at(memory, FIRST + index * STRIDE)
        badness = (choice.squeeze << 32) + choice.cost * heed_cost
        if badness < best:
            best, ties = badness, 0
        if badness == best:
            ties += 1
            if ties == 1 or below(mind, ties) == 0:
                move = choice.move
    return move
