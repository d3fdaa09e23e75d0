"""The state of a Battlesnake game: a header, the grid, the hazards, the snakes and the food.

A body lives in the grid: each of its cells holds its owner, and the next cell toward the head. So
a turn costs the same at any length, and a duel on 11 x 11 is under a kilobyte to copy. Segments
are stacked only on the tail. As in every state, row 0 is the top; the API's y points up.
"""

from typing import Any

import numpy as np

from snakery.core.compiler.jit import Words, inlined, kernel, unsigned, wide
from snakery.core.compiler.records import layout, reader, size_of
from snakery.core.end_reasons import NOT_DEATHS
from snakery.core.grid import BOARD, GRID, NOWHERE
from snakery.rules.battlesnake.settings import MAX_SNAKES, BattlesnakeSettings

FOOD = -1
NOBODY = -1
OWNER_BITS = 5
MAX_STACK = 127
"""The most hazards on a cell. It fits a byte, and is enough to take or give all health."""
FULL_DEPTH = 16
"""On a map that stacks hazards, learners see a stack's depth divided by this, and at most 1."""

BATTLESNAKE = layout(
    BOARD,
    seats=np.int32,
    living=np.int32,
    last_standing=np.int32,  # the game is over when no more snakes than this are left
    over=np.int32,
    max_ticks=np.int32,
    first_turn=np.int32,  # of the position that the game started from
    is_dealt=np.int32,
    constricts=np.int32,
    has_food=np.int32,
    food_chance=np.int32,
    minimum_food=np.int32,
    has_hazards=np.int32,  # whether the board has hazards, or may get some
    hazard_damage=np.int32,
    shrink_every=np.int32,  # or 0, if the board does not shrink
    insets=(np.int32, 4),  # how far royale's hazards reach in from each side, by move
    hazards=np.int32,  # where this and the next two lists start
    snakes=np.int32,
    foods=np.int32,
    food_count=np.int32,
    shows_depth=np.int32,  # whether learners and views are told how deep a stack is
    has_trails=np.int32,
    notes=(np.int32, MAX_SNAKES),  # within a turn, where each snake will leave its trail
)
SNAKE = layout(
    head=np.int32,  # of a snake that left the board, its last cell on it
    tail=np.int32,
    heading=np.int32,
    length=np.int32,
    stacked=np.int32,  # extra segments on the tail's cell
    health=np.int32,
    meals=np.int32,
    end=np.int32,
    out_at=np.int32,  # the tick in which it went out
    by=np.int32,  # the seat of the snake that it ran into
)
battlesnake_of, _snake_at = reader(BATTLESNAKE), reader(SNAKE)
SNAKE_SIZE = size_of(SNAKE)


def blank(settings: BattlesnakeSettings, seats: int) -> Words:
    cells = settings.width * settings.height
    snakes = GRID + cells + (cells + 3) // 4
    foods = snakes + seats * SNAKE_SIZE
    state = np.zeros(foods + cells + (foods + cells) % 2, np.int32)
    game = battlesnake_of(state)
    game.width, game.height = settings.width, settings.height
    game.cells, game.wrap = cells, settings.wraps
    game.hazards, game.snakes, game.foods = GRID + cells, snakes, foods
    game.seats, game.max_ticks = seats, settings.max_ticks
    game.last_standing = seats > 1 and settings.ruleset != "solo"
    game.constricts, game.has_food = settings.constricts, settings.map != "empty"
    game.food_chance, game.minimum_food = settings.food_spawn_chance, settings.minimum_food
    game.hazard_damage = settings.hazard_damage
    game.shrink_every = settings.shrink_every * settings.shrinks
    game.has_trails = game.has_hazards = settings.has_trails
    return state


def snake_table(state: Words) -> Any:
    """All snakes as one NumPy record array, for Python to read."""
    game = battlesnake_of(state)
    return state[game["snakes"] : game["foods"]].view(SNAKE)


def hazard_stacks(state: Words) -> Any:
    """How many hazards each cell has, for Python to read and write."""
    game = battlesnake_of(state)
    return state[game["hazards"] : game["snakes"]].view(np.uint8)[: game["cells"]]


@inlined
def snake_at(state: Words, seat: int) -> Any:
    return _snake_at(state, battlesnake_of(state).snakes + seat * SNAKE_SIZE)


@inlined
def size_in_use(state: Words) -> int:
    """The words that a copy of the position needs."""
    return wide(battlesnake_of(state).foods + battlesnake_of(state).food_count)


@inlined
def cell_at(state: Words, x: int, y: int) -> int:
    """The cell at a point of the API."""
    return wide((battlesnake_of(state).height - 1 - y) * battlesnake_of(state).width + x)


@inlined
def put_segment(state: Words, cell: int, seat: int, ahead: int) -> None:
    state[unsigned(GRID + cell)] = ahead + 1 << OWNER_BITS | seat + 1


@inlined
def owner_of(state: Words, cell: int) -> int:
    return wide(max(0, state[unsigned(GRID + cell)]) % (1 << OWNER_BITS) - 1)


@inlined
def ahead_of(state: Words, cell: int) -> int:
    """The next cell of a body, toward its head. The head has NOWHERE."""
    return wide((state[unsigned(GRID + cell)] >> OWNER_BITS) - 1)


@inlined
def hazards_on(state: Words, cell: int) -> int:
    word = state[unsigned(battlesnake_of(state).hazards + (cell >> 2))]
    return wide(word >> 8 * (cell & 3) & MAX_STACK)


@inlined
def put_hazards(state: Words, cell: int, depth: int) -> None:
    """Replace a cell's stack, and keep it within what a cell can hold."""
    change = min(max(depth, 0), MAX_STACK) - hazards_on(state, cell)
    state[unsigned(battlesnake_of(state).hazards + (cell >> 2))] += change << 8 * (cell & 3)


@inlined
def hazard_level(state: Words, cell: int) -> float:
    """A cell's hazards as learners see them, from 0 to 1."""
    full = FULL_DEPTH if battlesnake_of(state).shows_depth else 1
    return float(min(hazards_on(state, cell), full) / full)


@inlined
def food_cell(state: Words, index: int) -> int:
    """Food is listed in the order in which it appeared, as the API does."""
    return wide(state[unsigned(battlesnake_of(state).foods + index)])


@kernel
def put_food(state: Words, cell: int) -> None:
    game = battlesnake_of(state)
    state[GRID + cell], state[game.foods + game.food_count] = FOOD, cell
    game.food_count += 1


@kernel
def take_food(state: Words, cell: int) -> None:
    game, kept = battlesnake_of(state), 0
    for index in range(game.food_count):
        state[game.foods + kept] = food_cell(state, index)
        kept += food_cell(state, index) != cell
    state[GRID + cell], game.food_count = 0, kept


@kernel
def take_off_board(state: Words, seat: int) -> None:
    cell = snake_at(state, seat).tail
    while cell != NOWHERE and owner_of(state, cell) == seat:
        ahead = ahead_of(state, cell)
        state[GRID + cell], cell = 0, ahead


@kernel
def list_cells(state: Words, out: Words) -> int:
    """Write each living snake's segments, the head first, and then the food. Returns how many."""
    game, end = battlesnake_of(state), 0
    for seat in range(game.seats):
        snake = snake_at(state, seat)
        if snake.end in NOT_DEATHS:
            cell, end = snake.tail, end + snake.length
            for place in range(snake.length):
                out[end - 1 - place] = cell
                if place >= snake.stacked:
                    cell = ahead_of(state, cell)
    for index in range(game.food_count):
        out[end + index] = food_cell(state, index)
    return wide(end + game.food_count)
