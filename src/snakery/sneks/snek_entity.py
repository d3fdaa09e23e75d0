"""The entity that a bot steers."""

from dataclasses import dataclass
from typing import Any

from snakery.bots.faults import Fault
from snakery.core.moves import ACTION_CODES, FORFEIT, MAINTAIN
from snakery.players.bot_seat import BotSeat
from snakery.players.in_process import ClassTransport
from snakery.players.seats import Entrant, Place, Seat
from snakery.rules.sneks.bot_api.cell import Action
from snakery.rules.sneks.bot_api.session import SnekSession
from snakery.rules.sneks.bot_api.snek import Snek
from snakery.rules.sneks.state import SNEK
from snakery.sneks.entities import DynamicEntity
from snakery.sneks.registrar import BotProxy
from snakery.sneks.world_state import WorldState

ACTIONS = {ACTION_CODES[action]: action for action in Action}


@dataclass(kw_only=True, eq=False)
class SnekEntity(DynamicEntity):
    implementation: type[Snek]

    _kind = SNEK
    _answer = MAINTAIN

    def get_next_action(self) -> Action:
        """What its bot chose. All bots are asked before anything moves."""
        return ACTIONS.get(self._answer, Action.MAINTAIN)

    @property
    def fault(self) -> Fault | None:
        """Why its bot is out of the game, if it is."""
        return self._seat.fault if hasattr(self, "_seat") else None

    @property
    def instance(self) -> Any:
        """The bot itself, if it is a class of this process and the snek is registered."""
        session = getattr(getattr(getattr(self, "_seat", None), "transport", None), "session", None)
        if not isinstance(session, SnekSession):
            raise AttributeError(f"the bot of {self.name} is not running in this process")
        session.begin_life(int(self._row["lives"]))
        return session.instance

    def _join(self, board: WorldState) -> None:
        super()._join(board)
        self._seat = board.seating.add(Entrant(self.name, self._take_seat), self._index)

    def _take_seat(self, place: Place) -> Seat:
        if isinstance(self.implementation, type) and issubclass(self.implementation, BotProxy):
            return self.implementation.take_seat(place)
        return BotSeat(place, lambda place: ClassTransport(place, self.implementation))

    def _leave(self) -> None:
        assert self._board
        self._board.seating.remove(self._index)
        super()._leave()

    def _action_code(self) -> int:
        return FORFEIT if self._answer == FORFEIT else super()._action_code()
