"""What a learner would be shown in games that are not in an environment."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from snakery.agents.batch_moves import Indices
from snakery.batch import MAX_BYTES, Batch
from snakery.core.compiler.jit import Words, kernel
from snakery.envs.actions import Masks, move_for, write_mask
from snakery.envs.options import Options
from snakery.envs.spaces import Interface
from snakery.errors import InputError
from snakery.rules.game import Game
from snakery.rules.kernels import Kernels
from snakery.rules.observing.observers import Observe
from snakery.settings import configure


def observe(batch: Batch, seat: int = 0, **options: Any) -> tuple[NDArray[Any], Masks]:
    """One seat's observation and action mask in each game, for an environment's `options`."""
    if not isinstance(batch, Batch):
        raise InputError(f"Give a snakery.Batch to observe, not {batch!r:.60}.")
    game = batch[0]
    view = BatchView(game, configure(Options(), options, "option"))
    return view.observe(batch.states, np.arange(len(batch)), game._checked_seat(seat))[:2]


class BatchView:
    """It serves any games that have the settings and seats of `model`."""

    def __init__(self, model: Game, options: Options) -> None:
        interface = Interface(model, options)
        self.choices, self._shape, self._dtype = interface.choices, interface.shape, interface.dtype
        self._most = MAX_BYTES // (np.dtype(self._dtype).itemsize * int(np.prod(self._shape)))
        self._workspace = interface.workspace()
        self._kernels, self._observe = model.spec.kernels, interface.observe

    def observe_one(self, state: Words, seat: int) -> tuple[Any, Masks, int]:
        """As `observe`, for one game, which needs no loop to be compiled."""
        observation, mask = np.zeros(self._shape, self._dtype), np.empty(self.choices, np.int8)
        self._observe(state, self._workspace, seat, observation.reshape(-1))
        heading = self._kernels.snake(state, seat)[1]
        write_mask(self._workspace, heading, self._kernels.safe_moves(state, seat), mask)
        return observation, mask, heading

    def observe(self, states: Words, indices: Indices, seat: int) -> tuple[Any, Masks, Indices]:
        """The observations, masks and headings of the games at these indices."""
        if (count := len(indices)) > self._most:
            raise InputError(
                f"There is room for {self._most:,} such observations: use fewer games."
            )
        observations = np.zeros((count, *self._shape), self._dtype)
        masks, headings = np.empty((count, self.choices), np.int8), np.empty(count, np.int64)
        flat = observations.reshape(count, -1)
        observe_each = _observer_for(self._kernels, self._observe)
        observe_each(states, indices, seat, self._workspace, flat, masks, headings)
        return observations, masks, headings

    def move_for(self, heading: int, action: int) -> int:
        return move_for(self._workspace, heading, action)

    def moves_for(self, headings: Indices, actions: Indices) -> Words:
        _convert_each(self._workspace, headings, actions, moves := np.empty(len(actions), np.int32))
        return moves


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


@kernel
def _convert_each(workspace: Words, headings: Indices, actions: Indices, moves: Words) -> None:
    for row in range(len(moves)):
        moves[row] = move_for(workspace, headings[row], actions[row])
