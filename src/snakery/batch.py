"""Many games stepped by one compiled call."""

import copy
import functools
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from snakery.agents.base import Agent
from snakery.agents.batch_moves import Mover, mover_for
from snakery.agents.compiled import CompiledAgent
from snakery.agents.compiled_games import SelfPlay
from snakery.agents.registry import agent
from snakery.core.compiler.function_pointers import address_of
from snakery.core.compiler.jit import Words, kernel
from snakery.core.end_reasons import PLAYING
from snakery.core.game_loops import step_each
from snakery.core.seeds import derive, given_or_drawn
from snakery.errors import InputError
from snakery.rules.game import Game
from snakery.rules.registry import make

MAX_BYTES = 16 << 30
AGENTS_KEPT = 4
"""For each seat: a pupil and its teachers, say. More could fill the memory."""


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
        self._movers: dict[int, dict[object, tuple[Any, Mover]]] = {}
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

    def moves(self, agent: Any, seat: int = 0) -> Words:
        """An agent's move in each game, for `step`. It is 0 where that seat is out.

        The batch keeps what an agent remembers of each game, so give it the same object each time.
        """
        seat = self._model._checked_seat(seat)
        mover = self._mover(agent, seat)
        moves, playing = np.zeros(len(self), np.int32), np.empty(len(self), np.bool_)
        _playing_for(self._model.spec.kernels.status)(self.states, seat, playing)
        if len(indices := np.flatnonzero(playing & ~self.done)):
            moves[indices] = mover(self.states, indices)
        return moves

    def play(self, agents: Sequence[Any]) -> int:
        """Have one agent a seat play every game to its end. Returns the ticks played."""
        if not isinstance(agents, list | tuple) or len(agents) != self._model.seats:
            raise InputError(f"Give a list of {self._model.seats} agents, one a seat.")
        made = [self._agent(one, seat) for seat, one in enumerate(agents)]
        compiled = [one for one in made if isinstance(one, CompiledAgent) and one.is_one_kernel]
        if len(compiled) == len(made):
            copies = list(map(copy.copy, compiled))
            return SelfPlay().play_each(self._model, self.states, self.done, copies)
        ticks = 0
        while playing := len(self) - int(self.done.sum()):
            self.step(np.column_stack([self.moves(one, seat) for seat, one in enumerate(made)]))
            ticks += playing
        return ticks

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts its agents afresh, since a kernel's address holds in one process."""
        return vars(self) | {"_movers": {}}

    def _mover(self, given: Any, seat: int) -> Mover:
        """Each is kept with its agent, so that no other object can take that one's id."""
        kept = self._movers.setdefault(seat, {})
        key = given if isinstance(given, str | os.PathLike) else id(given)
        if key not in kept:
            made, seed = self._agent(given, seat), derive(self.seed, "seat", seat)
            kept[key] = given, mover_for(made, self._model, len(self), seat, seed, MAX_BYTES)
        kept[key] = kept.pop(key)  # The latest comes last.
        if len(kept) > AGENTS_KEPT:
            del kept[next(iter(kept))]
        return kept[key][1]

    def _agent(self, given: Any, seat: int) -> Agent:
        if isinstance(given, Agent):
            return given
        named = os.fspath(given) if isinstance(given, os.PathLike) else given
        return agent(named, derive(self.seed, "seat", seat))


@functools.cache
def _playing_for(status: Any) -> Callable[..., None]:
    @kernel
    def find_playing(states: Words, seat: int, playing: NDArray[np.bool_]) -> None:
        for index in range(len(states)):
            playing[index] = status(states[index], seat)[0] == PLAYING

    return find_playing
