"""The base class of Sneks bots."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, TypeVar

from snakery.bots.atlas import ray
from snakery.bots.cell import OFFSETS, Action, Cell, Direction
from snakery.rules.sneks.config import Bearing, Config, in_force
from snakery.rules.sneks.sight import BODY, FOODS, OCCUPIED

T = TypeVar("T")


class _Sense(Generic[T]):
    """An attribute that is built only in the ticks when the bot reads it."""

    def __init__(self, part: int, collect: Callable[[Any], T]) -> None:
        self.part, self.collect = part, collect

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, snek: Any, owner: type | None = None) -> T:
        if snek is None:
            return self.collect(())
        eyes = snek.__dict__.get("_snakery_eyes")
        value = snek.__dict__[self.name] = self.collect(eyes(self.part) if eyes else ())
        return value


class _Food(frozenset[Cell]):
    """The food as the engine lists it, which is with the nearest first."""

    nearest: Cell

    @classmethod
    def of(cls, cells: Iterable[Cell]) -> frozenset[Cell]:
        listed = list(cells)
        food = cls(listed)
        if listed:
            food.nearest = listed[0]
        return food

    def __repr__(self) -> str:
        return repr(frozenset(self))


class Snek(ABC):
    """Subclass this as `CustomSnek`. Every cell is relative to the head, which is `Cell(0, 0)`."""

    head: Cell = Cell(0, 0)
    bearing: Bearing = Bearing(0, 0)
    body: _Sense[list[Cell]] = _Sense(BODY, list)
    food: _Sense[frozenset[Cell]] = _Sense(FOODS, _Food.of)
    occupied: _Sense[frozenset[Cell]] = _Sense(OCCUPIED, frozenset)

    @abstractmethod
    def get_next_action(self) -> Action:
        """Called once a tick: which way to accelerate."""

    def get_head(self) -> Cell:
        return self.head

    def get_body(self) -> list[Cell]:
        """The head first."""
        return self.body

    def get_bearing(self) -> Bearing:
        """The snek's velocity, in cells a tick."""
        return self.bearing

    def get_occupied(self) -> frozenset[Cell]:
        """The sneks and asteroids within vision range, this snek included."""
        return self.occupied

    def get_food(self) -> frozenset[Cell]:
        """All the food on the board."""
        return self.food

    def get_closest_food(self) -> Cell:
        if not self.food:
            raise ValueError("there is no food on the board: check self.get_food() first")
        if isinstance(self.food, _Food):
            return self.food.nearest
        return min(self.food, key=self.head.get_distance)

    def look(self, direction: Direction) -> int:
        """How many free cells lie that way, up to the vision range."""
        vision = (in_force.running or Config()).snek.vision_range
        cells, cells_before = ray(self.head, direction, vision, (in_force.columns, in_force.rows))
        blocked = cells.intersection(self.occupied)
        return min(map(cells_before, blocked)) if blocked else vision

    def get_direction_to_destination(
        self, destination: Cell, directions: Sequence[Direction] = tuple(Direction)
    ) -> Direction:
        """The first of `directions` whose step ends nearest to `destination`."""
        if not directions:
            raise ValueError("there are no directions to choose from: check for that first")
        columns, rows = in_force.columns, in_force.rows
        x, y = destination.x - self.head.x + columns // 2, destination.y - self.head.y + rows // 2
        least = math.inf
        for direction in directions:  # spelt out, since nearly every bot calls this on every tick
            dx, dy = OFFSETS[direction]
            dx, dy = (x - dx) % columns - columns // 2, (y - dy) % rows - rows // 2
            if dx * dx + dy * dy < least:
                best, least = direction, dx * dx + dy * dy
        return best
