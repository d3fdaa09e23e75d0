"""A few made-up moves, which a fork server plays before it has any worker.

Python specialises code as it runs it. Each worker would otherwise do that again, in every game.
"""

from typing import Any

from snakery.bots.lookahead import no_copy
from snakery.rules.sneks.bot_api.cell import Direction
from snakery.rules.sneks.bot_api.session import SnekSession
from snakery.rules.sneks.bot_api.snek import Snek
from snakery.rules.sneks.message_format import BODY, FOODS, HEADER, OCCUPIED, SUMMARY

MOVES = 20


def rehearse() -> None:
    class Understudy(Snek):
        def get_next_action(self) -> Any:
            head, taken = self.get_head(), (self.get_occupied(), self.get_body(), self.get_food())
            ways = [way for way in Direction if head.get_neighbor(way) not in taken[0]]
            best = max(Direction, key=self.look)
            way = self.get_direction_to_destination(self.get_closest_food(), [best, *ways])
            return way.get_action()

    ends = HEADER + 2, HEADER + 4, HEADER + 6
    briefing = [BODY | FOODS | OCCUPIED, 1, 0, 1, *ends, *[0] * (6 + SUMMARY)]
    session = SnekSession(Understudy, lambda wanted: briefing, no_copy)
    for _ in range(MOVES):
        session.act(briefing)
