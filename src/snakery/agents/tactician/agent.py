"""The agent: its limits, and what it offers to the views and to `snakery analyse`."""

import math
from typing import Any

from snakery.agents.compiled import BuiltInAgent, Decide
from snakery.agents.options import LEVELS, MOST_THREADS, TacticianOptions
from snakery.core.compiler.jit import Words
from snakery.errors import InputError
from snakery.frame import Outlook, Reasoning
from snakery.lazy import load

ENGINES = {"battlesnake": ".battlesnake.engine:Engine", "sneks": ".sneks.engine:Engine"}
NO_LIMIT = 1 << 56


class Tactician(BuiltInAgent):
    options: TacticianOptions
    _allowed, _cores = math.inf, 1

    def build(self, game: Any) -> tuple[Decide, Words]:
        name, options = next(one for one in ENGINES if game.spec.is_one_of((one,))), self.options
        on_the_clock = options.ms or (self._allowed < math.inf and options.is_default)
        self._engine, nodes = load(__package__ + ENGINES[name])(), options.nodes
        if not (nodes or on_the_clock):
            nodes = self._engine.level_nodes(game)[(options.level or LEVELS) - 1]
        self._room = options.threads or (self._cores if on_the_clock and not nodes else 1)
        decide, memory = self._engine.build(game, nodes or NO_LIMIT, self._room)
        self._set_clock(memory)
        return decide, memory

    def prepare(self, game: Any) -> None:
        super().prepare(game)
        if self._room > 1:
            self.decide = self._decide_in_threads

    @property
    def is_one_kernel(self) -> bool:
        return (self.options.threads or 1) == 1

    def allow(self, seconds: float) -> None:
        # Its memory was sized for a limit in nodes, so it is built again.
        if self._allowed == math.inf:
            self._settings = None
        self._allowed = seconds

    def allow_cores(self, cores: int) -> None:
        if (cores := min(cores, MOST_THREADS)) > self._cores:  # Each thread needs a workspace.
            self._settings = None
        self._cores = cores

    def notice(self, game: Any) -> None:
        self._set_clock(self.memory)

    def outlooks(self, game: Any) -> dict[int, Outlook]:
        """The search's outlook on each living snake's moves, in Battlesnake."""
        if game.done or not game.spec.is_one_of(("battlesnake",)):
            raise InputError("Only a game of battlesnake that is not over has chances.")
        with self._lock:
            self._prepare_if_different(game)
            return dict(self._engine.outlooks(game, self.memory))

    def chances(self, game: Any, seat: int = 0) -> dict[int, float]:
        """Each move's chance of winning. Moves that are fatal at once are left out."""
        return self.outlooks(game).get(seat, Outlook({})).chances

    def reasoning(self, game: Any) -> Reasoning:
        """Search a copy of the memory, so that being watched does not change the agent's play."""
        return self._engine.reasoning(game, self.memory.copy())  # type: ignore[no-any-return]

    def __getstate__(self) -> dict[str, Any]:
        """A variant's rules are in its memory by their address, which only this process has."""
        is_stale = self._spec and (self._spec.has_own_step or self._room > 1)
        return super().__getstate__() | ({"_settings": None, "decide": None} if is_stale else {})

    def _decide_in_threads(self, state: Words, memory: Words, seat: int) -> int:
        threads = self.options.threads or min(self._cores, self._room)
        return int(self._engine.decide_in_threads(state, memory, seat, threads))

    def _set_clock(self, memory: Words) -> None:
        seconds = self.options.ms / 1000 if self.options.ms else math.inf
        self._engine.set_clock(memory, min(seconds, self._allowed))
