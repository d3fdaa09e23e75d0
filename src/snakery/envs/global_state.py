"""The whole board as planes, whatever each snake can see of it, for a central critic."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

from snakery.core.compiler.jit import Words, kernel, unsigned
from snakery.core.end_reasons import NOT_DEATHS
from snakery.core.grid import GRID, NOWHERE, board_of
from snakery.envs.spaces import BatchedBox
from snakery.errors import InputError
from snakery.rules.kernels import Kernels
from snakery.rules.observing.batch_view import MAX_BYTES
from snakery.rules.observing.observers import Observe, default_observers
from snakery.rules.observing.tile_grid import Floats, share

PLANES = ("blocked", "food", "heads", "headings")
BLOCKED, FOOD, HEADS, HEADINGS = range(len(PLANES))
OWN_PLANES = len(PLANES)


class GlobalState:
    def __init__(self, game: Any) -> None:
        own = game.spec.observers or default_observers(game.spec.kernels)
        self.names = (*PLANES, *own.whole_board_names)
        self._shape, self._seats = (len(self.names), game.height, game.width), game.seats
        self._draw = _drawer_for(game.spec.kernels, own.whole_board or _no_more)

    def space(self, *games: int) -> spaces.Box:
        """The space of one game's state, or of a batch of them."""
        single = spaces.Box(0, 1, self._shape, np.float32)
        return BatchedBox(single, *games) if games else single

    def of(self, states: Words, workspace: Words) -> Floats:
        if 4 * len(states) * np.prod(self._shape) > MAX_BYTES:
            raise InputError("The states of so many games take too much memory: have fewer.")
        planes = np.zeros((len(states), *self._shape), np.float32)
        self._draw(states, workspace, self._seats, planes.reshape(len(states), -1))
        return planes


@functools.cache
def _drawer_for(kernels: Kernels, draw_own: Observe) -> Callable[..., None]:
    snake, status = kernels.snake, kernels.status

    @kernel
    def draw(states: Words, workspace: Words, seats: int, planes: Floats) -> None:
        for game in range(len(states)):
            state, out = states[game], planes[game]
            cells = board_of(state).cells
            for cell in range(cells):
                out[unsigned(BLOCKED * cells + cell)] = state[unsigned(GRID + cell)] > 0
                out[unsigned(FOOD * cells + cell)] = state[unsigned(GRID + cell)] < 0
            for seat in range(seats):
                head, heading, _ = snake(state, seat)
                if status(state, seat)[0] in NOT_DEATHS and head != NOWHERE:
                    out[HEADS * cells + head] = share(seat + 1, seats)
                    out[HEADINGS * cells + head] = share(heading + 1, 4)
                draw_own(state, workspace, seat, out[OWN_PLANES * cells :])

    return draw


@kernel
def _no_more(state: Words, workspace: Words, seat: int, out: Floats) -> None:
    pass
