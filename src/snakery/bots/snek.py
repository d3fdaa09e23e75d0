"""The base class of Sneks bots."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from snakery.bots.cell import OFFSETS, Action, Cell, Direction, span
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


class Snek(ABC):
    """Subclass this as `CustomSnek`. Every cell is relative to the head, which is `Cell(0, 0)`."""

    head: Cell = Cell(0, 0)
    bearing: Bearing = Bearing(0, 0)
    body: _Sense[list[Cell]] = _Sense(BODY, list)
    food: _Sense[frozenset[Cell]] = _Sense(FOODS, frozenset)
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
        return min(self.food, key=self.head.get_distance)

    def look(self, direction: Direction) -> int:
        """How many free cells lie that way, up to the vision range."""
        config = in_force.running or Config()
        ray = _ray(self.head.x, self.head.y, direction, config.snek.vision_range)
        occupied = self.occupied
        for free, cell in enumerate(ray):
            if cell in occupied:
                return free
        return len(ray)

    def get_direction_to_destination(
        self, destination: Cell, directions: Sequence[Direction] = tuple(Direction)
    ) -> Direction:
        """The first of `directions` whose step ends nearest to `destination`."""
        x, y = destination.x - self.head.x, destination.y - self.head.y
        return min(directions, key=lambda way: span(x - OFFSETS[way][0], y - OFFSETS[way][1]))


@functools.lru_cache(maxsize=64)
def _ray(x: int, y: int, direction: Direction, length: int) -> tuple[Cell, ...]:
    dx, dy = OFFSETS[direction]
    return tuple(Cell(x + dx * step, y + dy * step) for step in range(1, length + 1))
