"""A tile grid is a rectangle of tiles, row by row. Windows and pictures are made from one.

`left` and `top` are where its first tile lies: on the board, or off it if that does not wrap.
Only one lap of a board is drawn, which `repeat` copies to the rest of a wider window.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from snakery.core.compiler.jit import Words, inlined, kernel, unsigned
from snakery.core.compiler.memory_ops import LANES, by_sign, clear, copy, view_as
from snakery.core.grid import GRID, NOWHERE, board_of
from snakery.rules.observing.tiles import COLORS, Tile
from snakery.rules.observing.workspace import RECIPROCAL_BITS, options_of, tables_of

Bytes = NDArray[np.uint8]
Floats = NDArray[np.float32]

u8: Any = np.uint8

EMPTY, BODY, TAIL, HEAD = Tile.EMPTY.value, Tile.BODY.value, Tile.TAIL.value, Tile.HEAD.value
FOOD, WAKE = Tile.FOOD.value, Tile.WAKE.value
OBSTACLE, UNSEEN = Tile.OBSTACLE.value, Tile.UNSEEN.value
PALETTE = np.array([(*COLORS[tile], 0) for tile in Tile], np.uint8)


@kernel
def point(state: Words, workspace: Words, cell: int) -> tuple[int, int]:
    y = cell * options_of(workspace).reciprocal >> RECIPROCAL_BITS
    return cell - y * board_of(state).width, y


@inlined
def corner(state: Words, workspace: Words, head: int) -> tuple[int, int]:
    """The x and y of the tile grid's first tile."""
    board, options = board_of(state), options_of(workspace)
    if not options.centred:
        return 0, 0
    x, y = point(state, workspace, head)
    left, top = x - (options.columns >> 1), y - (options.rows >> 1)
    if not board.wrap:
        return left, top
    left, top = left + board.width * (left < 0), top + board.height * (top < 0)
    return (left, top) if left | top >= 0 else (left % board.width, top % board.height)


