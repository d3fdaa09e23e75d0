"""A Sneks bot's view of the present tick, read from the host's briefing as the bot asks for it."""

from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from typing import Any, NamedTuple, Self

from snakery.bots.faults import BotError
from snakery.bots.flood import Flood
from snakery.bots.lookahead import FetchGame
from snakery.rules.sneks.bot_api.cell import Cell
from snakery.rules.sneks.bot_api.cell_cache import cell_cache
from snakery.rules.sneks.message_format import (
    BODY,
    EXTRAS,
    FIRST_RIVAL,
    FOODS,
    HEADER,
    LANDINGS,
    OCCUPIED,
    RIVAL_HEADER,
    SUMMARY,
)
from snakery.rules.sneks.settings import Bearing

KEY = "_snakery_briefing"
"""Where a bot's `__dict__` holds its `Briefing`."""

_END_INDEX = {BODY: 4, FOODS: 5, OCCUPIED: 6}


class Rival(NamedTuple):
    """Another snek, of which some part is within vision."""

    seat: int
    """Its seat, which is the same in every tick and so tells rivals apart."""
    alive: bool
    cells: list[Cell]
    """Its cells that are in sight, in order from its head."""
    head: Cell | None
    bearing: Bearing | None
    """This and `head` are None if its head is out of sight."""


class Briefing:
    """Only the parts that a bot read in the last tick are sent. It fetches others on demand."""

    def __init__(self, fetch: Callable[[int], list[int]], fetch_game: FetchGame) -> None:
        self.cells = cell_cache()
        self.head = self.cells.at(0, 0)
        self.words: list[int] = []
        self.wanted = 0
        """The parts that the bot has read in this tick."""
        self.handed_out: dict[str, object] = {}
        """The collections that were built from them, by the name of the bot's attribute."""
        self.flood: Flood | None = None
        """The free cells, once the bot has asked for its room in this tick."""
        self.overridden: set[str] = set()
        """The attributes for which the bot's class has its own meaning."""
        self._fetch, self.fetch_game = fetch, fetch_game

    def __deepcopy__(self, memo: Any) -> Self:
        """A bot's copy of itself is in the same game."""
        return self

    def read(self, part: int) -> Iterable[Cell]:
        self.wanted |= part
        if not self.words[0] & part:
            self._fetch_too(part)
        words, end = self.words, _END_INDEX[part]
        numbers = words[HEADER if part == BODY else words[end - 1] : words[end]]
        if len(numbers) < 2:  # For these, `itemgetter` does not give a tuple.
            return map(self.cells.numbered.__getitem__, numbers)
        cells: Iterable[Cell] = itemgetter(*numbers)(self.cells.numbered)
        return cells

    def extras(self) -> list[int]:
        self.wanted |= EXTRAS
        if not self.words[0] & EXTRAS:
            self._fetch_too(EXTRAS)
        if extras := self.words[self.words[_END_INDEX[OCCUPIED]] : -SUMMARY]:
            return extras
        message = "It asked for more than sneks-engine gives, and snek.extras is false here."
        raise BotError("forbidden", message, "Use only the body, food, occupied cells and bearing.")

    def landing(self, action: int) -> Cell | None:
        """Where an action takes the head, unless something is in the way."""
        number = self.extras()[LANDINGS + action]
        return None if number < 0 else self.cells.numbered[number]

    def rivals(self) -> Iterator[Rival]:
        words, start = self.extras(), FIRST_RIVAL
        while start < len(words):
            seat, alive, has_head, vx, vy, count = words[start : start + RIVAL_HEADER]
            start += RIVAL_HEADER + count
            numbers = reversed(words[start - count : start])
            cells: list[Cell] = [self.cells.numbered[number] for number in numbers]
            head, bearing = (cells[0], Bearing(vx, vy)) if has_head else (None, None)
            yield Rival(seat, bool(alive), cells, head, bearing)

    def _fetch_too(self, part: int) -> None:
        self.words = self._fetch(self.words[0] | part)
