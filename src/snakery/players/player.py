"""Players: whatever can take a seat, under a name."""

import copy
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

from snakery.agents.base import Agent
from snakery.agents.spec import AgentSpec, options_held_by
from snakery.players.debug_seat import DebugSeat
from snakery.players.handins import Entry, Workspace
from snakery.players.limits import Limits
from snakery.players.sandbox.seat import ConfinedSeat
from snakery.players.seats import AgentSeat, LocalSeat, NamedAgentSeat, Place, Seat, UsersAgentSeat
from snakery.players.web_seat import bot_seat
from snakery.plugins import one_line_errors


@dataclass(frozen=True)
class Player(ABC):
    name: str
    longer_names: tuple[str, ...] = field(default=(), kw_only=True)
    """What to call it if another player has the same name, the shortest first."""

    @property
    def in_process(self) -> bool:
        """Whether the user's own code runs in the host's process."""
        return False

    @property
    def is_bot(self) -> bool:
        """Whether an error in it is a fault of its own, which does not end the contest."""
        return False

    @property
    def is_remote(self) -> bool:
        return False

    @property
    def repeats(self) -> bool:
        """Whether the same seed makes it play the same, as far as Snakery can tell."""
        return not self.is_remote

    @property
    def student_id(self) -> str | None:
        return None

    @abstractmethod
    def take_seat(self, place: Place, seed: int, limits: Limits | None) -> Seat:
        """With no `limits`, a bot from a file runs in this process."""

    def new_agent(self) -> Agent | None:
        """The agent that would take its seat, if it is one."""
        return None

    def fingerprint(self) -> str | None:
        """Text that changes when the player does, or None if there is no way to tell."""
        return None


@dataclass(frozen=True)
class AgentPlayer(Player):
    """An agent that is made for each game from its spec and options."""

    spec: AgentSpec
    options: Any

    @property
    def in_process(self) -> bool:
        return not self.spec.is_built_in

    @property
    def repeats(self) -> bool:
        return getattr(self.options, "repeats", True)

    def new_agent(self) -> Agent:
        with one_line_errors(self.name):
            return self.spec.new(self.options, 0)

    def take_seat(self, place: Place, seed: int, limits: Limits | None) -> Seat:
        if self.spec.is_built_in:
            return AgentSeat(place, self.spec.new(self.options, seed))
        return (NamedAgentSeat if limits else UsersAgentSeat)(place, self.new_agent(), seed)

    def fingerprint(self) -> str | None:
        own = "" if self.spec.is_built_in else self.new_agent().fingerprint()
        return None if own is None else f"{self.spec.name} {self.options} {own}".strip()


@dataclass(frozen=True)
class FilePlayer(Player):
    entry: Entry
    workspace: Workspace
    """Holding this makes the entry's files last as long as the player."""

    @property
    def is_bot(self) -> bool:
        return True

    @property
    def student_id(self) -> str | None:
        return self.entry.student_id

    def take_seat(self, place: Place, seed: int, limits: Limits | None) -> Seat:
        if self.entry.fault:
            return Seat(place, self.entry.fault)
        if limits is None:
            return bot_seat(place, lambda place: DebugSeat(place, self.entry, seed))
        return bot_seat(place, lambda place: ConfinedSeat(place, self.entry, seed, limits))

    def fingerprint(self) -> str:
        return self.entry.fingerprint()


@dataclass(frozen=True)
class ObjectPlayer(Player):
    """A user's bot or agent, given from Python. Each game gets a new instance, or a deep copy."""

    source: Any

    @property
    def in_process(self) -> bool:
        return True

    @property
    def is_bot(self) -> bool:
        kind = self.source if isinstance(self.source, type) else type(self.source)
        return not issubclass(kind, Agent)

    def new_agent(self) -> Agent | None:
        return None if self.is_bot else self._new()

    def take_seat(self, place: Place, seed: int, limits: Limits | None) -> Seat:
        if self.is_bot:
            return bot_seat(place, lambda place: LocalSeat(place, self._new))
        return UsersAgentSeat(place, self._new(), seed)

    def fingerprint(self) -> str | None:
        """Its play may depend on anything in this process, so only an agent itself can tell."""
        agent = self.new_agent()
        own = agent and agent.fingerprint()
        return None if own is None else f"{type(agent).__qualname__} {options_held_by(agent)} {own}"

    def _new(self) -> Any:
        return self.source() if isinstance(self.source, type) else copy.deepcopy(self.source)
