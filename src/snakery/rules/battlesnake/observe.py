"""What learners observe of Battlesnake: the whole board, from one snake's point of view."""

import numpy as np

from snakery.core.compiler.jit import Words, inlined, kernel, unsigned
from snakery.core.end_reasons import NOT_DEATHS
from snakery.core.grid import NOWHERE, neighbour
from snakery.core.moves import Move
from snakery.rules.battlesnake.kernels import moves_to_food, safe_moves, threatened_moves
from snakery.rules.battlesnake.settings import MAX_HEALTH
from snakery.rules.battlesnake.state import (
    ahead_of,
    battlesnake_of,
    food_cell,
    hazard_level,
    hazards_on,
    snake_at,
)
from snakery.rules.observing import tile_grid
from snakery.rules.observing.observers import Observers
from snakery.rules.observing.sensors import Sensors
from snakery.rules.observing.tile_grid import (
    BODY,
    FOOD,
    HEAD,
    OBSTACLE,
    TAIL,
    Bytes,
    Floats,
    index_of,
)
from snakery.rules.observing.tiles import Tile
from snakery.rules.observing.workspace import options_of

PLANES = (
    *("body", "head", "food", "rivals", "longer heads", "shorter heads", "hazards", "health"),
    "wake",
)
OWN, OWN_HEAD, FOODS, RIVALS, LONGER, SHORTER, HAZARDS, HEALTH, WAKE = range(len(PLANES))
HAZARD_TILE, LONGER_TILE, SHORTER_TILE = (
    tile.value for tile in (Tile.HAZARD, Tile.LONGER_HEAD, Tile.SHORTER_HEAD)
)
MOVE_FEATURES = ("safe", "threatened", "hazard", "nearer food", "heading")
LABELS = (*(f"{move}: {name}" for move in Move for name in MOVE_FEATURES), "health", "lead")
FULL_LEAD = 5
"""A lead in length over the longest rival is divided by this, and clipped to between -1 and 1."""


@kernel
def tiles(state: Words, workspace: Words, seat: int, out: Bytes) -> None:
    game, own = battlesnake_of(state), snake_at(state, seat)
    left, top = tile_grid.corner(state, workspace, own.head)
    tile_grid.draw_empty_board(workspace, left, top, out)
    for cell in range(game.cells * game.has_hazards):
        if hazards_on(state, cell):
            out[index_of(state, workspace, left, top, cell)] = HAZARD_TILE
    for index in range(game.food_count):
        out[index_of(state, workspace, left, top, food_cell(state, index))] = FOOD
    for other in range(game.seats):
        snake = snake_at(state, other)
        if snake.end in NOT_DEATHS:
            cell, tile = snake.tail, TAIL if other == seat else OBSTACLE
            while cell != snake.head:
                out[index_of(state, workspace, left, top, cell)] = tile
                cell, tile = ahead_of(state, cell), BODY if other == seat else OBSTACLE
            tile = LONGER_TILE if snake.length >= own.length else SHORTER_TILE
            out[index_of(state, workspace, left, top, cell)] = tile
    out[index_of(state, workspace, left, top, own.head)] = HEAD
    if options_of(workspace).wake:
        wake = neighbour(state, own.head, own.heading ^ 2)
        tile_grid.mark_wake(state, workspace, left, top, wake, out)


@kernel
def planes(state: Words, workspace: Words, seat: int, out: Floats) -> None:
    """Write the board's planes.

    A body cell holds the turns until it comes free, divided by the snake's length. A snake's health
    is written on its head's cell.
    """
    game, own = battlesnake_of(state), snake_at(state, seat)
    cells = game.cells
    for other in range(game.seats):
        snake = snake_at(state, other)
        if snake.end in NOT_DEATHS:
            body, cell, turns = OWN if other == seat else RIVALS, snake.tail, snake.stacked + 1
            while cell != NOWHERE:
                out[unsigned(body * cells + cell)] = tile_grid.share(turns, snake.length)
                cell, turns = ahead_of(state, cell), turns + 1
            head = OWN_HEAD if other == seat else LONGER if snake.length >= own.length else SHORTER
            out[unsigned(head * cells + snake.head)] = 1
            out[unsigned(HEALTH * cells + snake.head)] = tile_grid.share(snake.health, MAX_HEALTH)
    for index in range(game.food_count):
        out[unsigned(FOODS * cells + food_cell(state, index))] = 1
    for cell in range(game.cells * game.has_hazards):
        if hazards_on(state, cell):
            out[unsigned(HAZARDS * cells + cell)] = hazard_level(state, cell)
    wake = neighbour(state, own.head, own.heading ^ 2)
    if options_of(workspace).wake and wake != NOWHERE:
        out[WAKE * cells + wake] = 1


@kernel
def read_moves(state: Words, seat: int, heading: int, out: Floats) -> None:
    own, safe = snake_at(state, seat), safe_moves(state, seat)
    threatened, to_food = threatened_moves(state, seat), moves_to_food(state, seat)
    for move in range(4):
        cell, at = neighbour(state, own.head, move), move * len(MOVE_FEATURES)
        out[at], out[at + 1] = safe >> move & 1, threatened >> move & 1
        out[at + 2] = 0 if cell == NOWHERE else hazard_level(state, cell)
        out[at + 3], out[at + 4] = to_food >> move & 1, move == heading
    read_health(state, seat, heading, out[4 * len(MOVE_FEATURES) :])


@inlined
def read_health(state: Words, seat: int, heading: int, out: Floats) -> None:
    """Write the snake's health and its lead in length, which a window does not show."""
    game, own, longest = battlesnake_of(state), snake_at(state, seat), 0
    for other in range(game.seats):
        if other != seat and snake_at(state, other).end in NOT_DEATHS:
            longest = max(longest, snake_at(state, other).length)
    out[0] = tile_grid.share(own.health, MAX_HEALTH)
    out[1] = np.float32(max(-1.0, min(1.0, (own.length - longest) / FULL_LEAD)))


@kernel
def whole_board(state: Words, workspace: Words, seat: int, out: Floats) -> None:
    game, snake = battlesnake_of(state), snake_at(state, seat)
    cells, cell, turns = game.cells, snake.tail, snake.stacked + 1
    if snake.end in NOT_DEATHS:
        while cell != NOWHERE:
            out[cell] = tile_grid.share(seat + 1, game.seats)
            out[cells + cell] = tile_grid.share(turns, snake.length)
            cell, turns = ahead_of(state, cell), turns + 1
        out[2 * cells + snake.head] = tile_grid.share(snake.health, MAX_HEALTH)
    for cell in range(cells * game.has_hazards * (seat == 0)):
        out[3 * cells + cell] = hazard_level(state, cell)


SENSORS = {
    "moves": Sensors(read_moves, LABELS, name="moves", game="battlesnake", bound=1),
    "health": Sensors(read_health, LABELS[-2:], name="health", game="battlesnake", bound=1),
}
OBSERVERS = Observers(
    tiles,
    planes,
    PLANES,
    Tile.SHORTER_HEAD,
    always_wake=False,
    whole_board=whole_board,
    whole_board_names=("bodies", "order", "health", "hazards"),
)
