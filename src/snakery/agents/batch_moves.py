"""Asking one agent for its move in each of many games."""

import copy
import time
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from snakery.agents.base import Agent
from snakery.agents.compiled import RNG_WORDS, CompiledAgent
from snakery.agents.compiled_games import BURST_SECONDS
from snakery.agents.registry import check_plays
from snakery.core.compiler.function_pointers import call
from snakery.core.compiler.jit import Words, kernel
from snakery.core.seeds import derive
from snakery.errors import InputError
from snakery.rules.game import Game

Indices = NDArray[np.int64]
Mover = Callable[[Words, Indices], Words]
"""A function that is given every game's state, and returns a move for the games at some indices.
When other games take those places, its `forget(indices)` is called. If it has no such method, it is
made anew."""


def mover_for(agent: Agent, model: Game, games: int, seat: int, seed: int, max_bytes: int) -> Mover:
    """The agent is left as it is: whatever it remembers, each game has a copy of."""
    check_plays(type(agent).__name__, agent.plays_games, model.spec)
    if isinstance(agent, CompiledAgent) and agent.is_one_kernel:
        return _CompiledMover(copy.copy(agent), model, games, seat, max_bytes)
    own: Mover | None = agent._mover(model, seat, seed)
    return own or _PythonMover(agent, model, seat, seed)


class _CompiledMover:
    """One kernel goes through the games, in bursts that are short enough for Ctrl-C to be heard."""

    def __init__(
        self, agent: CompiledAgent, model: Game, games: int, seat: int, max_bytes: int
    ) -> None:
        agent.prepare(model)
        words = len(agent.memory) + len(agent.memory) % 2  # A random stream has to be aligned.
        if games > (most := max_bytes // (4 * words)):
            raise InputError(f"That agent has memory for at most {most:,} games: use fewer.")
        self._memories = np.zeros((games, words), np.int32)
        self._memories[:, : len(agent.memory)] = agent.memory
        self._memories[:, 1] ^= np.arange(games, dtype=np.int32)
        self._agent, self._model, self._seat, self._burst = agent, model, seat, 1
        self._fresh = agent.memory.copy()

    def forget(self, indices: Indices) -> None:
        """Other games have taken these places. The random streams go on."""
        self._memories[indices, RNG_WORDS : len(self._fresh)] = self._fresh[RNG_WORDS:]

    def __call__(self, states: Words, indices: Indices) -> Words:
        agent, moves, done = self._agent, np.empty(len(indices), np.int32), 0
        notices = type(agent).notice is not CompiledAgent.notice
        while done < len(indices):
            part, began = indices[done : done + (1 if notices else self._burst)], time.monotonic()
            if notices:
                agent.memory = self._memories[part[0]]
                agent.notice(self._model.with_state(states[part[0]]))
            _decide_each(agent.address, states, self._memories, self._seat, part, moves[done:])
            pace = len(part) / max(time.monotonic() - began, 1e-6)
            self._burst = max(1, min(4 * self._burst, len(states), int(pace * BURST_SECONDS)))
            done += len(part)
        return moves


class _PythonMover:
    """As in a contest, each game has its own agent, which sees a copy with other future draws."""

    def __init__(self, agent: Agent, model: Game, seat: int, seed: int) -> None:
        self._agent, self._model, self._seat, self._seed = agent, model, seat, seed
        self._copies: dict[int, Agent] = {}

    def forget(self, indices: Indices) -> None:
        self._seed = derive(self._seed, "again")
        for index in indices.tolist():
            self._copies.pop(index, None)

    def __call__(self, states: Words, indices: Indices) -> Words:
        return np.array([self._move(states[index], index) for index in indices.tolist()], np.int32)

    def _move(self, state: Words, index: int) -> Any:
        if index not in self._copies:
            self._copies[index] = copy.deepcopy(self._agent)
            self._copies[index].reseed(derive(self._seed, index))
        shown = self._model.with_state(state.copy())
        shown.seed = derive(self._seed, index, "copy", shown.ticks)
        shown.reseed(shown.seed)
        move, codes = self._copies[index].move(shown, self._seat), shown.spec.move_codes
        if not isinstance(move, Hashable) or move not in codes:
            raise InputError(f"{type(self._agent).__name__}.move returned {move!r}, not a move.")
        return codes[move]


@kernel
def _decide_each(
    decide: int, states: Words, memories: Words, seat: int, indices: Indices, moves: Words
) -> None:
    for place, index in enumerate(indices):
        moves[place] = call(decide, states[index], memories[index], seat)
