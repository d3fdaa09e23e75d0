"""Small kernels that sensors are made of."""

import numpy as np

from snakery.core.grid import distance
from snakery.core.jit import Words, inlined, kernel, wide
from snakery.rules.classic.state import classic_of


@inlined
def nearest_apple(state: Words) -> int:
    """Its cell, or the head's if the board is full."""
    game = classic_of(state)
    return int(state[game.apples]) if game.apple_count == 1 else _nearest_of_many(state)


@kernel
def _nearest_of_many(state: Words) -> int:
    game = classic_of(state)
    nearest = state[game.apples] if game.apple_count else game.head
    for index in range(1, game.apple_count):
        apple = state[game.apples + index]
        if distance(state, game.head, apple) < distance(state, game.head, nearest):
            nearest = apple
    return int(nearest)


@kernel
def place(state: Words, cell: int) -> tuple[int, int]:
    """A cell's x and y. In a loop, multiplying by the one reciprocal is quicker than dividing."""
    width = classic_of(state).width
    y = cell * (wide(np.uint32(2**31) // np.uint32(width)) + 1) >> 31
    return int(cell - y * width), y


@kernel
def stride(move: int) -> tuple[int, int]:
    """How a move changes x and y."""
    return (2 - move) * (move & 1), (move - 1) * (~move & 1)


@kernel
def sign(number: int) -> int:
    return (number > 0) - (number < 0)
