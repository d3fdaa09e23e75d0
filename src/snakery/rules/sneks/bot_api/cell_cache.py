"""The cells that sneks are shown. Each is built once, so that sets of them fill at C speed."""

import functools
import weakref
from collections.abc import Iterable
from typing import Any, NoReturn, Self

from snakery.rules.sneks.bot_api.cell import OFFSETS, Cell, Direction
from snakery.rules.sneks.message_format import cell_number
from snakery.rules.sneks.settings import in_force


class KnownCell(Cell, weakref.ref):  # type: ignore[type-arg]
    """A cell that remembers its hash and its neighbours.

    Hashing cells is most of the cost of a typical move. A weak reference keeps its referent's hash
    inside itself, even after the referent has gone, so as a base class it provides a hash that runs
    no Python and reads no other object.
    """

    __slots__ = ("_beside", "x", "y")
    __hash__ = weakref.ref.__hash__
    __ne__ = object.__ne__
    _beside: dict[Direction, Cell] | None

    def __new__(cls, x: int, y: int) -> Self:
        plain = Cell(x, y)
        known = super().__new__(cls, plain)
        hash(known)
        object.__setattr__(known, "_beside", None)
        return known

    def __repr__(self) -> str:
        return f"Cell(x={self.x}, y={self.y})"

    def __call__(self) -> NoReturn:
        """A weak reference can be called, so `self.head()` would silently give None."""
        raise TypeError("'Cell' object is not callable")

    def __reduce__(self) -> Any:
        return Cell, (self.x, self.y)

    def get_neighbor(self, direction: Direction) -> Cell:
        beside = self._beside
        if beside is None:
            cells, near = cell_cache(), (Cell.get_neighbor(self, way) for way in OFFSETS)
            beside = {
                way: cells.at(cell.x, cell.y) for way, cell in zip(OFFSETS, near, strict=True)
            }
            object.__setattr__(self, "_beside", beside)
        return beside[direction]


class _BuiltOnDemand(dict[int, KnownCell]):
    def __init__(self, columns: int, rows: int) -> None:
        self._xs, self._ys = _offsets(columns), _offsets(rows)

    def __missing__(self, number: int) -> KnownCell:
        row, column = divmod(number, len(self._xs))
        cell = self[number] = KnownCell(self._xs[column], self._ys[row])
        return cell


class CellCache:
    """One board's cells. `numbered` gives them by the numbers that a briefing lists."""

    def __init__(self, columns: int, rows: int) -> None:
        self._columns, self._rows = columns, rows
        self.numbered: list[KnownCell] | _BuiltOnDemand = _BuiltOnDemand(columns, rows)
        self._over_half_a_lap_away = functools.cache(KnownCell)

    def at(self, x: int, y: int) -> KnownCell:
        if abs(x) > self._columns // 2 or abs(y) > self._rows // 2:
            return self._over_half_a_lap_away(x, y)
        return self.numbered[cell_number(x, y, self._columns, self._rows)]

    def build_all(self) -> None:
        """Build every cell now, into a list. That pays off where many games will read them."""
        if not isinstance(self.numbered, list):
            xs = _offsets(self._columns)
            self.numbered = [KnownCell(x, y) for y in _offsets(self._rows) for x in xs]
            self.at(0, 0).get_neighbor(Direction.UP)


def cell_cache() -> CellCache:
    """The cache for the board in force."""
    return _cache_for(in_force.columns, in_force.rows)


def ray(start: Cell, direction: Direction, length: int) -> Iterable[Cell]:
    """The cells that lie one way from `start`, the nearest first."""
    return _ray_on(cell_cache(), start.x, start.y, direction, length)


@functools.lru_cache(maxsize=64)
def _ray_on(cells: CellCache, x: int, y: int, direction: Direction, length: int) -> list[Cell]:
    dx, dy = OFFSETS[direction]
    points = (Cell(x, y).get_relative_neighbor(dx * n, dy * n) for n in range(1, length + 1))
    return [cells.at(point.x, point.y) for point in points]


def _offsets(side: int) -> list[int]:
    return list(range(-(side // 2), side // 2 + 1))


_cache_for = functools.lru_cache(maxsize=2)(CellCache)