def empty_windows(width: int, height: int, size: int) -> tuple[Bytes, Any, Any]:
    """The tiles of every window on an empty board, and two tables of offsets into them.

    A window starts at the sum of the offsets for the head's x and y. To save memory, the windows
    down one column overlap, and those that are clear of the border share their tiles.
    """
    inside = np.zeros((min(height, size), min(width, size)), np.uint8)
    board = np.pad(inside, size // 2, constant_values=Tile.BORDER)
    strips = np.array([board[:, x : x + size] for x in range(inside.shape[1])])

    def stand_ins(side: int) -> Any:
        places = np.arange(side)
        return np.minimum(places, np.maximum(size // 2, places - max(0, side - size)))

    return strips.ravel(), stand_ins(width) * strips[0].size, stand_ins(height) * size


@inlined
def draw_empty_board(workspace: Words, left: int, top: int, out: Bytes) -> None:
    """Draw an empty board, and the border beyond it."""
    options, tables = options_of(workspace), tables_of(workspace)
    if len(tables.empty_windows):
        x, y = left + (options.columns >> 1), top + (options.rows >> 1)
        start = tables.empty_window_columns[unsigned(x)] + tables.empty_window_rows[unsigned(y)]
        copy(out, 0, tables.empty_windows, start, len(out))
    else:
        clear(out, 0, len(out))


@inlined
def scan(state: Words, workspace: Words, left: int, top: int, blocked: int, out: Bytes) -> None:
    """Over an empty board, mark what the grid holds: cells as `blocked`, and items as food."""
    board, options = board_of(state), options_of(workspace)
    width, height, cells, columns = board.width, board.height, board.cells, options.columns
    first_row, end_row = max(0, -top), min(options.rows, height if board.wrap else height - top)
    column, end_column = max(0, -left), min(columns, width if board.wrap else width - left)
    x = left + column
    while column < end_column:  # in strips, which stop at the board's edge
        run = min(end_column - column, width - x)
        run = run if run <= 2 * LANES else min(2 * LANES, run - LANES)
        cell, tile = (top + first_row) * width + x, first_row * columns + column
        for _ in range(first_row, end_row):
            if run >= LANES:
                by_sign(out, tile, state, GRID + cell, run, blocked, FOOD)
            else:
                for step in range(min(run, LANES - 1)):
                    word = state[unsigned(GRID + cell + step)]
                    out[unsigned(tile + step)] = blocked * (word > 0) + FOOD * (word < 0)
            cell, tile = cell + width - cells * (cell + width >= cells), tile + columns
        column, x = column + run, x + run if x + run < width else 0


@inlined
def copy_from_map(
    state: Words, workspace: Words, left: int, top: int, start: int, out: Bytes
) -> bool:
    """Copy the tiles of a board that wraps and stores them from byte `start`.

    False if it cannot.
    """
    board, options, tiles = board_of(state), options_of(workspace), view_as(state, np.uint8)
    width, cells, rows, columns = board.width, board.cells, options.rows, options.columns
    if not (LANES <= columns <= min(2 * LANES, width - left) and 1 < rows <= board.height):
        return False
    cell, last = top * width + left, (rows - 1) * columns
    # Each copy runs past the end of its row, and the next row overwrites the excess.
    if rows & 1 and top + rows <= board.height:
        # Most windows do not wrap, and are copied two rows at a time.
        for row in range(0, rows - 1, 2):
            copy(out, row * columns, tiles, start + cell, 2 * LANES)
            copy(out, (row + 1) * columns, tiles, start + cell + width, 2 * LANES)
            cell += 2 * width
    else:
        for row in range(rows - 1):
            copy(out, row * columns, tiles, start + cell, 2 * LANES)
            cell += width - cells * (cell + width >= cells)
    copy(out, last, tiles, start + cell, LANES)
    copy(out, last + columns - LANES, tiles, start + cell + columns - LANES, LANES)
    return True


@inlined
def index_of(state: Words, workspace: Words, left: int, top: int, cell: int) -> Any:
    """A cell's index in the tile grid.

    A cell outside the grid gets the head's index, which saves a branch. So mark the head last.
    """
    board, options = board_of(state), options_of(workspace)
    x, y = point(state, workspace, cell)
    column, row = x - left, y - top
    if board.wrap:
        column, row = column + board.width * (column < 0), row + board.height * (row < 0)
    shows = (unsigned(column) < unsigned(options.columns)) & (
        unsigned(row) < unsigned(options.rows)
    )
    return unsigned(
        options.head_tile + shows * (row * options.columns + column - options.head_tile)
    )


@inlined
def mark_wake(state: Words, workspace: Words, left: int, top: int, cell: int, out: Bytes) -> None:
    """Mark the cell that the head came from, unless something else is there."""
    if cell != NOWHERE:
        place = index_of(state, workspace, left, top, cell)
        out[place] += u8(WAKE * (out[place] == EMPTY))


@kernel
def repeat(state: Words, workspace: Words, out: Bytes) -> None:
    board, size = board_of(state), options_of(workspace).columns
    for row in range(min(size, board.height)):
        for tile in range(row * size + board.width, (row + 1) * size):
            out[tile] = out[tile - board.width]
    for tile in range(board.height * size, len(out)):
        out[tile] = out[tile - board.height * size]


def turns(size: int) -> NDArray[np.uint16]:
    """For each heading, where each tile comes from in a window that is turned to have it up."""
    tiles = np.arange(size * size, dtype=np.uint16).reshape(size, size)
    return np.ravel([np.rot90(tiles, heading) for heading in range(4)])


@kernel
def turn_to_face(workspace: Words, heading: int, out: Bytes) -> None:
    """Write the workspace's tiles, turned so that `heading` is up."""
    tables = tables_of(workspace)
    for tile in range(len(out)):
        out[tile] = tables.tiles[tables.turns[unsigned(heading * len(out) + tile)]]


@kernel
def paint(workspace: Words, out: Bytes) -> None:
    """Paint the workspace's tiles in colour, on black. Each row is painted once and copied."""
    options, tiles = options_of(workspace), tables_of(workspace).tiles
    pixels, line = options.cell_pixels, 3 * options.cell_pixels * options.columns
    if pixels == 1:
        last = len(tiles) - 1
        for place in range(last):  # Four bytes are one store, and the next pixel covers the fourth.
            copy(out, 3 * place, PALETTE, 4 * tiles[place], 4)
        copy(out, 3 * last, PALETTE, 4 * tiles[last], 3)
        return
    for row in range(options.rows):
        start, anything = row * pixels * line, u8(0)
        for column in range(options.columns):
            anything |= tiles[unsigned(row * options.columns + column)]
        for column in range(options.columns if anything else 0):
            tile = tiles[unsigned(row * options.columns + column)]
            for pixel in range(column * pixels, (column + 1) * pixels if tile else 0):
                for part in range(3):
                    out[unsigned(start + 3 * pixel + part)] = PALETTE[tile, part]
        for below in range(1, pixels if anything else 0):
            copy(out, start + below * line, out, start, line)


@kernel
def share(part: int, whole: int) -> np.float32:
    return np.float32(part) / np.float32(whole)
