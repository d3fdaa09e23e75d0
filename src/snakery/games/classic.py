"""Classic Snake as a Python object."""

from collections.abc import Sequence
from typing import Any

from snakery.bots.solo import MOVES, View
from snakery.core.jit import Words
from snakery.core.moves import MOVE_CODES, Move
from snakery.errors import InputError
from snakery.frame import Figure, Frame
from snakery.games.base import Game
from snakery.games.standing import Standing
from snakery.rules.classic import step as rules
from snakery.rules.classic.position import Point, Position
from snakery.rules.classic.state import ENDS, apple_cells, blank, body_cells, classic_of

SNAKE_COLOR = (92, 214, 120)
APPLE_COLOR = (240, 72, 72)


class ClassicGame(Game):
    """Points are (x, y) from the top left, so `Move.UP` lowers y."""

    family = "classic"
    rules_version = rules.RULES_VERSION
    move_codes = MOVE_CODES
    advance = rules.advance

    def step(self, move: Move | int | str) -> None:
        try:
            code = MOVE_CODES[move]
        except (KeyError, TypeError):
            raise self._bad_step(move) from None
        if self.done:
            raise self._bad_step(move)
        self.done = rules.step(self.state, code) != 0

    def play_codes(self, codes: Sequence[int]) -> None:
        self.done = rules.step(self.state, codes[0]) != 0

    def playing(self) -> Sequence[int]:
        return (0,)

    @property
    def end(self) -> str | None:
        """`won`, `wall`, `self`, `starved` or `limit`; None while the game goes on."""
        return ENDS[int(self._board["end"])]

    @property
    def won(self) -> bool:
        return self.end == "won"

    @property
    def score(self) -> int:
        return int(self._board["score"])

    @property
    def length(self) -> int:
        return int(self._board["length"])

    @property
    def ate(self) -> bool:
        """Whether the last tick was a meal."""
        return bool(self._board["ate"])

    @property
    def heading(self) -> Move:
        return MOVES[int(self._board["heading"])]

    @property
    def head(self) -> Point:
        y, x = divmod(int(self._board["head"]), self.width)
        return x, y

    @property
    def body(self) -> list[Point]:
        """The head first."""
        return self._points(body_cells(self.state))

    @property
    def food(self) -> list[Point]:
        return self._points(apple_cells(self.state))

    def view(self) -> View:
        """What a bot would be shown now."""
        position = Position((self.width, self.height), self.body, self.food, self.heading)
        return View(position, self.settings.wrap, self.ticks, self.score)

    def __str__(self) -> str:
        return str(Position((self.width, self.height), self.body, self.food, self.heading))

    def frame(self, names: Sequence[str] = ()) -> Frame:
        body = tuple(body_cells(self.state).tolist())
        crash = body[0] if self.end in ("wall", "self") else None
        name = names[0] if names else "snake"
        figures = (
            Figure(
                "snake", name, SNAKE_COLOR, body, self.heading.value, self.score, self.end, crash
            ),
            Figure("food", "apple", APPLE_COLOR, tuple(apple_cells(self.state).tolist())),
        )
        return Frame(self.ticks, self.width, self.height, self.settings.wrap, figures)

    def standings(self) -> list[Standing]:
        end = self.end
        measures: dict[str, float] = {
            "score": self.score,
            "length": self.length,
            "ticks": self.ticks,
        }
        deaths = {} if end is None or end in ("won", "limit") else {end: 1}
        return [Standing(end, end == "won", measures, deaths=deaths)]

    def _points(self, cells: Words) -> list[Point]:
        width = self.width
        return [(cell % width, cell // width) for cell in cells.tolist()]

    def _adopt(self, state: Words) -> None:
        self.state = state
        self._board = classic_of(state)

    def _blank_state(self) -> Words:
        if self.seats != 1:
            raise InputError(f"{self.name} is a game for one snake: leave out `players`.")
        return blank(self.settings)

    def _deal(self) -> None:
        position = self.settings.start()
        if position is None:
            rules.deal(self.state, self.settings.start_length)
            return
        for x, y in reversed(position.body):
            rules.push_head(self.state, y * self.width + x)
        for x, y in position.food:
            rules.put_apple(self.state, y * self.width + x)
        rules.restock(self.state)
        self._board["heading"] = position.heading
        self._board["end"] = rules.verdict(self.state)

    def _is_over(self) -> bool:
        return self.end is not None

    def _facts(self) -> list[Any]:
        numbers = [self.score, self.length, self._board["end"]]
        return [numbers, body_cells(self.state), sorted(apple_cells(self.state))]
