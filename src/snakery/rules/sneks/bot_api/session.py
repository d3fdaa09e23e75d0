"""A Sneks bot's side of one game."""

import functools
from collections.abc import Callable
from typing import Any

from snakery.bots.api import Fetch, Message, Session, from_numpy
from snakery.bots.faults import not_a_move
from snakery.bots.lookahead import FetchGame
from snakery.core.moves import ACTION_CODES
from snakery.rules.sneks.bot_api.snek import overridden_senses
from snakery.rules.sneks.bot_api.tick_view import KEY, Briefing
from snakery.rules.sneks.settings import Bearing

_bearing = functools.cache(Bearing)


class SnekSession(Session):
    def __init__(self, new_bot: Callable[[], Any], fetch: Fetch, fetch_game: FetchGame) -> None:
        self.wanted = 0
        self._new_bot, self._briefing = new_bot, Briefing(fetch, fetch_game)
        self._life: int | None = None
        self._make_instance()

    def begin_life(self, life: int) -> None:
        """A snek that has respawned is a new instance of its class."""
        if self._life not in (None, life):
            self._make_instance()
        self._life = life

    def act(self, message: Message) -> int:
        if message[1] != self._life:
            self.begin_life(message[1])
        briefing, senses = self._briefing, self.instance.__dict__
        briefing.words, briefing.wanted, briefing.handed_out = message, 0, {}
        briefing.flood = None
        senses.pop("body", None)
        senses.pop("food", None)
        senses.pop("occupied", None)
        senses[KEY], senses["head"] = briefing, briefing.head
        senses["bearing"] = _bearing(message[2], message[3])
        answer = self.instance.get_next_action()
        self.wanted = briefing.wanted
        action = answer if isinstance(answer, str) else from_numpy(answer)
        if isinstance(action, str) and (code := ACTION_CODES.get(action)) is not None:
            return code
        valid = 'Action.UP, DOWN, LEFT, RIGHT or MAINTAIN (or the lower-case word, such as "up")'
        raise not_a_move(answer, valid, self.instance.get_next_action)

    def _make_instance(self) -> None:
        self.instance = self._new_bot()
        self._briefing.overridden = overridden_senses(type(self.instance))
