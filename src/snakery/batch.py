"""Many games stepped by one compiled call."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from snakery.agents.base import Agent
from snakery.agents.compiled import CompiledAgent
from snakery.agents.compiled_games import SelfPlay
from snakery.agents.registry import agent
from snakery.core.compiler.function_pointers import address_of
from snakery.core.game_loops import step_each
from snakery.core.seeds import derive, given_or_drawn
from snakery.errors import InputError
from snakery.rules.game import Game
from snakery.rules.registry import make

MAX_BYTES = 16 << 30


class Batch:
    """`size` games with the same settings. Game i is the one that `make` deals for `seed + i`."""

    def __init__(self, game: Any, size: int, seed: int | None = None, **settings: Any) -> None:
        self.seed = given_or_drawn(seed)
        self._model: Game = make(game, self.seed, **settings)
        most = MAX_BYTES // self._model.state.nbytes
        if not 1 <= size <= most:
            raise InputError(f"A batch of these games holds 1 to {most:,}, not {size}.")
        self.states = np.empty((size, len(self._model.state)), np.int32)
        self.done = np.empty(size, np.bool_)
        for index in range(size):
            self._model.reset(self.seed + index)
            self.states[index], self.done[index] = self._model.state, self._model.done

    def __len__(self) -> int:
        return len(self.states)

    def __getitem__(self, index: int) -> Game:
        """A copy of one game as it stands."""
        game = self._model.with_state(self.states[index].copy())
        game.seed = self.seed + index % len(self)
        return game

    def step(self, moves: ArrayLike) -> None:
        """Play a move code for each seat of each game. Games that are over ignore theirs."""
        codes, seats = np.asarray(moves), self._model.seats
        highest = max(self._model.spec.move_codes.values())
        if codes.shape[:1] != (len(self),) or codes.size != len(self) * seats:
            raise InputError(f"Give {len(self)} x {seats} moves, not the shape {codes.shape}.")
        if codes.dtype.kind not in "iu" or codes.min() < 0 or codes.max() > highest:
            raise InputError(f"Moves are whole numbers from 0 to {highest}.")
        advance = address_of(self._model.spec.kernels.advance)
        step_each(self.states, advance, seats, codes.astype(np.int32).ravel(), self.done)

    def play(self, agents: Sequence[Any]) -> int:
        """Have one compiled agent a seat play every game to its end. Returns the ticks played."""
        if isinstance(agents, str) or len(agents) != self._model.seats:
            raise InputError(f"Give a list of {self._model.seats} agents, one a seat.")
        made = [
            copy.copy(one)
            if isinstance(one, Agent)
            else agent(one, derive(self.seed, "seat", seat))
            for seat, one in enumerate(agents)
        ]
        compiled = [one for one in made if isinstance(one, CompiledAgent) and one.is_one_kernel]
        if len(compiled) < len(made):
            raise InputError("A batch is played by compiled agents: give others to snakery.run.")
        return SelfPlay().play_each(self._model, self.states, self.done, compiled)
