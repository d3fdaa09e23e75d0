"""How the brain that was set by hand scores. What evolution adds is the gap up from that."""

import dataclasses

import numpy as np

from snakery.brains.hand_set import usual_brain
from snakery.evolve.evaluator import Evaluator
from snakery.evolve.game_loop import Seeds

GAMES_AT_ONCE, MOST_GAMES, ENOUGH_TICKS = 25, 200, 20_000
"""It plays no more than this, so that it holds a run up for only a moment."""


def hand_set_score(evaluator: Evaluator, seeds: Seeds) -> float:
    """Its mean score on the first of a run's validation games, against the same opponents."""
    brain = usual_brain(evaluator.spec)
    own = dataclasses.replace(evaluator, network=brain.network)
    scores: list[float] = []
    ticks = 0
    while ticks < ENOUGH_TICKS and len(scores) < min(MOST_GAMES, seeds.size):
        games = own.play(own.task(brain.genome[None], seeds[:, len(scores) :][:, :GAMES_AT_ONCE]))
        scores += games["score"][0].tolist()
        ticks += games["ticks"].sum()
    return float(np.mean(scores))
