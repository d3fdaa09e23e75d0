"""What a learner would be shown in games that are not in an environment."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from snakery.core.compiler.jit import Words, kernel
from snakery.core.end_reasons import PLAYING
from snakery.errors import InputError
from snakery.rules.game import Game
from snakery.rules.kernels import Kernels
from snakery.rules.observing.actions import Masks, move_for, write_mask
from snakery.rules.observing.interface import Interface
from snakery.rules.observing.observers import Observe
from snakery.rules.observing.options import Options

MAX_BYTES = 16 << 30

Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]


class BatchView:
    """Observations of any games that have the same settings and seats as `model`."""

    def __init__(self, model: Game, options: Options) -> None:
        interface = Interface(model, options)
        self.choices, self.shape, self._dtype = interface.choices, interface.shape, interface.dtype
        self._most = MAX_BYTES // (np.dtype(self._dtype).itemsize * int(np.prod(self.shape)))
        self._workspace = interface.workspace()
        self._kernels, self._observe = model.spec.kernels, interface.observe

    def observe_one(self, state: Words, seat: int) -> tuple[Any, Masks, int]:
        """As `observe`, for one game, which needs no loop to be compiled."""
        observation, mask = np.zeros(self.shape, self._dtype), np.empty(self.choices, np.int8)
        self._observe(state, self._workspace, seat, observation.reshape(-1))
        heading = self._kernels.snake(state, seat)[1]
        write_mask(self._workspace, heading, self._kernels.safe_moves(state, seat), mask)
        return observation, mask, heading

    def observe(self, states: Words, indices: Indices, seat: int) -> tuple[Any, Masks, Indices]:
        """The observations, masks and headings of the games at these indices."""
        observations, flat, masks = self._blank(len(indices))
        headings = np.empty(len(indices), np.int64)
        observe_each = _observer_for(self._kernels, self._observe)
        observe_each(states, indices, seat, self._workspace, flat, masks, headings)
        return observations, masks, headings

    def observe_seats(self, states: Words, gone: Flags) -> tuple[Any, Masks]:
        """Every seat of every game. As in an environment, a snake that is `gone` sees zeros."""
        observations, flat, masks = self._blank(gone.size)
        observe_seats = _seats_observer_for(self._kernels, self._observe)
        observe_seats(states, gone, self._workspace.copy(), flat, masks)  # Threads share a view.
        shape = gone.shape
        return observations.reshape(*shape, *self.shape), masks.reshape(*shape, self.choices)

    def move_for(self, heading: int, action: int) -> int:
        return move_for(self._workspace, heading, action)

    def moves_for(self, headings: Indices, actions: Indices) -> Words:
        _convert_each(self._workspace, headings, actions, moves := np.empty(len(actions), np.int32))
        return moves

    def _blank(self, count: int) -> tuple[Any, Any, Masks]:
        """New arrays for this many observations: shaped, the same as flat rows, and their masks."""
        if count > self._most:
            raise InputError(
                f"There is room for {self._most:,} such observations: use fewer games."
            )
        flat = np.zeros((count, math.prod(self.shape)), self._dtype)
        return flat.reshape(count, *self.shape), flat, np.empty((count, self.choices), np.int8)


@functools.cache
def _observer_for(kernels: Kernels, observe: Observe) -> Callable[..., None]:
    snake, safe_moves = kernels.snake, kernels.safe_moves

    @kernel
    def observe_each(
        states: Words,
        indices: Indices,
        seat: int,
        workspace: Words,
        observations: Any,
        masks: Masks,
        headings: Indices,
    ) -> None:
        for row, index in enumerate(indices):
            state = states[index]
            headings[row] = snake(state, seat)[1]
            write_mask(workspace, headings[row], safe_moves(state, seat), masks[row])
            observe(state, workspace, seat, observations[row])

    return observe_each


@functools.cache
def _seats_observer_for(kernels: Kernels, observe: Observe) -> Callable[..., None]:
    snake, status, safe_moves = kernels.snake, kernels.status, kernels.safe_moves

    @kernel
    def observe_seats(
        states: Words, gone: Flags, workspace: Words, observations: Any, masks: Masks
    ) -> None:
        for game in range(len(states)):
            for seat in range(gone.shape[1]):
                state, row = states[game], game * gone.shape[1] + seat
                if gone[game, seat] and status(state, seat)[0] != PLAYING:
                    write_mask(workspace, 0, 0, masks[row])
                    continue
                write_mask(workspace, snake(state, seat)[1], safe_moves(state, seat), masks[row])
                observe(state, workspace, seat, observations[row])

    return observe_seats


@kernel
def _convert_each(workspace: Words, headings: Indices, actions: Indices, moves: Words) -> None:
    for row in range(len(moves)):
        moves[row] = move_for(workspace, headings[row], actions[row])
