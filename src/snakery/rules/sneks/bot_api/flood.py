"""Room and paths on the wrapped board. A set of cells is one integer, with a bit for each."""

import functools
from collections.abc import Iterable, Iterator

from snakery.rules.sneks.bot_api.cell import Cell, Direction
from snakery.rules.sneks.settings import in_force as board


def room_from(start: Cell, blocked: Iterable[Cell]) -> int:
    """How many cells can be reached from `start`, itself included."""
    return sum(ring.bit_count() for ring in _rings(start, blocked))


def shortest_path(start: Cell, goal: Cell, blocked: Iterable[Cell]) -> list[Direction] | None:
    rings, wanted = [], _bit(goal)
    for ring in _rings(start, blocked):
        if ring & wanted:
            break
        rings.append(ring)
    else:
        return None
    path = []
    for ring in reversed(rings):
        back = next(way for way in Direction if _bit(goal.get_neighbor(way)) & ring)
        goal = goal.get_neighbor(back)
        path.append(back.get_opposite())
    return path[::-1]


def _rings(start: Cell, blocked: Iterable[Cell]) -> Iterator[int]:
    """The cells that are 0, 1, 2 and more steps away."""
    columns, cells = board.columns, board.columns * board.rows
    first, last = _edge_columns(columns, board.rows)
    ring = _bit(start)
    unreached = (1 << cells) - 1 & ~(sum(map(_bit, set(blocked))) | ring)
    while ring:
        yield ring
        right = (ring & ~last) << 1 | (ring & last) >> columns - 1
        left = (ring & ~first) >> 1 | (ring & first) << columns - 1
        up = ring << columns | ring >> cells - columns
        down = ring >> columns | ring << cells - columns
        ring = (right | left | up | down) & unreached
        unreached ^= ring


def _bit(cell: Cell) -> int:
    return 1 << cell.y % board.rows * board.columns + cell.x % board.columns


@functools.cache
def _edge_columns(columns: int, rows: int) -> tuple[int, int]:
    first = sum(1 << row * columns for row in range(rows))
    return first, first << columns - 1
