"""What a bot sees of Serpent."""

from collections import Counter
from operator import and_

from snakery.bots.api import BotApi, Message
from snakery.bots.bot import View
from snakery.bots.flood import free_rows
from snakery.core.moves import MOVE_CODES, MOVES, Move, Point
from snakery.rules.serpent.settings import KINDS

READINGS = 13
"""A message is words: width, height, wrap, ticks, score, heading, length, thickness, ticks left to
eat (-1: no clock), ticks left of the bonus, the safe moves as bits, and the numbers of body cells
and of items that follow. Items are pairs of kind and cell, and are sent only when they change."""


class SerpentView(View):
    """A `View` in which each point of `body` is the top left of a square of side `thickness`."""

    items: dict[Point, str]
    """What lies where: "food", "bonus", "fragile", "brick", "iron" or "hazard"."""

    def __init__(self, message: Message) -> None:
        self.width, self.height, self.wrap = message[0], message[1], bool(message[2])
        self._place(self._points(message[READINGS : READINGS + message[READINGS - 2]]), [])
        self.thickness = 0
        self._cover: Counter[Point] = Counter()
        self.update(message)

    @property
    def pressure(self) -> int:
        return self.length * self.thickness**2

    @property
    def bonus(self) -> Point | None:
        return next((point for point, kind in self.items.items() if kind == "bonus"), None)

    @property
    def walls(self) -> list[Point]:
        return [point for point, kind in self.items.items() if kind in KINDS[2:5]]

    def hits(self, move: Move | str) -> list[str]:
        """The kinds of the items that `move` would hit."""
        front = self._front(self.next_point(move), MOVE_CODES[move])
        return [self.items[point] for point in front if point in self.items]

    def is_free(self, point: Point) -> bool:
        x, y = point
        return 0 <= x < self.width and 0 <= y < self.height and not self._cover.get((x, y))

    def __str__(self) -> str:
        marks = {point: "@$###!"[KINDS.index(kind)] for point, kind in self.items.items()}
        marks |= dict.fromkeys(+self._cover, "a") | dict.fromkeys(self._square(self.head), "A")
        rows = ((marks.get((x, y), ".") for x in range(self.width)) for y in range(self.height))
        return "\n".join(map(" ".join, rows))

    def _free_rows(self) -> list[int]:
        """Where the head's square fits. It may overlap the squares that the safe moves give it."""
        width, height, (x, y) = self.width, self.height, self.head
        ahead = (self._square(self.next_point(move)) for move in self.safe_moves())
        covered = set(+self._cover).difference(*ahead)
        inside = (at for at in covered if at[0] < width and at[1] < height)
        rows = free_rows(width, height, inside)
        for _ in range(self.thickness - 1):
            rows = [row & (row >> 1 | (row & self.wrap) << width - 1) for row in rows]
            rows = list(map(and_, rows, [*rows[1:], rows[0] if self.wrap else 0]))
        rows[y] &= ~(1 << x)
        return rows

    def _square(self, corner: Point) -> list[Point]:
        (x, y), side = corner, range(self.thickness)
        if self.wrap:
            return [((x + dx) % self.width, (y + dy) % self.height) for dy in side for dx in side]
        return [(x + dx, y + dy) for dy in side for dx in side]

    def _front(self, corner: Point, move: int) -> list[Point]:
        """The side of a square that leads when it moves."""
        square, side = self._square(corner), self.thickness
        return [square[:side], square[side - 1 :: side], square[-side:], square[::side]][move]

    def update(self, message: Message) -> None:
        self.ticks, self.score, heading, length, thickness = message[3:8]
        hunger_left, self.bonus_left, self._safe, cells, items = message[8:READINGS]
        self.hunger_left = None if hunger_left < 0 else hunger_left
        self.heading = MOVES[heading]
        if not cells:
            self._body.appendleft(self.next_point(self.heading))
            self._cover.update(self._square(self.head))
            while len(self._body) > length:
                self._cover.subtract(self._square(self._body.pop()))
            while len(self._body) < length:
                self._body.append(self.tail)
                self._cover.update(self._square(self.tail))
        if thickness != self.thickness:
            self.thickness = thickness
            self._cover = Counter(point for corner in self._body for point in self._square(corner))
        if items:
            pairs = message[READINGS + cells :]
            self.items = {
                (cell % self.width, cell // self.width): KINDS[kind]
                for kind, cell in zip(pairs[::2], pairs[1::2], strict=True)
                if cell >= 0
            }
            self._food = [point for point, kind in self.items.items() if kind == "food"]


class SerpentBotApi(BotApi):
    view = SerpentView
