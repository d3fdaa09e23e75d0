"""Whole games of many brains, inside one kernel."""

import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from snakery.brains.mind import decider, imprint
from snakery.brains.network import Network
from snakery.brains.sensors.base import Floats
from snakery.brains.sensors.geometry import nearest_apple, stride
from snakery.core.grid import GRID, at, offset
from snakery.core.jit import Words, inlined, kernel, variant
from snakery.core.records import layout
from snakery.rules.classic.state import PLAYING, SELF, WALL, classic_of
from snakery.rules.classic.step import deal, step

Seeds = NDArray[np.uint64]
"""The first value of each game's random stream."""

TALLY = layout(
    ticks=np.int64,
    toward=np.int64,
    away=np.int64,
    spare=np.int64,
    score=np.int32,
    length=np.int32,
    end=np.int32,
)
Tallies = NDArray[np.void]

Board = tuple[Words, Words, int]
"""A state to play in, a blank one, and the length that a snake starts with."""
Player = Callable[[Board, Words, Floats, Seeds, Tallies, int, int], int]


@functools.cache
def player(network: Network) -> Player:
    """The kernel that plays each genome on its row of seeds, and fills in the tallies.

    It goes on from game number `first` for at most `ticks`, and returns where to go on from.
    """
    decide = decider(network)

    def play(
        board: Board,
        memory: Words,
        genomes: Floats,
        seeds: Seeds,
        tallies: Tallies,
        first: int,
        ticks: int,
    ) -> int:
        state, each = board[0], seeds.shape[1]
        game = classic_of(state)
        for number in range(first, seeds.size):
            brain, turn = number // each, number % each
            tally = tallies[brain, turn]
            if tally["ticks"] == 0:
                start(board, seeds[brain, turn])
                if turn == 0:
                    imprint(memory, genomes[brain])
            food = offset(state, game.head, nearest_apple(state))
            while ticks > 0 and game.end == PLAYING:
                ticks -= 1
                hunger = game.hunger
                step(state, decide(state, memory, 0))
                food = count_step(state, tally, hunger, food)
            tally["ticks"], tally["score"] = game.ticks, game.score
            tally["length"], tally["end"] = game.length, game.end
            if game.end == PLAYING:
                return number
            tally["away"] = game.ticks - tally["toward"] - (game.end == WALL or game.end == SELF)
        return seeds.size

    return variant(play, network.key)


@kernel
def start(board: Board, seed: np.uint64) -> None:
    state, blank, length = board
    for index in range(GRID + classic_of(blank).cells):
        state[at(index)] = blank[at(index)]
    classic_of(state).rng = seed
    deal(state, length)


@inlined
def count_step(state: Words, tally: np.void, hunger: int, food: tuple[int, int]) -> tuple[int, int]:
    """Count a tick, given the hunger and the food's offset before it. Returns the new offset."""
    game = classic_of(state)
    (right, down), (step_x, step_y) = food, stride(game.heading)
    moved = (game.end != WALL) & (game.end != SELF)
    tally["toward"] += moved & (step_x * right + step_y * down > 0) | (game.ate != 0)
    if game.ate:
        tally["spare"] += max(0, game.starve_after - hunger - 1)
    if game.ate or game.wrap or game.foods > 1:
        return offset(state, game.head, nearest_apple(state))
    return right - step_x, down - step_y
