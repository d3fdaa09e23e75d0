"""Players: whatever can take a seat, under a name."""

import copy
import functools
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from snakery.agents.base import Agent
from snakery.agents.spec import AgentSpec, BrainSpec, options_held_by
from snakery.core.seeds import derive
from snakery.errors import InputError
from snakery.lazy import load
from snakery.players.bot_options import checked_options
from snakery.players.bot_seat import BotSeat
from snakery.players.handins import Entry, Student, Workspace
from snakery.players.in_process import ClassTransport, DebugTransport
from snakery.players.limits import Limits
from snakery.players.sandbox.transport import WorkerTransport
from snakery.players.seats import AgentSeat, Entrant, NamedAgentSeat, Place, Seat, UsersAgentSeat
from snakery.plugins import one_line_errors
from snakery.settings import configure


@dataclass(frozen=True)
class Player(ABC):
    name: str
    longer_names: tuple[str, ...] = field(default=(), kw_only=True)
    """What to call it if another player has the same name, the shortest first."""
    given: str = field(default="", kw_only=True, compare=False)
    """The PLAYER that enters it in a command, if any. That may be a folder with others in it."""

    @property
    def users_class(self) -> type | None:
        """The user's own class, if that runs in the host's process."""
        return None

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
    def students(self) -> tuple[Student, ...]:
        return ()

    @abstractmethod
    def take_seat(self, place: Place, seed: int, limits: Limits | None) -> Seat:
        """With no `limits`, a bot from a file runs in this process."""

    def entrant(self, game_seed: int, seat: int, limits: Limits | None) -> Entrant:
        """This player in one game. Its own seed follows from the game's seed and its seat."""
        seed = derive(game_seed, "seat", seat)
        return Entrant(self.name, functools.partial(self.take_seat, seed=seed, limits=limits))

    def new_agent(self) -> Agent | None:
        """The agent that would take its seat, if it is one."""
        return None

    def fingerprint(self) -> str | None:
        """Text that changes when the player does, or None if there is no way to tell."""
        return None

    def with_options(self, options: Mapping[str, Any]) -> "Player":
        """The same player under the same name, with these options over those that it has.

        The values may be numbers or text. An option that it cannot take raises `InputError`.
        """
        raise InputError(
            f"{self.name} takes no options. An agent's name or class does, and a bot's folder."
        )


@dataclass(frozen=True)
class AgentPlayer(Player):
    """An agent that is made for each game from its spec and options."""

    spec: AgentSpec
    options: Any

    @property
    def users_class(self) -> type | None:
        return None if isinstance(self.spec.agent_class, str) else self.spec.agent_class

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

    def with_options(self, options: Mapping[str, Any]) -> Player:
        if isinstance(self.spec, BrainSpec):
            return super().with_options(options)
        return replace(self, options=configure(self.options, options, f"{self.spec.name} option"))


@dataclass(frozen=True)
class FilePlayer(Player):
    entry: Entry
    workspace: Workspace
    """Holding this makes the entry's files last as long as the player."""
    options: Mapping[str, str] = field(default_factory=dict, kw_only=True, hash=False)
    """The bot gets these as environment variables, and none of the host's."""
    is_in_class: bool = field(default=False, kw_only=True, compare=False)
    """Whether it was found among others, so that the user may never have seen its code."""

    @property
    def is_bot(self) -> bool:
        return True

    @property
    def repeats(self) -> bool:
        """A server's chance is not seeded, and what it keeps lasts into its next game."""
        return not self.entry.server

    @property
    def students(self) -> tuple[Student, ...]:
        return self.entry.students

    def take_seat(self, place: Place, seed: int, limits: Limits | None) -> Seat:
        if self.entry.fault:
            return Seat(place, self.entry.fault)
        entry, name, options = self.entry, self.name, self.options
        place = self._with_its_protocol(place, seed)
        if entry.server:
            connect = load("snakery.players.servers.transport:ServerTransport")
            return BotSeat(place, lambda at: connect(at, entry, limits, name, options))
        if limits is None:
            return BotSeat(place, lambda at: DebugTransport(at, entry, seed, options))
        return BotSeat(place, lambda at: WorkerTransport(at, entry, seed, limits, name, options))

    def fingerprint(self) -> str:
        files = self.entry.fingerprint()
        if self.entry.fault or not self.options:
            return files
        return hashlib.sha256(ascii((files, sorted(self.options.items()))).encode()).hexdigest()

    def with_options(self, options: Mapping[str, Any]) -> Player:
        checked = checked_options(self.name, self.entry, options)
        return replace(self, options={**self.options, **checked})

    def _with_its_protocol(self, place: Place, seed: int) -> Place:
        api = load(self.entry.protocol)() if self.entry.protocol else place.host.api
        return place._replace(host=api.host(place.host, seed))


@dataclass(frozen=True)
class ObjectPlayer(Player):
    """A user's bot or agent, given from Python. Each game gets a new instance, or a deep copy."""

    source: Any

    @property
    def users_class(self) -> type:
        return self.source if isinstance(self.source, type) else type(self.source)

    @property
    def is_bot(self) -> bool:
        return not issubclass(self.users_class, Agent)

    def new_agent(self) -> Agent | None:
        return None if self.is_bot else self._new()

    def take_seat(self, place: Place, seed: int, limits: Limits | None) -> Seat:
        if self.is_bot:
            return BotSeat(place, lambda place: ClassTransport(place, self._new))
        return UsersAgentSeat(place, self._new(), seed)

    def fingerprint(self) -> str | None:
        """Its play may depend on anything in this process, so only an agent itself can tell."""
        agent = self.new_agent()
        own = agent and agent.fingerprint()
        return None if own is None else f"{type(agent).__qualname__} {options_held_by(agent)} {own}"

    def with_options(self, options: Mapping[str, Any]) -> Player:
        if self.is_bot or not isinstance(self.source, type):
            return super().with_options(options)
        spec = AgentSpec.of_class(self.source.__name__, self.source)
        return AgentPlayer(self.name, spec, spec.defaults).with_options(options)

    def _new(self) -> Any:
        return self.source() if isinstance(self.source, type) else copy.deepcopy(self.source)
