"""To write a bot, subclass `Bot`, and pick a move from the `View`."""

from collections import deque
from collections.abc import Iterable
from typing import Any

from snakery.bots.flood import Flood, free_rows
from snakery.bots.lookahead import FetchGame, copy_game, no_copy
from snakery.core.moves import MOVE_CODES, MOVES, STEPS, Move, Point

_MOVES_IN = [[move for move in MOVES if bits >> move & 1] for bits in range(16)]


class Bot:
    """A new instance plays each game, so it may remember things in its attributes."""

    def move(self, view: Any) -> Move | str:
        """Given the game's kind of `View`, return a `Move` or its lower-case name."""
        raise NotImplementedError


class View:
    """What the player sees. Points are (x, y) from the top left, so `Move.UP` lowers y.

    Wherever it takes a `Move`, it takes its word too, such as "up".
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
    _flooded: tuple[int, dict[int, Point], Flood] | None = None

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

    def next_point(self, move: Move | str, start: Point | None = None) -> Point:
        """One step on from `start`, by default the head. It may be off the board."""
        x, y = start or self._body[0]
        dx, dy = STEPS[MOVE_CODES[move]]
        return ((x + dx) % self.width, (y + dy) % self.height) if self.wrap else (x + dx, y + dy)

    def is_free(self, point: Point) -> bool:
        """Whether `point` is on the board and clear of the snake."""
        x, y = point
        return 0 <= x < self.width and 0 <= y < self.height and (x, y) not in self._occupied

    def is_safe(self, move: Move | str) -> bool:
        """Whether the snake can go that way and survive the tick."""
        return bool(self._safe >> MOVE_CODES[move] & 1)

    def safe_moves(self) -> list[Move]:
        return _MOVES_IN[self._safe & 15].copy()

    def distance(self, point: Point, start: Point | None = None) -> int:
        """Steps from `start`, by default the head, if nothing were in the way."""
        x, y = start or self._body[0]
        dx, dy = abs(point[0] - x), abs(point[1] - y)
        return min(dx, self.width - dx) + min(dy, self.height - dy) if self.wrap else dx + dy

    def toward(self, point: Point, moves: Iterable[Move | str] | None = None) -> Move:
        """Of `moves`, by default the safe ones, the one that ends nearest to `point`."""
        best, least = self.heading, None
        for move in self.safe_moves() if moves is None else moves:
            distance = self.distance(point, self.next_point(move))
            if least is None or distance < least:
                best, least = MOVES[MOVE_CODES[move]], distance
        return best

    def room(self, move: Move | str) -> int:
        """How many free cells the snake could reach after `move`; 0 if it is fatal."""
        _, landings, flood = self._flood()
        landing = landings.get(MOVE_CODES[move])
        return flood.room(landing) if landing else 0

    def path_to(self, point: Point) -> list[Move] | None:
        """The moves of a shortest way round the body as it lies now, or None if there is none."""
        _, landings, flood = self._flood()
        goal, starts = (int(point[0]), int(point[1])), [*landings.values()]
        if not (starts and flood.is_free(goal) and (found := flood.path(starts, goal, STEPS))):
            return None
        first = [*landings][starts.index(found[0])]
        return [MOVES[code] for code in (first, *found[1])]

    def copy_game(self, seed: int | None = None) -> Any:
        """The game as a `snakery.Game`, to `clone()` and `step()`. Its future draws are its own."""
        return copy_game(self._fetch_game, seed)

    def _flood(self) -> tuple[int, dict[int, Point], Flood]:
        """The tick, where each safe move leads, and the free cells. A tick makes them only once."""
        if self._flooded is None or self._flooded[0] != self.ticks:
            (x, y), width, height = self._body[0], self.width, self.height
            landings = {
                code: ((x + dx) % width, (y + dy) % height)
                for code, (dx, dy) in enumerate(STEPS)
                if self._safe >> code & 1
            }
            flood = Flood(self._free_rows(), width, self.wrap, [*landings.values()])
            self._flooded = self.ticks, landings, flood
        return self._flooded

    def _free_rows(self) -> list[int]:
        """Where the head could be, as `free_rows` gives it."""
        return free_rows(self.width, self.height, self._occupied)

    def _place(self, body: list[Point], food: list[Point]) -> None:
        self._body, self._occupied, self._food = deque(body), set(body), food

    def _points(self, cells: Iterable[int]) -> list[Point]:
        return [(cell % self.width, cell // self.width) for cell in cells]
