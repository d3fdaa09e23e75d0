"""How a game is shown to learners, and the observations that any game has without more code."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from snakery.core.compiler.jit import Words, kernel
from snakery.core.grid import GRID, NOWHERE, board_of, neighbour
from snakery.rules.kernels import Kernels
from snakery.rules.observing import tile_grid
from snakery.rules.observing.tile_grid import HEAD, OBSTACLE, Bytes, Floats
from snakery.rules.observing.tiles import Tile

PLANES = ("body", "head", "tail", "food", "order", "wake")
BODY_PLANE, HEAD_PLANE, TAIL_PLANE, FOOD_PLANE, ORDER_PLANE, WAKE_PLANE = range(len(PLANES))

Observe = Callable[[Words, Words, int, Any], None]
"""The kernel `observe(state, workspace, seat, out)` fills a flat array."""


class Observers(NamedTuple):
    tiles: Observe
    """A kernel that writes a `Tile` for each place in the tile grid, for windows and pictures."""
    planes: Observe
    """A kernel that writes one plane of the board's size for each name. `out` starts as zeros."""
    plane_names: tuple[str, ...]
    highest_tile: Tile = Tile.UNSEEN
    always_wake: bool = True
    """The wake is the cell that the head came from. If this is false, the wake and the last plane
    are shown only with relative actions."""
    in_vision: Callable[[Words, int, int], Any] | None = None
    """If snakes see only part of the board: which tiles they see, with the head in the middle."""
    scratch_size: Callable[[Words], int] = lambda state: 0
    whole_board: Observe | None = None
    """Planes to add to those that any game's global state has. Each seat in turn adds its part."""
    whole_board_names: tuple[str, ...] = ()


@functools.cache
def default_observers(kernels: Kernels) -> Observers:
    """Observers that show every blocked cell as an obstacle, since the grid does not say whose."""
    snake = kernels.snake

    @kernel
    def tiles(state: Words, workspace: Words, seat: int, out: Bytes) -> None:
        head, heading, _ = snake(state, seat)
        left, top = tile_grid.corner(state, workspace, head)
        tile_grid.draw_empty_board(workspace, left, top, out)
        tile_grid.scan(state, workspace, left, top, OBSTACLE, out)
        wake = neighbour(state, head, heading ^ 2)
        if wake != NOWHERE:
            out[tile_grid.index_of(state, workspace, left, top, wake)] = tile_grid.WAKE
        out[tile_grid.index_of(state, workspace, left, top, head)] = HEAD

    @kernel
    def planes(state: Words, workspace: Words, seat: int, out: Floats) -> None:
        (head, heading, _), cells = snake(state, seat), board_of(state).cells
        for cell in range(cells):
            out[cell], out[cells + cell] = state[GRID + cell] > 0, state[GRID + cell] < 0
        out[2 * cells + head] = 1
        wake = neighbour(state, head, heading ^ 2)
        if wake != NOWHERE:
            out[3 * cells + wake] = 1

    return Observers(tiles, planes, ("obstacles", "food", "head", "wake"), Tile.OBSTACLE)
