"""The compiled loops that step and read many games. Arrays have a row a game, a column a seat."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from snakery.core.compiler.function_pointers import call
from snakery.core.compiler.jit import Words, kernel
from snakery.core.end_reasons import PLAYING
from snakery.core.grid import board_of
from snakery.core.seeding import rules_stream
from snakery.rules.kernels import Kernels
from snakery.rules.observing.actions import turned

Flags = NDArray[np.bool_]
Numbers = NDArray[np.float64]


class Loops(NamedTuple):
    step: Callable[[Words, int, Words, bool, Flags, Flags], None]
    read_statuses: Callable[[Words, Any, Numbers], None]
    read_safe_moves: Callable[[Words, Flags], None]


@functools.cache
def loops_for(kernels: Kernels) -> Loops:
    snake, status, safe_moves = kernels.snake, kernels.status, kernels.safe_moves

    @kernel
    def step(
        states: Words, advance: int, moves: Words, relative: bool, done: Flags, gone: Flags
    ) -> None:
        """Play a tick of each game that is not over, and note who was out before it."""
        seats = gone.shape[1]
        for game in range(len(states)):
            if not done[game]:
                state, first = states[game], game * seats
                for seat in range(seats):
                    gone[game, seat] = status(state, seat)[0] != PLAYING
                    if relative:
                        moves[first + seat] = turned(snake(state, seat)[1], moves[first + seat])
                done[game] = call(advance, state, moves, first) != 0

    @kernel
    def read_statuses(states: Words, ends: Any, scores: Numbers) -> None:
        for game in range(len(states)):
            for seat in range(ends.shape[1]):
                ends[game, seat], scores[game, seat], _ = status(states[game], seat)

    @kernel
    def read_safe_moves(states: Words, safe: Flags) -> None:
        for game in range(len(states)):
            for seat in range(safe.shape[1]):
                if status(states[game], seat)[0] == PLAYING:
                    bits = safe_moves(states[game], seat)
                    for move in range(safe.shape[2]):
                        safe[game, seat, move] = bits >> move & 1

    return Loops(step, read_statuses, read_safe_moves)


def statuses(kernels: Kernels, states: Words, seats: int) -> tuple[NDArray[np.int64], Numbers]:
    """Each seat's end, and the score that its game shows."""
    ends, scores = np.empty((len(states), seats), np.int64), np.empty((len(states), seats))
    loops_for(kernels).read_statuses(states, ends, scores)
    return ends, scores


def sole_best(scores: Numbers) -> Flags:
    """Whether each seat has a higher score than every rival, and has a rival."""
    by_seat = np.ascontiguousarray(scores.T)  # NumPy is slow along a short axis.
    is_best = by_seat == by_seat.max(axis=0)
    return np.ascontiguousarray((is_best & (is_best.sum(axis=0) == 1) & (len(by_seat) > 1)).T)


@kernel
def reseed_each(states: Words, seeds: NDArray[np.uint64]) -> None:
    for game in range(len(states)):
        board_of(states[game]).rng = rules_stream(seeds[game])
