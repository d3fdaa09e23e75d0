"""Flood fill, at a cost that follows the area filled and not the board."""

from snakery.core.compiler.jit import Words, inlined, kernel, unsigned
from snakery.core.grid import GRID, board_of, is_open, neighbour, row_of


def scratch_size(cells: int) -> int:
    return 2 * cells


@kernel
def room(state: Words, start: int, enough: int, sight: int, scratch: Words) -> int:
    """Count the open cells that can be reached from `start`, itself included, up to `enough`.

    An area that goes on for `sight` steps counts as enough. `scratch` has two words for each cell.
    Its first half must be zeros, and is left so.
    """
    if 2 * enough < board_of(state).width and _row_has_room(state, start, enough):
        return enough
    queue = board_of(state).cells
    scratch[queue], scratch[start] = start, 1
    visited, found, out_of_sight = 0, 1, False
    while visited < found < enough:
        cell = scratch[queue + visited]
        visited += 1
        if scratch[cell] >= sight:
            out_of_sight = True
            break
        for move in range(4):
            beside = neighbour(state, cell, move)
            if is_open(state, beside) and not scratch[beside]:
                scratch[queue + found], scratch[beside] = beside, scratch[cell] + 1
                found += 1
    for index in range(found):
        scratch[scratch[queue + index]] = 0
    return enough if out_of_sight or found > enough else found


@inlined
def _row_has_room(state: Words, start: int, enough: int) -> bool:
    """On a wide board, the open stretch toward the middle of the row is usually enough."""
    width = board_of(state).width
    step, most = 1 if 2 * (start - row_of(state, start) * width) < width else -1, 0
    for count in range(1, enough):
        most = max(most, state[unsigned(GRID + start + count * step)])
    return most == 0
