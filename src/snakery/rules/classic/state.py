"""The state of a classic game: a header, the grid, the body's ring buffer, the list of apples.

The grid holds 1 + the ring slot of a body cell, and -1 - the list index of an apple.
"""

import numpy as np

from snakery.core.compiler.jit import Words, kernel, unsigned
from snakery.core.compiler.records import layout, reader
from snakery.core.grid import BOARD, GRID
from snakery.rules.classic.settings import ClassicSettings

CLASSIC = layout(
    BOARD,
    starve_after=np.int64,  # 0: never
    max_ticks=np.int64,  # 0: no limit
    hunger=np.int64,  # ticks since the last meal
    foods=np.int32,  # apples wanted on the board
    start_length=np.int32,
    ring=np.int32,  # where the ring buffer starts
    apples=np.int32,  # where the list of apples starts
    apple_count=np.int32,
    head=np.int32,
    head_slot=np.int32,
    length=np.int32,
    heading=np.int32,
    score=np.int32,
    ate=np.int32,  # whether it ate in the last tick
    end=np.int32,
)
classic_of = reader(CLASSIC)


def blank(settings: ClassicSettings) -> Words:
    """A board with these settings, and no snake or apples yet."""
    position = settings.start()
    width, height = position.size if position else (settings.width, settings.height)
    cells = width * height
    apple_slots = max(settings.foods, len(position.food) if position else 0)
    state = np.zeros(GRID + 2 * cells + apple_slots + apple_slots % 2, np.int32)
    game = classic_of(state)
    game.width, game.height, game.cells, game.wrap = width, height, cells, settings.wrap
    game.starve_after = settings.patience(cells)
    game.max_ticks = settings.max_ticks or 0
    game.foods, game.start_length = settings.foods, settings.start_length
    game.ring, game.apples = GRID + cells, GRID + 2 * cells
    return state


@kernel
def segment(state: Words, index: int) -> int:
    """The cell of a segment: 0 is the head, `length - 1` the tail."""
    game = classic_of(state)
    slot = game.head_slot - index
    return int(state[unsigned(game.ring + (slot + game.cells if slot < 0 else slot))])


@kernel
def vacated_in(state: Words, cell: int) -> int:
    """The first tick in which the head may enter `cell` if it eats nothing, or 0 if it is free."""
    game, mark = classic_of(state), state[unsigned(GRID + cell)]
    index = game.head_slot + 1 - mark
    # Sensors ask this of cells that the processor cannot predict, so it masks and does not branch.
    return int((game.length - index - (game.cells & index >> 63)) & -mark >> 63)


def body_cells(state: Words) -> Words:
    """The snake's cells, the head first."""
    game = classic_of(state)
    ring = state[game.ring : game.ring + game.cells]
    return ring[np.arange(game.head_slot, game.head_slot - game.length, -1)]


def apple_cells(state: Words) -> Words:
    game = classic_of(state)
    return state[game.apples : game.apples + game.apple_count]
