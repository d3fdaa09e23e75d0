"""The map `snail_mode`, in which each snake leaves a trail of hazards that fades.

The official engine notes the tails at the end of a turn, as hazards off the board. Noting them at
the start of the next gives the same game, and so a position needs nothing but its board.
"""

from snakery.core.compiler.jit import Words, kernel, unsigned
from snakery.core.end_reasons import PLAYING
from snakery.rules.battlesnake.state import (
    MAX_STACK,
    NOBODY,
    battlesnake_of,
    hazards_on,
    owner_of,
    put_hazards,
    snake_at,
)

CELL_BITS = 10
"""A noted tail is one word: its cell is in this many low bits, and its trail's depth above."""
EACH_BYTE = 0x01010101


@kernel
def note_tails(state: Words) -> None:
    """Note the tails before the snakes move. A stacked tail stays put, and leaves no trail."""
    game = battlesnake_of(state)
    for seat in range(game.seats):
        snake = snake_at(state, seat)
        if snake.end == PLAYING and not snake.stacked and snake.length > 1:
            game.notes[seat] = snake.length << CELL_BITS | snake.tail


@kernel
def lay_trails(state: Words) -> None:
    """After the snakes have moved, every stack loses one, and the noted cells get theirs."""
    game = battlesnake_of(state)
    for word in range(game.hazards, game.snakes):
        stacks = state[unsigned(word)]  # Adding 127 sets the top bit of each byte that is not 0.
        state[unsigned(word)] = stacks - (stacks + MAX_STACK * EACH_BYTE >> 7 & EACH_BYTE)
    for seat in range(game.seats):
        depth, cell = game.notes[seat] >> CELL_BITS, game.notes[seat] % (1 << CELL_BITS)
        if depth and owner_of(state, cell) == NOBODY:  # Only a head can have entered it.
            put_hazards(state, cell, hazards_on(state, cell) + depth)
        game.notes[seat] = 0
