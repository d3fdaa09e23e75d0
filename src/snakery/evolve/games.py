"""Whole games of many brains, inside one kernel."""

import numpy as np
from numpy.typing import NDArray

from snakery.brains.mind import imprint
from snakery.brains.sensors.base import Floats
from snakery.brains.sensors.geometry import nearest_apple
from snakery.core.calls import call
from snakery.core.grid import GRID, distance
from snakery.core.jit import Words, kernel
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


@kernel
def start(state: Words, blank: Words, seed: np.uint64, length: int) -> None:
    for index in range(GRID + classic_of(blank).cells):
        state[np.uint32(index)] = blank[np.uint32(index)]
    classic_of(state).rng = seed
    deal(state, length)


@kernel
def play_on(state: Words, decide: int, memory: Words, tally: np.void, ticks: int) -> int:
    """Play a game for at most `ticks`, and return how many were left over."""
    game = classic_of(state)
    gap = distance(state, game.head, nearest_apple(state))
    while ticks > 0 and game.end == PLAYING:
        ticks -= 1
        hunger, before = game.hunger, gap
        end = step(state, call(decide, state, memory, 0))
        gap = distance(state, game.head, nearest_apple(state))
        if game.ate:
            tally["spare"] += max(0, game.starve_after - hunger - 1)
        if end != WALL and end != SELF:
            closer = game.ate or gap < before
            tally["toward"] += closer
            tally["away"] += not closer
    tally["ticks"], tally["score"] = game.ticks, game.score
    tally["length"], tally["end"] = game.length, game.end
    return ticks


@kernel
def play_many(
    state: Words,
    blank: Words,
    length: int,
    decide: int,
    memory: Words,
    genomes: Floats,
    seeds: Seeds,
    tallies: Tallies,
    first: int,
    ticks: int,
) -> int:
    """Play each genome on its row of seeds, from game number `first`, for at most `ticks`.

    Returns the number of the game to go on from.
    """
    each = seeds.shape[1]
    for number in range(first, seeds.size):
        brain, game = number // each, number % each
        tally = tallies[brain, game]
        if tally["ticks"] == 0:
            start(state, blank, seeds[brain, game], length)
            if game == 0:
                imprint(memory, genomes[brain])
        ticks = play_on(state, decide, memory, tally, ticks)
        if tally["end"] == PLAYING:
            return number
    return seeds.size
