"""What a bot is sent of classic Snake, and the view that it builds from that.

Every message has its kind, the heading, and the safe moves as bits. After those come:

OPENING  width, height, wrap, ticks, score, length, the body's cells, and the food's
STEPPED  nothing
ATE      the food's cells
"""

from snakery.bots.api import BotApi, Message
from snakery.bots.bot import View
from snakery.core.moves import MOVES
from snakery.rules.classic.position_text import Position

OPENING, STEPPED, ATE = range(3)


class ClassicView(View):
    def __init__(self, message: Message) -> None:
        _, heading, self._safe, self.width, self.height, wrap = message[:6]
        self.wrap, self.heading = bool(wrap), MOVES[heading]
        self.ticks, self.score, length = message[6:9]
        points = self._points(message[9:])
        self._place(body=points[:length], food=points[length:])
        self._rows = super()._free_rows()

    def update(self, message: Message) -> None:
        """Apply a message. A tick costs the same at any length of the snake."""
        kind, self.heading, self._safe = message[0], MOVES[message[1]], message[2]
        head = self.next_point(self.heading)
        if kind == ATE:
            self._food = self._points(message[3:])
            self.score += 1
        else:
            self._occupied.remove(tail := self._body.pop())
            self._rows[tail[1]] ^= 1 << tail[0]
        self._body.appendleft(head)
        self._occupied.add(head)
        self._rows[head[1]] ^= 1 << head[0]
        self.ticks += 1

    def __str__(self) -> str:
        return str(Position((self.width, self.height), self.body, self._food, self.heading))

    def _free_rows(self) -> list[int]:
        return self._rows


class ClassicBotApi(BotApi):
    view = ClassicView
