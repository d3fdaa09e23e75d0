"""Classic Snake as a Python object."""

import math
from collections.abc import Sequence
from typing import Any

from snakery.bots.api import Encoder, pack, unpack
from snakery.bots.bot import View
from snakery.core.compiler.jit import Words
from snakery.core.moves import Point
from snakery.frame import Figure
from snakery.rules.classic import step as rules
from snakery.rules.classic.bot_api import ATE, OPENING, STEPPED, ClassicView
from snakery.rules.classic.position_text import Position
from snakery.rules.classic.settings import ClassicSettings
from snakery.rules.classic.state import CLASSIC, apple_cells, blank, body_cells, classic_of
from snakery.rules.position_file import write_position
from snakery.rules.solo_game import SoloGame
from snakery.rules.standing import Bounds
from snakery.style import APPLE_COLOR


class ClassicGame(SoloGame):
    settings: ClassicSettings
    _header = CLASSIC
    _step = staticmethod(rules.step)

    @property
    def won(self) -> bool:
        return self.end == "won"

    @property
    def ate(self) -> bool:
        """Whether the last tick was a meal."""
        return bool(self._board["ate"])

    @property
    def hunger(self) -> int:
        """The ticks since the last meal."""
        return int(self._board["hunger"])

    @property
    def body(self) -> list[Point]:
        """The snake's points, the head first."""
        return self._points(body_cells(self.state))

    @property
    def food(self) -> list[Point]:
        return self._points(apple_cells(self.state))

    def view(self) -> View:
        """What a bot would be shown now."""
        return ClassicView(unpack(self.encoder()(0, 0)))

    def encoder(self) -> Encoder:
        """It sends the whole position once, and after that only what changes."""
        has_opened = False

        def encode(seat: int, wanted: int) -> bytes:
            nonlocal has_opened
            kind = OPENING if not has_opened else ATE if self.ate else STEPPED
            words, has_opened = [kind, self.heading, rules.safe_moves(self.state, 0)], True
            if kind == OPENING:
                words += [self.width, self.height, self.settings.wrap, self.ticks, self.score]
                words += [self.length, *body_cells(self.state).tolist()]
            return pack(words if kind == STEPPED else words + apple_cells(self.state).tolist())

        return encode

    def __str__(self) -> str:
        return str(Position((self.width, self.height), self.body, self.food, self.heading))

    def position(self, seat: int = 0) -> str:
        counts = {"score": self.score, "hunger": self.hunger, "end": self.end}
        return write_position(self, self._checked_seat(seat), **counts, board=str(self).split("\n"))

    def figures(self, names: Sequence[str]) -> Sequence[Figure]:
        apples = Figure("food", "apple", APPLE_COLOR, tuple(apple_cells(self.state).tolist()))
        return self._snake(body_cells(self.state), names[0]), apples

    def bounds(self) -> Bounds:
        cells, start = self.width * self.height, self.settings.start()
        meals = cells - (len(start.body) - start.score if start else self.settings.start_length)
        ticks = 0, self.settings.max_ticks or math.inf
        return {"score": (0, meals), "length": (1, cells), "ticks": ticks}

    def blank_state(self) -> Words:
        state = blank(self.settings)
        if position := self.settings.start():
            width = position.size[0]
            for x, y in reversed(position.body):
                rules.push_head(state, y * width + x)
            for x, y in position.food:
                rules.put_apple(state, y * width + x)
            for name in ("heading", "ticks", "score", "hunger", "end"):
                classic_of(state)[name] = getattr(position, name)
        return state

    def _facts(self) -> list[Any]:
        numbers = [self.score, self.length, self._board["end"]]
        return [numbers, body_cells(self.state), sorted(apple_cells(self.state))]
