"""The compiled loops that drive any rule set. Steps and agents come in by address.

A rule set's `advance(state, moves, first)` plays one tick with the moves at `moves[first:]`, one
a seat, and returns whether the game is over. An agent's `decide(state, memory, seat)` returns a
move.
"""

import numpy as np
from numpy.typing import NDArray

from snakery.core.compiler.function_pointers import call
from snakery.core.compiler.jit import Words, expanded, kernel
from snakery.core.compiler.memory_ops import copy


@kernel
def self_play(
    state: Words, advance: int, agents: NDArray[np.int64], memory: Words, log: Words
) -> int:
    """Play until the game ends or `log` is full of moves, and return how many it holds.

    Each row of `agents` is a seat: its kernel's address, then where its memory starts and ends.
    """
    seats, logged = agents.shape[0], 0
    while logged + seats <= len(log):
        logged += seats
        if _play_tick(state, advance, agents, memory, log, logged - seats):
            break
    return logged


@kernel
def self_play_each(
    states: Words,
    done: NDArray[np.bool_],
    cursor: NDArray[np.int64],
    advance: int,
    agents: NDArray[np.int64],
    memory: Words,
    fresh: Words,
    log: Words,
) -> int:
    """Play games one after another until the ticks would fill `log`, and return the ticks played.

    `cursor` holds the game to go on with, and whether it has begun. Each game begins with the
    agents' `fresh` memory, and with random streams of its own.
    """
    ticks = 0
    while cursor[0] < len(done) and ticks < len(log) // len(agents):
        index = cursor[0]
        if done[index]:
            cursor[0], cursor[1] = index + 1, False
            continue
        if not cursor[1]:
            copy(memory, 0, fresh, 0, len(fresh))
            for seat in range(len(agents)):
                memory[agents[seat, 1] + 1] ^= index
            cursor[1] = True
        done[index] = _play_tick(states[index], advance, agents, memory, log, 0) != 0
        ticks += 1
    return ticks


@expanded
def _play_tick(
    state: Words, advance: int, agents: NDArray[np.int64], memory: Words, log: Words, first: int
) -> int:
    for seat in range(agents.shape[0]):
        own = memory[agents[seat, 1] : agents[seat, 2]]
        log[first + seat] = call(agents[seat, 0], state, own, seat)
    return int(call(advance, state, log, first))


@kernel
def follow(state: Words, advance: int, seats: int, moves: Words) -> int:
    """Play given moves until they run out or the game ends, and return how many were used."""
    used = 0
    while used + seats <= len(moves):
        used += seats
        if call(advance, state, moves, used - seats):
            break
    return used
