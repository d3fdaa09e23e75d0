"""`random`, `greedy` and `floodfill`: three policies over each game's survey of its moves."""

from typing import Any, ClassVar

import numpy as np

from snakery.agents.choices import SCRATCH, measure_room, mind_of, pick
from snakery.agents.compiled import CompiledAgent, Decide
from snakery.agents.surveys import survey_classic, survey_serpent, survey_sneks
from snakery.core import flood
from snakery.core.jit import Words, kernel

RANDOM, GREEDY, FLOODFILL = range(3)


@kernel
def choose(state: Words, memory: Words, doomed: int) -> int:
    policy = mind_of(memory).policy
    if policy == FLOODFILL:
        measure_room(state, memory)
    return pick(memory, policy != RANDOM, doomed)


@kernel
def decide_classic(state: Words, memory: Words, seat: int) -> int:
    return choose(state, memory, survey_classic(state, memory))


@kernel
def decide_serpent(state: Words, memory: Words, seat: int) -> int:
    return choose(state, memory, survey_serpent(state, memory))


@kernel
def decide_sneks(state: Words, memory: Words, seat: int) -> int:
    return choose(state, memory, survey_sneks(state, memory, seat))


class Baseline(CompiledAgent):
    policy: ClassVar[int]

    def equip(self, game: Any) -> tuple[Decide, Words]:
        scratch = flood.scratch_size(game.width * game.height) if self.policy == FLOODFILL else 0
        memory = np.zeros(SCRATCH + scratch, np.int32)
        mind_of(memory)["policy"] = self.policy
        kernels = {"classic": decide_classic, "serpent": decide_serpent, "sneks": decide_sneks}
        return kernels[game.family], memory


class Random(Baseline):
    policy = RANDOM


class Greedy(Baseline):
    policy = GREEDY


class Floodfill(Baseline):
    policy = FLOODFILL
