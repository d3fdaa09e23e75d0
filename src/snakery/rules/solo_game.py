"""What the one-snake games have in common."""

from collections.abc import Callable, Sequence

from snakery.core.compiler.jit import Words
from snakery.core.end_reasons import ENDS
from snakery.core.moves import MOVE_CODES, MOVES, Move, Point
from snakery.frame import Figure
from snakery.rules.game import Game
from snakery.rules.standing import Standing
from snakery.style import SNAKE_COLOR


class SoloGame(Game):
    """Points are (x, y) from the top left, so `Move.UP` lowers y."""

    hides_nothing = True
    _step: Callable[[Words, int], int]
    """The kernel that plays one move. Calling it is quicker than passing an array of moves."""

    def step(self, move: Move | int | str) -> None:
        try:
            code = MOVE_CODES[move]
        except (KeyError, TypeError):
            raise self._bad_step(move) from None
        if self.done:
            raise self._bad_step(move)
        self.done = self._step(self.state, code) != 0

    def play_codes(self, codes: Sequence[int]) -> None:
        self.done = self._step(self.state, codes[0]) != 0

    def playing(self) -> Sequence[int]:
        return (0,)

    @property
    def end(self) -> str | None:
        """`won`, `wall`, `self`, `starved` or `limit`; None while the game goes on."""
        return ENDS[int(self._board["end"])]

    @property
    def score(self) -> int:
        return int(self._board["score"])

    @property
    def length(self) -> int:
        return int(self._board["length"])

    @property
    def heading(self) -> Move:
        return MOVES[int(self._board["heading"])]

    @property
    def head(self) -> Point:
        y, x = divmod(int(self._board["head"]), self.width)
        return x, y

    def standings(self) -> list[Standing]:
        end = self.end
        deaths = {} if end is None or end in ("won", "limit") else {end: 1}
        last = end == "fault" and self.score_can_fall
        return [Standing(end, end == "won", self._measures(), deaths=deaths, counts_last=last)]

    def _measures(self) -> dict[str, float]:
        return {"score": self.score, "length": self.length, "ticks": self.ticks}

    def _snake(self, cells: Words, name: str, thickness: int = 1) -> Figure:
        body, end = tuple(cells.tolist()), self.end
        crash = body[0] if end in ("wall", "self") else None
        look = name, SNAKE_COLOR, body, self.heading.value
        return Figure("snake", *look, self.score, end, crash, thickness=thickness)

    def _points(self, cells: Words) -> list[Point]:
        width = self.width
        return [(cell % width, cell // width) for cell in cells.tolist()]

    def _is_over(self) -> bool:
        return bool(self._board["end"])
