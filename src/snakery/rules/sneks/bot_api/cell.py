"""The geometry of the Sneks API: y points up, and the board wraps."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import EnumType, StrEnum
from functools import total_ordering
from typing import TypeVar

from snakery.bots.faults import BotError
from snakery.rules.sneks.settings import in_force as board

T = TypeVar("T")


class _QuickEnumType(EnumType):
    """Most bots loop over the directions in every tick, which `EnumType` does in slow Python."""

    def __iter__(cls: type[T]) -> Iterator[T]:
        members: dict[str, T] = cls._member_map_  # type: ignore[attr-defined]
        return iter(members.values())


class Action(StrEnum, metaclass=_QuickEnumType):
    """An acceleration of one cell a tick, or none."""

    MAINTAIN = "maintain"
    UP = "up"
    DOWN = "down"
    LEFT = "left"
    RIGHT = "right"

    def get_action(self) -> "Action":
        """Itself, so that an action can stand wherever a `Direction` does."""
        return self

    def get_opposite(self) -> "Action":
        return self if self is Action.MAINTAIN else Direction(self).get_opposite().get_action()


class Direction(StrEnum, metaclass=_QuickEnumType):
    UP = "up"
    DOWN = "down"
    LEFT = "left"
    RIGHT = "right"

    def get_opposite(self) -> "Direction":
        return _OPPOSITES[self]

    def get_action(self) -> Action:
        return _ACTIONS[self]


OFFSETS = dict(zip(Direction, [(0, 1), (0, -1), (-1, 0), (1, 0)], strict=True))
_ACTIONS = {direction: Action(direction) for direction in Direction}
_OPPOSITES = dict(zip(Direction, map(Direction, ["down", "up", "right", "left"]), strict=True))


@total_ordering
@dataclass(frozen=True, eq=False)
class Cell:
    """A place on the board. Two cells are equal if they differ by whole widths or heights of it."""

    x: int
    y: int

    def __hash__(self) -> int:
        return hash((self.x % board.columns, self.y % board.rows))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Cell):
            is_pair = type(other) is tuple and list(map(type, other)) == [int, int]
            if is_pair and self == Cell(*other):  # type: ignore[misc]
                # Returning True would mislead: in a set, a pair that wraps has another hash.
                message = f"It compared a Cell with {other}, and the two are never equal."
                raise BotError("exception", message, f"Write `Cell{other}` in place of `{other}`.")
            return NotImplemented
        return not ((self.x - other.x) % board.columns or (self.y - other.y) % board.rows)

    def __lt__(self, other: "Cell") -> bool:
        if not isinstance(other, Cell):
            return NotImplemented
        columns, rows = board.columns, board.rows
        return (self.x % columns, self.y % rows) < (other.x % columns, other.y % rows)

    def get_relative_neighbor(self, x_offset: int, y_offset: int) -> "Cell":
        x, y, columns, rows = self.x + x_offset, self.y + y_offset, board.columns, board.rows
        return Cell(x % (columns if x > 0 else -columns), y % (rows if y > 0 else -rows))

    def get_neighbor(self, direction: Direction) -> "Cell":
        return self.get_relative_neighbor(*OFFSETS[direction])

    def get_up(self) -> "Cell":
        return self.get_relative_neighbor(0, 1)

    def get_down(self) -> "Cell":
        return self.get_relative_neighbor(0, -1)

    def get_left(self) -> "Cell":
        return self.get_relative_neighbor(-1, 0)

    def get_right(self) -> "Cell":
        return self.get_relative_neighbor(1, 0)

    def get_distance(self, other: "Cell") -> float:
        """In a straight line, the shortest way round."""
        return span(self.x - other.x, self.y - other.y)


def span(x: int, y: int) -> float:
    """The length of an offset, the shortest way round."""
    columns, rows = board.columns, board.rows
    x, y = (x + columns // 2) % columns - columns // 2, (y + rows // 2) % rows - rows // 2
    return math.sqrt(x * x + y * y)


class CellManager:
    """Conversions between cells on the board and cells relative to a head."""

    @classmethod
    def get_absolute_neighbor(cls, cell: Cell, direction: Direction) -> Cell:
        x, y = OFFSETS[direction]
        return cls.get_absolute_by_offset(cell=cell, x_offset=x, y_offset=y)

    @staticmethod
    def get_absolute_by_offset(*, cell: Cell, x_offset: int = 0, y_offset: int = 0) -> Cell:
        return Cell((cell.x + x_offset) % board.columns, (cell.y + y_offset) % board.rows)

    @staticmethod
    def get_relative_to(cell: Cell, other: Cell, minimize_coordinates: bool = True) -> Cell:
        x, y = cell.x - other.x, cell.y - other.y
        if minimize_coordinates:
            x, y = int(math.remainder(x, board.columns)), int(math.remainder(y, board.rows))
        return Cell(x, y)
