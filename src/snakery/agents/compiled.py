"""Agents that are one kernel and one array of memory."""

import threading
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from snakery.agents.base import Agent
from snakery.agents.registry import check_agent_plays, check_plays
from snakery.agents.spec import AgentSpec
from snakery.core.compiler.function_pointers import address_of
from snakery.core.compiler.jit import Words
from snakery.core.moves import MAINTAIN, Move
from snakery.core.seeds import derive
from snakery.errors import InputError
from snakery.rules.game import Game

Decide = Callable[[Words, Words, int], int]

MOVES = dict(enumerate((*Move, MAINTAIN)))
RNG_WORDS = 2
NO_MEMORY = np.zeros(0, np.int32)


class CompiledAgent(Agent):
    """Its kernel, `decide(state, memory, seat)`, returns a move. It must not read the game's `rng`.

    The first two words of its memory are its own random stream, which Snakery seeds.
    """

    seed: int
    memory: Words
    _settings: Any
    _spec: Any
    _lock: threading.Lock

    def __new__(cls, *arguments: Any, **options: Any) -> Self:
        """Set the agent up here, so that a subclass's `__init__` need not call `super()`."""
        agent = super().__new__(cls)
        agent.seed, agent.memory, agent._lock = 0, NO_MEMORY, threading.Lock()
        agent._spec = agent._settings = None
        return agent

    @abstractmethod
    def build(self, game: Any) -> tuple[Decide, Words]:
        """The kernel for this game, and fresh memory for it."""

    def prepare(self, game: Game) -> None:
        """Forget earlier games, and get ready for this one."""
        if self.plays_games:
            check_plays(self._name, self.plays_games, game.spec)
            if isinstance(spec := getattr(self, "spec", None), AgentSpec):
                check_agent_plays(self._name, spec, game.spec)
        built = self.build(game)
        decide, self.memory = built if isinstance(built, tuple) else (built, NO_MEMORY)
        if getattr(self.memory, "dtype", None) != NO_MEMORY.dtype or len(self.memory) < RNG_WORDS:
            raise InputError(f"{self._name}.build must give a kernel and two or more int32 words.")
        self.decide, self.address = decide, address_of(decide)
        self.memory[:RNG_WORDS].view(np.uint64)[0] = derive(self.seed, "agent")
        self._spec, self._settings = game.spec, game.settings

    def reseed(self, seed: int) -> None:
        self.seed, self._settings = seed, None

    def notice(self, game: Game) -> None:
        """A hook that runs before each `move`, since other code may have changed the game."""

    def move(self, game: Game, seat: int = 0) -> int:
        if game.done or not 0 <= seat < game.seats:
            reason = "it is over" if game.done else f"its seats are 0 to {game.seats - 1}"
            raise InputError(f"There is no move for seat {seat} in this game: {reason}.")
        self._lock.acquire()  # Two threads in one memory would read out of its bounds.
        try:  # This takes half the time of a `with`.
            if game.settings is not self._settings or game.spec is not self._spec:
                self._prepare_if_different(game)
            self.notice(game)
            move = self.decide(game.state, self.memory, seat)
        finally:
            self._lock.release()
        return MOVES.get(move, move)

    def _prepare_if_different(self, game: Game) -> None:
        if game.settings != self._settings or type(game.spec) is not type(self._spec):
            self.prepare(game)

    @property
    def is_one_kernel(self) -> bool:
        """Whether its kernel is all that it does in a move, so that a compiled loop can call it."""
        return type(self).move is CompiledAgent.move

    @property
    def _name(self) -> str:
        return str(getattr(getattr(self, "spec", None), "name", type(self).__name__))

    def __getstate__(self) -> dict[str, Any]:
        """A lock cannot be copied."""
        return {name: value for name, value in vars(self).items() if name != "_lock"}


class BuiltInAgent(CompiledAgent):
    options: Any
    """The agent's options, which its `AgentSpec` sets."""


def join_memories(
    agents: Sequence[CompiledAgent], game: Game, before: Words | None = None
) -> tuple[NDArray[np.int64], Words]:
    """Prepare agents for a compiled loop, by moving their memories into one array, after `before`.

    The table has a row for each: its kernel's address, and where its memory starts and ends.
    """
    table, end = [], 0 if before is None else len(before)
    for agent in agents:
        agent.prepare(game)
        start = end + end % 2  # A random stream has to be aligned.
        table.append((agent.address, start, end := start + len(agent.memory)))
    if before is None and len(agents) == 1:  # Short games would spend much of their time on a copy.
        return np.array(table), agents[0].memory
    memory = np.zeros(end + end % 2, np.int32)
    if before is not None:
        memory[: len(before)] = before
    for agent, (_, start, end) in zip(agents, table, strict=True):
        memory[start:end] = agent.memory
        agent.memory = memory[start:end]
    return np.array(table, np.int64).reshape(-1, 3), memory
