"""The compiled loops that play a game's recorded moves again, and write what an env would give."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from snakery.core.compiler.jit import Words, kernel
from snakery.core.end_reasons import LIMIT, PLAYING
from snakery.core.grid import neighbour
from snakery.core.moves import FORFEIT, MAINTAIN
from snakery.envs.tick import tick_for
from snakery.rules.kernels import Kernels
from snakery.rules.observing.actions import Masks, write_mask
from snakery.rules.observing.observers import Observe
from snakery.rules.observing.workspace import options_of, tables_of

NO_ACTION = -1
STRAIGHT = 1
ROW, STOP, HEAD, HEADING = SEAT_COLUMNS = range(4)
"""For each seat: its next row, where its rows end, and how it stood before a tick."""

Integers = NDArray[np.int64]
Moves = NDArray[np.uint8]
"""A row for each tick, with a code for each seat."""


@functools.cache
def counter_for(kernels: Kernels) -> Callable[[Words, Moves, Words, Integers], int]:
    """The kernel adds up each seat's steps, and returns the ticks that it could play."""
    advance, status = kernels.advance, kernels.status

    @kernel
    def count(state: Words, moves: Moves, codes: Words, steps: Integers) -> int:
        for tick in range(len(moves)):
            for seat in range(len(codes)):
                codes[seat] = moves[tick, seat]
                steps[seat] += status(state, seat)[0] == PLAYING and codes[seat] != FORFEIT
            if advance(state, codes, 0):
                return tick + 1
        return len(moves)

    return count


@functools.cache
def writer_for(kernels: Kernels, solo: bool, observe: Observe) -> Callable[..., None]:
    """The kernel plays the moves, and writes the steps of each seat that has rows left."""
    snake, crashes = kernels.snake, kernels.crashes
    safe_moves, play = kernels.safe_moves, tick_for(kernels, solo)

    @kernel
    def goes_straight(state: Words, workspace: Words, seat: int, head: int, heading: int) -> bool:
        """Whether the snake went straight on, after an ignored reversal or by coasting."""
        tables = tables_of(workspace)
        new_head, new_heading, _ = snake(state, seat)
        if tables.moves[seat] != MAINTAIN:
            return new_heading == heading
        was = tables.outcomes[seat]
        crashed = was.end not in (PLAYING, LIMIT) or crashes(state, seat) > was.crashes
        return bool(crashed or new_head == neighbour(state, head, heading))

    @kernel
    def write(
        state: Words,
        workspace: Words,
        moves: Moves,
        has_momentum: bool,
        seats: Integers,
        observations: Any,
        masks: Masks,
        actions: Integers,
        rewards: NDArray[np.float64],
        terminated: NDArray[np.bool_],
    ) -> None:
        options, tables = options_of(workspace), tables_of(workspace)
        for tick in range(len(moves)):
            for seat in range(len(seats)):
                tables.moves[seat] = moves[tick, seat]
                if seats[seat, ROW] < seats[seat, STOP]:
                    row = seats[seat, ROW]
                    seats[seat, HEAD], seats[seat, HEADING], _ = snake(state, seat)
                    write_mask(workspace, seats[seat, HEADING], safe_moves(state, seat), masks[row])
                    observe(state, workspace, seat, observations[row])
            play(state, workspace)
            for seat in range(len(seats)):
                row, heading, move = seats[seat, ROW], seats[seat, HEADING], tables.moves[seat]
                if row == seats[seat, STOP]:
                    continue
                action = (move - heading + 1) & 3 if options.relative and move < MAINTAIN else move
                if action >= options.choices:
                    head, action = seats[seat, HEAD], NO_ACTION
                    if not has_momentum and goes_straight(state, workspace, seat, head, heading):
                        action = STRAIGHT if options.relative else heading
                outcome = tables.outcomes[seat]
                actions[row], rewards[row], seats[seat, ROW] = action, outcome.reward, row + 1
                terminated[row] = outcome.end not in (PLAYING, LIMIT)

    return write
