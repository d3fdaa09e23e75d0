"""`random`, `greedy` and `floodfill`: three ways to choose among the safe moves of any game."""

import functools
from typing import Any, ClassVar

import numpy as np

from snakery.agents.compiled import CompiledAgent, Decide
from snakery.core import flood
from snakery.core.compiler.jit import Words, kernel
from snakery.core.compiler.records import record_in
from snakery.rules.candidate_moves import (
    CHOICES,
    FLOODFILL,
    GREEDY,
    RANDOM,
    SCRATCH,
    choices_of,
    measure_room,
    move_rater,
    pick,
)
from snakery.rules.kernels import Kernels


@functools.cache
def decider(kernels: Kernels) -> Decide:
    rate_moves = move_rater(kernels)

    @kernel
    def decide(state: Words, memory: Words, seat: int) -> int:
        last_resort = rate_moves(state, memory, seat)
        if choices_of(memory).policy == FLOODFILL:
            measure_room(state, memory)
        return pick(memory, last_resort)

    return decide


class Baseline(CompiledAgent):
    policy: ClassVar[int]

    def build(self, game: Any) -> tuple[Decide, Words]:
        scratch = flood.scratch_size(game.width * game.height) if self.policy == FLOODFILL else 0
        memory = np.zeros(SCRATCH + scratch, np.int32)
        record_in(memory, CHOICES)["policy"] = self.policy
        return decider(game.spec.kernels), memory


class Random(Baseline):
    policy = RANDOM


class Greedy(Baseline):
    policy = GREEDY


class Floodfill(Baseline):
    policy = FLOODFILL
