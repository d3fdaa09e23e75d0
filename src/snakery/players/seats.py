"""Seats: one player in one game. Here are those that play in the host's own process."""

import copy
import dataclasses
import sys
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from snakery.agents.base import Agent
from snakery.bots.api import Encoder, Message, Session
from snakery.bots.faults import Fault, explain
from snakery.bots.lookahead import no_copy
from snakery.bots.output import Prints
from snakery.bots.web_api import Said, WebSession
from snakery.core.moves import FORFEIT
from snakery.core.seeds import derive
from snakery.errors import InputError
from snakery.frame import Reasoning, checked
from snakery.players.cpu_use import CpuUse
from snakery.players.replies import Replies
from snakery.plugins import one_line_errors


class Place(NamedTuple):
    """Where a player sits."""

    game: Any
    index: int  # type: ignore[assignment]
    encode: Encoder


class Remark(Struct):
    """What comes with a web bot's answer. With a `fault`, the move is missed."""

    said: Said
    fault: Fault | None = None


class Seat:
    """Each tick, `ask` every seat and then collect each `answer`, so that workers overlap.

    A seat whose bot fails keeps the `fault`, and from then on answers FORFEIT.
    """

    remark: Remark | None = None
    replies: Replies | None = None
    is_timed = False
    """Whether its clock runs until its answer is collected, which must then be done first."""
    cpu: CpuUse | None = None
    keeps_prints = False
    """If so, it can be asked before a frame is shown, so that the frame has what it printed."""

    def __init__(self, place: Place, fault: Fault | None = None) -> None:
        self.game, self.index, self.encode = place
        self.fault = fault
        self.prints: Prints = {}
        """This and `cpu` are filled in when it is closed."""

    @property
    def output(self) -> str:
        return "".join(self.prints.values())

    def printed(self) -> str:
        """What it printed in this tick, once it has answered."""
        return self.prints.get(self.game.ticks, "")

    def take_output(self) -> str:
        """What it has printed since the last call, which is then not kept."""
        text, self.prints = self.output, {}
        return text

    def greet(self) -> None:
        """Before a match every seat is greeted, and then every seat is told to `start`."""

    def start(self) -> None:
        pass

    def allow(self, seconds: float) -> None:
        """The next answer is due in so many seconds."""

    def ask(self) -> None:
        pass

    def answer(self) -> int:
        return FORFEIT

    def reasoning(self) -> Reasoning | None:
        """Why it will give its next answer, if it can say."""
        return None

    def finish(self) -> None:
        """The game has been played to its end."""

    def close(self) -> None:
        pass

    def fail(self, fault: Fault, loading: bool = False) -> int:
        self.fault = dataclasses.replace(fault, tick=0 if loading else self.game.ticks + 1)
        return FORFEIT


class AgentSeat(Seat):
    def __init__(self, place: Place, agent: Agent) -> None:
        super().__init__(place)
        self.agent = agent
        self._shown = self.game
        self._decided: tuple[int, int] | None = None

    def allow(self, seconds: float) -> None:
        self.agent.allow(seconds)

    def reasoning(self) -> Reasoning | None:
        self._decided = self.game.ticks, self.answer()
        return self.agent.reasoning(self._shown)

    def answer(self) -> int:
        if self._decided and self._decided[0] == self.game.ticks:
            return self._decided[1]
        self._catch_up()
        move = self.agent.move(self._shown, self.index)
        if not isinstance(move, Hashable) or move not in self.game.spec.move_codes:
            raise InputError(f"{type(self.agent).__name__}.move returned {move!r}, not a move.")
        return int(self.game.spec.move_codes[move])

    def _catch_up(self) -> None:
        """Bring the game that the agent is shown up to date."""


class UsersAgentSeat(AgentSeat):
    """The agent gets a copy of the game, so it can neither foretell nor change the real one."""

    def __init__(self, place: Place, agent: Agent, seed: int) -> None:
        super().__init__(place, agent)
        agent.reseed(seed)
        self._seed, self._shown = seed, copy.copy(self.game)

    def reasoning(self) -> Reasoning | None:
        why = super().reasoning()
        if isinstance(why, Reasoning) and isinstance(why.values, dict):  # Moves may be words.
            codes = self.game.spec.move_codes
            why = replace(why, values={codes.get(move, move): v for move, v in why.values.items()})
        return checked(why, Reasoning | None, f"{type(self.agent).__name__}.reasoning")  # type: ignore[no-any-return]

    def _catch_up(self) -> None:
        self._shown.take_position(self.game, derive(self._seed, "copy", self.game.ticks))


class NamedAgentSeat(UsersAgentSeat):
    """For a user's agent that was named by text, as in a command. It fails in one line."""

    def answer(self) -> int:
        with one_line_errors(type(self.agent).__name__), redirect_stdout(sys.stderr):
            return super().answer()

    def reasoning(self) -> Reasoning | None:
        with one_line_errors(type(self.agent).__name__):
            return super().reasoning()


class LocalSeat(Seat):
    """A bot class in this process: no clock, no guards, and `print` goes to the screen."""

    root: Path | None = None

    def __init__(self, place: Place, new_bot: Callable[[], Any]) -> None:
        super().__init__(place)
        self.session: Session | None = None
        try:
            with self.surroundings():
                self.session = self.game.spec.bot_api.session(
                    new_bot, self._fetch, self._fetch_game
                )
        except (Exception, SystemExit) as error:
            self._failed(error, loading=True)

    def answer(self) -> int:
        if self.fault or not self.session:
            return FORFEIT
        try:
            with self.surroundings():
                code = self.session.act(self._fetch(self.session.wanted))
        except (Exception, SystemExit) as error:
            return self._failed(error)
        if isinstance(web := self.session, WebSession):
            self.remark = Remark(web.said, self._explained(web.error) if web.error else None)
        return code

    def surroundings(self) -> AbstractContextManager[None]:
        return self.game.spec.bot_api.in_process(self.game.settings)  # type: ignore[no-any-return]

    def _fetch(self, wanted: int) -> Message:
        return self.game.spec.bot_api.unpack(self.encode(self.index, wanted))  # type: ignore[no-any-return]

    def _fetch_game(self) -> Any:
        state = self.game.state_for_bot(self.index)
        return no_copy() if state is None else self.game.copy_for(self.index, state)

    def _failed(self, error: BaseException, loading: bool = False) -> int:
        return self.fail(self._explained(error), loading)

    def _explained(self, error: BaseException) -> Fault:
        if type(error).__name__ == "BdbQuit":  # the user has left the debugger
            raise KeyboardInterrupt from None
        return explain(error, self.root, advise=self.game.spec.bot_api.diagnose)
