"""The moves that a baseline agent is weighing, and how it chooses among them.

A game's `rate_moves(state, memory, seat)` calls `start_choosing`, and then `offer` for each safe
move. It returns the move to make if there is none.
"""

from collections.abc import Callable

import numpy as np

from snakery.core import flood
from snakery.core.compiler.jit import Words, inlined, kernel
from snakery.core.compiler.records import layout, reader, size_of
from snakery.core.grid import NOWHERE, board_of, distance, is_open, neighbour
from snakery.core.rng import below
from snakery.rules.kernels import Kernels

MAX_CHOICES = 5
FAR = -1
SPARE_ROOM = 8
RANDOM, GREEDY, FLOODFILL = range(3)

CHOICES = layout(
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
    room_short=np.int32,  # how far short of enough room it leaves the snake
)
choices_of, choice_at = reader(CHOICES), reader(CHOICE)

FIRST, STRIDE = size_of(CHOICES), size_of(CHOICE)
SCRATCH = FIRST + MAX_CHOICES * STRIDE


def move_rater(kernels: Kernels) -> Callable[[Words, Words, int], int]:
    """The game's `rate_moves`, or else one that rates each step by its distance from food."""
    snake, safe_moves, nearest_food = kernels.snake, kernels.safe_moves, kernels.nearest_food

    def rate_moves(state: Words, memory: Words, seat: int) -> int:
        (head, heading, length), safe = snake(state, seat), safe_moves(state, seat)
        start_choosing(memory, 2 * length + SPARE_ROOM, board_of(state).cells + 1)
        for move in range(4):
            if safe >> move & 1:
                cell = neighbour(state, head, move)
                food = nearest_food(state, cell)
                offer(
                    memory, move, cell, move, 0 if food == NOWHERE else distance(state, cell, food)
                )
        return heading

    return kernels.rate_moves or kernel(rate_moves)


@kernel
def heeds_cost(memory: Words) -> bool:
    """Whether the agent looks at costs. If not, a game need not rate the moves that it offers."""
    return bool(choices_of(memory).policy != RANDOM)


@kernel
def start_choosing(memory: Words, enough_room: int, sight: int) -> None:
    choices = choices_of(memory)
    choices.count, choices.enough, choices.sight = 0, enough_room, sight


@kernel
def offer(memory: Words, move: int, cell: int, side: int, cost: int) -> None:
    choices = choices_of(memory)
    choice = choice_at(memory, FIRST + choices.count * STRIDE)
    choice.move, choice.cell, choice.side, choice.cost, choice.room_short = (
        move,
        cell,
        side,
        cost,
        0,
    )
    choices.count += 1


@kernel
def measure_room(state: Words, memory: Words) -> None:
    """Rate each choice by the room that it leaves, unless all plainly share the same area."""
    choices = choices_of(memory)
    if not _all_joined(state, memory):
        enough, sight = choices.enough, choices.sight
        for index in range(choices.count):
            choice = choice_at(memory, FIRST + index * STRIDE)
            room = flood.room(state, choice.cell, enough, sight, memory[SCRATCH:])
            choice.room_short = enough - room


@kernel
def _all_joined(state: Words, memory: Words) -> bool:
    """Whether open corners round the head link every choice to the others."""
    count, links = choices_of(memory).count, 0
    for index in range(count):
        choice = choice_at(memory, FIRST + index * STRIDE)
        if choice.side == FAR:
            return False
        turn = (choice.side + 1) % 4
        for other in range(count):
            if choice_at(memory, FIRST + other * STRIDE).side == turn:
                links += is_open(state, neighbour(state, choice.cell, turn))
    return bool(links >= count - 1)


@inlined
def pick(memory: Words, last_resort: int) -> int:
    """Take the roomiest choice, then the cheapest, and draw lots for a tie."""
    choices = choices_of(memory)
    move, best, ties = last_resort, 1 << 62, 0
    for index in range(choices.count):
        choice = choice_at(memory, FIRST + index * STRIDE)
        badness = (choice.room_short << 32) + choice.cost * heeds_cost(memory)
        if badness < best:
            best, ties = badness, 0
        if badness == best:
            ties += 1
            if ties == 1 or below(choices, ties) == 0:
                move = choice.move
    return move
