"""To write a bot, subclass `Bot`, and pick a move from the `View`."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from snakery.bots.lookahead import FetchGame, copy_game, no_copy
from snakery.core.moves import MOVES, STEPS, Move, Point


class Bot:
    """A new instance plays each game, so it may remember things in its attributes."""

    def move(self, view: Any) -> Move | str:
        """Given the game's kind of `View`, return a `Move` or its lower-case name."""
        raise NotImplementedError


class View:
    """What the player sees. Points are (x, y) from the top left, so `Move.UP` lowers y.

    One view follows a whole game. To compare ticks, keep its values and not the view.
    """

    width: int
    height: int
    wrap: bool
    ticks: int
    score: int
    heading: Move
    _safe: int
    """A bit for each safe move. The rules work it out, and the host sends it."""
    _fetch_game: FetchGame = staticmethod(no_copy)

    def __init__(self, message: list[int]) -> None:
        self.update(message)

    def update(self, message: list[int]) -> None:
        """Catch up with the game. Snakery calls this before each move."""
        raise NotImplementedError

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
        """The snake's points, the head first."""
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
        return bool(self._safe >> move & 1)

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

    def copy_game(self, seed: int | None = None) -> Any:
        """The game as a `snakery.Game`, to `clone()` and `step()`. Its future draws are its own."""
        return copy_game(self._fetch_game, seed)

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

    def _place(self, body: list[Point], food: list[Point]) -> None:
        self._body, self._occupied, self._food = deque(body), set(body), food

    def _points(self, cells: Iterable[int]) -> list[Point]:
        return [(cell % self.width, cell // self.width) for cell in cells]
