"""The cells that sneks are shown. Each is built once, so that sets of them fill at C speed."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from snakery.bots.cell import OFFSETS, Cell, Direction
from snakery.rules.sneks.config import in_force
from snakery.rules.sneks.sight import pack_spot, unpack_spot


class KnownCell(Cell):
    """A cell that remembers its hash and its neighbours."""

    # With `__hash__` in a slot, hashing calls a built-in and runs no Python.
    __slots__ = ("__hash__", "_beside")
    _beside: dict[Direction, Cell] | None

    def __init__(self, x: int, y: int) -> None:
        super().__init__(x, y)
        object.__setattr__(self, "__hash__", Cell.__hash__(self).__index__)
        object.__setattr__(self, "_beside", None)

    def __repr__(self) -> str:
        return f"Cell(x={self.x}, y={self.y})"

    def __reduce__(self) -> Any:
        return Cell, (self.x, self.y)

    def get_neighbor(self, direction: Direction) -> Cell:
        beside = self._beside
        if beside is None:
            cells, near = atlas(), (Cell.get_neighbor(self, way) for way in OFFSETS)
            beside = {
                way: cells.at(cell.x, cell.y) for way, cell in zip(OFFSETS, near, strict=True)
            }
            object.__setattr__(self, "_beside", beside)
        return beside[direction]


class Atlas(dict[int, KnownCell]):
    """One board's cells, by spot."""

    def __missing__(self, spot: int) -> KnownCell:
        cell = self[spot] = KnownCell(*unpack_spot(spot))
        return cell

    def at(self, x: int, y: int) -> KnownCell:
        return self[pack_spot(x, y)]


class Ray(NamedTuple):
    """The cells that lie one way from the head."""

    cells: frozenset[Cell]
    cells_before: Callable[[Any], int]


def atlas() -> Atlas:
    """For the board in force."""
    return _atlas_for(in_force.columns, in_force.rows)


def chart_whole_board() -> None:
    across, up = in_force.columns // 2, in_force.rows // 2
    for y in range(-up, up + 1):
        for x in range(-across, across + 1):
            atlas().at(x, y)
    atlas().at(0, 0).get_neighbor(Direction.UP)


@functools.lru_cache(maxsize=64)
def ray(head: Cell, direction: Direction, length: int, board: tuple[int, int]) -> Ray:
    (dx, dy), cells = OFFSETS[direction], _atlas_for(*board)
    points = (head.get_relative_neighbor(dx * n, dy * n) for n in range(1, length + 1))
    before = {cells.at(point.x, point.y): n for n, point in reversed(list(enumerate(points)))}
    return Ray(frozenset(before), before.__getitem__)


@functools.lru_cache(maxsize=2)
def _atlas_for(columns: int, rows: int) -> Atlas:
    return Atlas()
