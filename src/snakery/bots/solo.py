"""Write a bot for a one-snake game: subclass `Bot`, and pick a move from the `View`."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from snakery.core.moves import STEPS, Move
from snakery.rules.classic.position import Point, Position

MOVES = tuple(Move)


class Bot:
    """A new instance plays each game, so it may remember things in its attributes."""

    def move(self, view: Any) -> Move | str:
        """Given a `View` (a `SerpentView` in Serpent), return a `Move` or its lower-case name."""
        raise NotImplementedError


class View:
    """What the player sees. Points are (x, y) from the top left, so `Move.UP` lowers y.

    One view follows a whole game. To compare ticks, keep its values and not the view.
    """

    def __init__(self, position: Position, wrap: bool, ticks: int = 0, score: int = 0) -> None:
        self.width, self.height = position.size
        self.wrap = wrap
        self.ticks = ticks
        self.score = score
        self.heading = Move(position.heading)
        self._food = position.food
        self._body = deque(position.body)
        self._occupied = set(position.body)

    @property
    def head(self) -> Point:
        return self._body[0]

    @property
    def tail(self) -> Point:
        return self._body[-1]

    @property
    def length(self) -> int:
        return len(self._body)

    @property
    def body(self) -> list[Point]:
        """The head first."""
        return list(self._body)

    @property
    def food(self) -> list[Point]:
        return list(self._food)

    @property
    def nearest_food(self) -> Point:
        return min(self._food, key=self.distance)

    def next_point(self, move: Move, start: Point | None = None) -> Point:
        """One step on from `start`, by default the head. It may be off the board."""
        x, y = start or self._body[0]
        dx, dy = STEPS[move]
        return ((x + dx) % self.width, (y + dy) % self.height) if self.wrap else (x + dx, y + dy)

    def is_free(self, point: Point) -> bool:
        """Whether `point` is on the board and clear of the snake."""
        x, y = point
        return 0 <= x < self.width and 0 <= y < self.height and point not in self._occupied

    def is_safe(self, move: Move) -> bool:
        """Whether the snake can go that way and survive the tick."""
        point = self.next_point(move)
        if self.is_free(point):
            return len(self._body) == 1 or move != self.heading ^ 2
        return point == self._body[-1] and move != self.heading ^ 2

    def safe_moves(self) -> list[Move]:
        return [move for move in MOVES if self.is_safe(move)]

    def distance(self, point: Point, start: Point | None = None) -> int:
        """Steps from `start`, by default the head, if nothing were in the way."""
        x, y = start or self._body[0]
        dx, dy = abs(point[0] - x), abs(point[1] - y)
        return min(dx, self.width - dx) + min(dy, self.height - dy) if self.wrap else dx + dy

    def toward(self, point: Point, moves: Iterable[Move] | None = None) -> Move:
        """Of `moves`, by default the safe ones, the one that ends nearest to `point`."""
        return min(
            self.safe_moves() if moves is None else moves,
            key=lambda move: self.distance(point, self.next_point(move)),
            default=self.heading,
        )

    def room(self, move: Move) -> int:
        """How many free cells the snake could reach after `move`; 0 if it is fatal."""
        return sum(1 for _ in self._explore([move])) if self.is_safe(move) else 0

    def path_to(self, point: Point) -> list[Move] | None:
        """The moves of a shortest way round the body as it lies now, or None if there is none."""
        came_by: dict[Point, Move] = {}
        for reached, move in self._explore(self.safe_moves()):
            came_by[reached] = move
            if reached == point:
                path = []
                while reached != self.head:
                    path.append(came_by[reached])
                    reached = self.next_point(path[-1].opposite, reached)
                return path[::-1]
        return None

    def __str__(self) -> str:
        return str(Position((self.width, self.height), self.body, self._food, self.heading))

    def _explore(self, first_moves: list[Move]) -> Iterator[tuple[Point, Move]]:
        """Reachable points, nearest first, each with the move that enters it."""
        queue = [(self.next_point(move), move) for move in first_moves]
        seen = {point for point, _ in queue}
        for point, entered_by in queue:
            yield point, entered_by
            for move in MOVES:
                beside = self.next_point(move, point)
                if beside not in seen and self._can_enter(beside, move):
                    seen.add(beside)
                    queue.append((beside, move))

    def _can_enter(self, point: Point, move: Move) -> bool:
        return self.is_free(point)

    def _follow(self, heading: int, food: list[Point] | None) -> None:
        """Catch up with one tick, at a cost that ignores length. `food` comes after a meal."""
        self.heading = MOVES[heading]
        head = self.next_point(self.heading)
        if food is None:
            self._occupied.remove(self._body.pop())
        else:
            self._food = food
            self.score += 1
        self._body.appendleft(head)
        self._occupied.add(head)
        self.ticks += 1
