"""What learners observe of classic Snake."""

from snakery.core.compiler.jit import Words, inlined, kernel, unsigned
from snakery.core.grid import NOWHERE, neighbour
from snakery.rules.classic.state import classic_of, segment
from snakery.rules.observing import tile_grid
from snakery.rules.observing.observers import (
    BODY_PLANE,
    FOOD_PLANE,
    HEAD_PLANE,
    ORDER_PLANE,
    PLANES,
    TAIL_PLANE,
    WAKE_PLANE,
    Observers,
)
from snakery.rules.observing.tile_grid import BODY, FOOD, HEAD, TAIL, Bytes, Floats, index_of
from snakery.rules.observing.tiles import Tile
from snakery.rules.observing.workspace import options_of

TILES_A_MARK = 6
"""Scanning this many tiles takes about as long as marking one."""


@inlined
def tiles(state: Words, workspace: Words, seat: int, out: Bytes) -> None:
    game = classic_of(state)
    left, top = tile_grid.corner(state, workspace, game.head)
    tile_grid.draw_empty_board(workspace, left, top, out)
    if (game.length + game.apple_count) * TILES_A_MARK > len(out):
        tile_grid.scan(state, workspace, left, top, BODY, out)
    else:
        for index in range(game.apple_count):
            out[index_of(state, workspace, left, top, state[unsigned(game.apples + index)])] = FOOD
        for index in range(1, game.length - 1):
            out[index_of(state, workspace, left, top, segment(state, index))] = BODY
    if game.length > 1:
        out[index_of(state, workspace, left, top, segment(state, game.length - 1))] = TAIL
    out[
        unsigned(options_of(workspace).head_tile if options_of(workspace).centred else game.head)
    ] = HEAD
    if options_of(workspace).wake:
        tile_grid.mark_wake(state, workspace, left, top, wake(state), out)


@inlined
def planes(state: Words, workspace: Words, seat: int, out: Floats) -> None:
    game = classic_of(state)
    cells, length, cell = game.cells, game.length, game.head
    for index in range(length):
        cell = segment(state, index)
        out[unsigned(BODY_PLANE * cells + cell)] = 1
        out[unsigned(ORDER_PLANE * cells + cell)] = tile_grid.share(length - index, length)
    out[unsigned(HEAD_PLANE * cells + game.head)] = out[unsigned(TAIL_PLANE * cells + cell)] = 1
    for index in range(game.apple_count):
        out[unsigned(FOOD_PLANE * cells + state[unsigned(game.apples + index)])] = 1
    if options_of(workspace).wake and wake(state) != NOWHERE:
        out[WAKE_PLANE * cells + wake(state)] = 1


@kernel
def wake(state: Words) -> int:
    game = classic_of(state)
    return neighbour(state, game.head, game.heading ^ 2)


OBSERVERS = Observers(tiles, planes, PLANES, Tile.FOOD, always_wake=False)
