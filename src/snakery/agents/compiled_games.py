"""Whole games between compiled agents, played inside one kernel."""

import time
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from snakery.agents.compiled import CompiledAgent, join_memories
from snakery.core.compiler.function_pointers import address_of
from snakery.core.compiler.jit import Words
from snakery.core.game_loops import self_play, self_play_each
from snakery.rules.game import Game

BURST_SECONDS = 0.05
MAX_BURST_MOVES = 1 << 18


class SelfPlay:
    """It plays in bursts that are short enough for Ctrl-C to be heard."""

    def __init__(self) -> None:
        self._burst = 1
        self._log = np.empty(MAX_BURST_MOVES, np.int32)

    @staticmethod
    def load(game: Game) -> None:
        """Compile or load the loop now, and not in the first game."""
        nothing, advance = np.empty(0, np.int32), address_of(game.spec.kernels.advance)
        self_play(game.state, advance, np.zeros((1, 3), np.int64), nothing, nothing)

    def play(self, game: Game, agents: Sequence[CompiledAgent], pause: int = 0) -> Iterator[Words]:
        """Play to the end, yielding each burst's moves. A burst also ends every `pause` ticks."""
        seats, memory = join_memories(agents, game)
        advance = address_of(game.spec.kernels.advance)
        while not game.done:
            ticks = min(self._burst, pause - game.ticks % pause) if pause else self._burst
            began = time.perf_counter()
            logged = self_play(game.state, advance, seats, memory, self._log[: ticks * len(agents)])
            self._pace(logged // len(agents), began, len(agents))
            game.refresh()
            yield self._log[:logged]

    def play_each(
        self, model: Game, states: Words, done: NDArray[np.bool_], agents: Sequence[CompiledAgent]
    ) -> int:
        """Play out the states of games like `model`, and return the number of ticks played."""
        seats, memory = join_memories(agents, model)
        advance, fresh = address_of(model.spec.kernels.advance), memory.copy()
        cursor, played = np.zeros(2, np.int64), 0
        while cursor[0] < len(done):
            began, log = time.perf_counter(), self._log[: self._burst * len(agents)]
            ticks = self_play_each(states, done, cursor, advance, seats, memory, fresh, log)
            self._pace(ticks, began, len(agents))
            played += ticks
        return played

    def _pace(self, ticks: int, began: float, seats: int) -> None:
        pace = ticks / max(time.perf_counter() - began, 1e-6)
        most = min(4 * self._burst, MAX_BURST_MOVES // seats)
        self._burst = max(1, min(most, int(pace * BURST_SECONDS)))
