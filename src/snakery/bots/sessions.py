"""A bot's side of a game: turning the host's messages into its API, and its answer into a code.

Messages are 32-bit words. The same sessions serve bots in workers and in the host's process.
"""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from snakery.bots.atlas import atlas
from snakery.bots.cell import Cell
from snakery.bots.faults import not_a_move
from snakery.bots.serpent import SerpentView
from snakery.bots.solo import View
from snakery.core.moves import ACTION_CODES, MOVE_CODES, Move
from snakery.rules.classic.position import Position
from snakery.rules.sneks.config import Bearing
from snakery.rules.sneks.sight import BODY, FOODS, HEADER, OCCUPIED

Message = Sequence[int]
Fetch = Callable[[int], Message]

OPENING, STEPPED, ATE = range(3)
"""The kinds of message in a one-snake game. After the kind come:

OPENING  heading, width, height, wrap, ticks, score, length, the body's cells, the food's
STEPPED  heading
ATE      heading, the food's cells
"""


class SoloSession:
    wanted = 0

    def __init__(self, new_bot: Callable[[], Any], fetch: Fetch) -> None:
        self.instance = new_bot()

    def act(self, message: Message) -> int:
        self._catch_up(message)
        answer = self.instance.move(self._view)
        if isinstance(answer, Move | str) and answer in MOVE_CODES:
            return MOVE_CODES[answer]
        valid = 'Move.UP, Move.RIGHT, Move.DOWN or Move.LEFT (or "up", "right", "down", "left")'
        raise not_a_move(answer, valid, self.instance.move)

    def _catch_up(self, message: Message) -> None:
        kind, heading = message[0], message[1]
        if kind == OPENING:
            self._width, height, wrap, ticks, score, length = message[2:8]
            points = self._points(message[8:])
            position = Position((self._width, height), points[:length], points[length:], heading)
            self._view = View(position, bool(wrap), ticks, score)
        else:
            self._view._follow(heading, self._points(message[2:]) if kind == ATE else None)

    def _points(self, cells: Iterable[int]) -> list[tuple[int, int]]:
        return [(cell % self._width, cell // self._width) for cell in cells]


class SerpentSession(SoloSession):
    def _catch_up(self, message: Message) -> None:
        if not hasattr(self, "_view"):
            self._view = SerpentView(message)
        elif isinstance(self._view, SerpentView):
            self._view._read(message)


class SnekSession:
    """Only the parts that a bot read in the last tick are sent. It fetches others on demand."""

    def __init__(self, new_bot: Callable[[], Any], fetch: Fetch) -> None:
        self.wanted = 0
        self.instance = new_bot()
        self._new_bot, self._fetch = new_bot, fetch
        self._life: int | None = None
        self._eyes = lambda part: self._see(part)  # a bot's deepcopy would follow a bound method
        self._cells = atlas()
        self._head = self._cells.at(0, 0)

    def begin_life(self, life: int) -> None:
        """A snek that has respawned is a new instance of its class."""
        if self._life not in (None, life):
            self.instance = self._new_bot()
        self._life = life

    def act(self, message: Message) -> int:
        if message[1] != self._life:
            self.begin_life(message[1])
        self._message, self.wanted = message, 0
        senses = self.instance.__dict__
        for name in ("body", "food", "occupied"):
            senses.pop(name, None)
        senses["_snakery_eyes"], senses["head"] = self._eyes, self._head
        senses["bearing"] = _bearing(message[2], message[3])
        answer = self.instance.get_next_action()
        if isinstance(answer, str) and answer in ACTION_CODES:
            return ACTION_CODES[answer]
        valid = 'Action.UP, DOWN, LEFT, RIGHT or MAINTAIN (or the lower-case word, such as "up")'
        raise not_a_move(answer, valid, self.instance.get_next_action)

    def _see(self, part: int) -> Iterable[Cell]:
        self.wanted |= part
        if not self._message[0] & part:
            self._message = self._fetch(self._message[0] | part)
        message = self._message
        end = _ENDS[part]
        start = HEADER if part == BODY else message[end - 1]
        return map(self._cells.__getitem__, message[start : message[end]])


_bearing = functools.cache(Bearing)
_ENDS = {BODY: 4, FOODS: 5, OCCUPIED: 6}

Session = SoloSession | SnekSession


def session_for(family: str) -> type[Session]:
    return {"classic": SoloSession, "serpent": SerpentSession, "sneks": SnekSession}[family]  # type: ignore[return-value]
