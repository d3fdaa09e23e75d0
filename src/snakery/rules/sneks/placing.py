"""Putting sneks, food and asteroids on the board."""

from typing import Any

from snakery.core.compiler.jit import Words, kernel
from snakery.core.grid import GRID, NOWHERE, board_of, draw_free_cell, neighbour
from snakery.core.rng import below
from snakery.errors import InputError
from snakery.rules.sneks.asteroids import measure_zones
from snakery.rules.sneks.food_index import index_food
from snakery.rules.sneks.motion import is_walking
from snakery.rules.sneks.state import (
    FOOD,
    LARGEST_ASTEROID,
    SMALLEST_ASTEROID,
    SNEK,
    STATIC,
    entity_of,
    push_head,
    sneks_of,
    take_off_board,
)

CLUSTER_TRIES = 200
NO_ROOM = "The board is too small for its asteroids: raise world.columns and world.rows."


@kernel
def place(state: Words, entity: Any, cell: int) -> None:
    """Start a snek or a food afresh on one cell."""
    take_off_board(state, entity)
    push_head(state, entity, cell)
    entity.size, entity.ended = 1, False
    entity.lives += 1
    if entity.kind == SNEK:
        entity.vx, entity.vy = sneks_of(state).start_vx, sneks_of(state).start_vy


@kernel
def draw_cluster(state: Words, size: int, out: Words) -> bool:
    """Draw `size` connected free cells into `out`. False if no such space was found."""
    board = board_of(state)
    for _ in range(CLUSTER_TRIES):
        out[0] = draw_free_cell(state)
        if out[0] == NOWHERE:
            return False
        # Cells are marked as they join, so that none joins twice.
        state[GRID + out[0]], found = 1, 1
        for _ in range(16 * size * size):
            if found == size:
                break
            pick = below(board, 4 * found)
            cell = neighbour(state, out[pick // 4], pick % 4)
            if state[GRID + cell] == 0:
                state[GRID + cell], out[found] = 1, cell
                found += 1
        for index in range(found):
            state[GRID + out[index]] = 0
        if found == size:
            return True
    return False


@kernel
def draw_asteroid(state: Words, out: Words) -> tuple[int, int, int]:
    """Draw an asteroid's cells into `out`. Returns their number (0: no room) and its velocity."""
    board, game = board_of(state), sneks_of(state)
    size = SMALLEST_ASTEROID + below(board, LARGEST_ASTEROID - SMALLEST_ASTEROID + 1)
    if not draw_cluster(state, size, out):
        size = 0
    vx = vy = 0
    while not 0 < abs(vx) + abs(vy) <= game.combined_limit:
        vx = below(board, 2 * game.axis_limit + 1) - game.axis_limit
        vy = below(board, 2 * game.axis_limit + 1) - game.axis_limit
    return size, vx, vy


@kernel
def deal(state: Words) -> None:
    """Put the sneks, the food and the asteroids on a blank board. A position has them already."""
    game = sneks_of(state)
    if not game.nodes_used:
        _place_all(state)
    game.only_sneks = game.asteroids == 0
    game.all_walk = game.only_sneks and is_walking(state, game.start_vx, game.start_vy)
    for seat in range(game.seats):
        snek = entity_of(state, seat)
        game.all_walk &= is_walking(state, snek.vx, snek.vy) or snek.ended != 0
    index_food(state)
    measure_zones(state)


@kernel
def _place_all(state: Words) -> None:
    game = sneks_of(state)
    for index in range(game.seats + game.foods):
        entity = entity_of(state, index)
        entity.kind = SNEK if index < game.seats else FOOD
        place(state, entity, draw_free_cell(state))
    for index in range(game.count - game.asteroids, game.count):
        entity = entity_of(state, index)
        entity.kind = STATIC
        entity.size, entity.vx, entity.vy = draw_asteroid(state, game.cluster)
        if entity.size == 0:
            raise InputError(NO_ROOM)
        for part in range(entity.size - 1, -1, -1):
            push_head(state, entity, game.cluster[part])
