"""The board that every rule set shares.

A state starts with a `BOARD` header, which a rule set extends, and has its grid at `GRID`: one
word a cell, positive where the cell is blocked, negative where it holds only food, else 0.
"""

import numpy as np

from snakery.core.compiler.jit import Words, expanded, inlined, kernel, unsigned, wide
from snakery.core.compiler.records import layout, reader
from snakery.core.moves import DOWN, LEFT, RIGHT, UP
from snakery.core.rng import below

GRID = 48
NOWHERE = -1

BOARD = layout(
    rng=np.uint64,
    ticks=np.int64,
    width=np.int32,
    height=np.int32,
    cells=np.int32,
    wrap=np.int32,
)
board_of = reader(BOARD)


@expanded
def row_of(state: Words, cell: int) -> int:
    """Dividing unsigned 32-bit numbers is much quicker than Python's floor division."""
    return wide(np.uint32(cell) // max(np.uint32(board_of(state).width), np.uint32(1)))


@kernel
def neighbour(state: Words, cell: int, move: int) -> int:
    """The cell one step away, or NOWHERE beyond a border that does not wrap."""
    board = board_of(state)
    # A branch on the move would often be mispredicted, so `sideways` is a mask of bits.
    width, sideways, sign = board.width, -(move & 1), ((move + 1) & 2) - 1
    row_start = row_of(state, cell) * width
    step = sign * (width - (sideways & width - 1))
    span = board.cells - (sideways & board.cells - width)
    if unsigned(cell - (sideways & row_start) + step) < unsigned(span):
        return int(cell + step)
    return int(cell + step - sign * span) if board.wrap else NOWHERE


@inlined
def wrapped_neighbours(state: Words, cell: int) -> tuple[int, int, int, int]:
    """The cell after each move on a board that wraps, for less work than `neighbour` four times."""
    width, cells = wide(board_of(state).width), wide(board_of(state).cells)
    column = cell - row_of(state, cell) * width
    up, down = cell - width, cell + width
    return (
        up + cells if up < 0 else up,
        cell + 1 if column + 1 < width else cell - column,
        down if down < cells else down - cells,
        cell - 1 if column else down - 1,
    )


@inlined
def wrapped(place: int, size: int) -> int:
    """`place % size`, which skips the division if `place` is less than `size` out of range."""
    place += size * ((place < 0) - (place >= size))
    return place if unsigned(place) < unsigned(size) else place % size


@inlined
def shifted(state: Words, cell: int, right: int, down: int) -> int:
    """The cell at this offset to the right and down, on a board that wraps."""
    board, row = board_of(state), row_of(state, cell)
    column = wrapped(cell - row * board.width + right, board.width)
    return wide(wrapped(row + down, board.height) * board.width + column)


@kernel
def is_open(state: Words, cell: int) -> bool:
    return cell != NOWHERE and bool(state[unsigned(GRID + cell)] <= 0)


@kernel
def shortest(difference: int, size: int) -> int:
    """The shorter way round an axis that wraps. If both ways are as long, the sign is kept."""
    if 2 * difference > size:
        return difference - size
    return difference + size if 2 * difference < -size else difference


@kernel
def offset(state: Words, origin: int, cell: int) -> tuple[int, int]:
    """How far right and how far down `cell` is from `origin`."""
    board = board_of(state)
    rows = row_of(state, cell) - row_of(state, origin)
    columns = cell - origin - rows * board.width
    if board.wrap:
        return shortest(columns, board.width), shortest(rows, board.height)
    return columns, rows


@kernel
def distance(state: Words, origin: int, cell: int) -> int:
    """Steps between two cells on an empty board."""
    columns, rows = offset(state, origin, cell)
    return abs(columns) + abs(rows)


@kernel
def stride(move: int) -> tuple[int, int]:
    """How a move changes x and y."""
    return (2 - move) * (move & 1), (move - 1) * (~move & 1)


@kernel
def sign(number: int) -> int:
    return (number > 0) - (number < 0)


@kernel
def nearest_food(state: Words, origin: int) -> int:
    """The cell of the nearest food, or NOWHERE. It looks at every cell."""
    nearest, least = NOWHERE, board_of(state).cells
    for cell in range(board_of(state).cells):
        if state[GRID + cell] < 0 and distance(state, origin, cell) < least:
            nearest, least = cell, distance(state, origin, cell)
    return nearest


@kernel
def draw_free_cell(state: Words) -> int:
    """A uniformly drawn empty cell, or NOWHERE if there is none."""
    return draw_cell_beyond(state, 0, -1)


@kernel
def draw_cell_beyond(state: Words, origin: int, steps: int) -> int:
    """A uniformly drawn empty cell that is more than `steps` from `origin`, or NOWHERE."""
    board = board_of(state)
    cells = board.cells
    for _ in range(cells):
        cell = below(board, cells)
        if state[GRID + cell] == 0 and (steps < 0 or distance(state, origin, cell) > steps):
            return cell
    # The board is all but full: give each of the few empty cells an even chance.
    chosen, seen = NOWHERE, 0
    for cell in range(cells):
        if state[GRID + cell] == 0 and (steps < 0 or distance(state, origin, cell) > steps):
            seen += 1
            if below(board, seen) == 0:
                chosen = cell
    return chosen


@kernel
def tour_move(state: Words, cell: int) -> int:
    """The move along a fixed loop that visits every cell.

    It sweeps the rows and returns up the first column. No such loop exists on an odd x odd
    board; there it leaves out the bottom right corner.
    """
    board = board_of(state)
    x, y = cell % board.width, cell // board.width
    last_row = board.height - 1
    if x == 0:
        return UP if y > 0 else RIGHT
    # With an odd number of rows, zigzag through the last two.
    if board.height % 2 and y >= last_row - 1:
        if x % 2:
            return LEFT if y == last_row else DOWN
        return UP if y == last_row else LEFT
    if y % 2 == 0:
        return RIGHT if x < board.width - 1 else DOWN
    return LEFT if x > 1 or y == last_row else DOWN
