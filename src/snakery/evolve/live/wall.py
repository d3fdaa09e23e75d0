"""The boards of one generation. Games are exactly repeatable, so each is simply played again."""

from typing import Any

import numpy as np

from snakery.brains.mind import activity, decider, new_mind
from snakery.evolve.course import Course
from snakery.evolve.evolution import Generation
from snakery.evolve.games import TALLY, play_on, start
from snakery.rules.classic.state import ENDS, PLAYING, apple_cells, body_cells, classic_of

BOARDS = 80


class Wall:
    """The first game of each of the first BOARDS snakes."""

    def __init__(self, course: Course, played: Generation) -> None:
        self.played, self.tick = played, 0
        self._course, self._decide = course, course.decide
        genomes = played.genomes[:BOARDS]
        self._minds = [new_mind(course.network, genome.copy()) for genome in genomes]
        self._states = [course.blank.copy() for _ in genomes]
        self._games = [classic_of(state) for state in self._states]
        self._tallies = np.zeros(len(genomes), TALLY)
        self._boards: list[Any] = [None] * len(genomes)
        for state, seeds in zip(self._states, played.seeds, strict=False):
            start(state, course.blank, seeds[0], course.settings.start_length)

    def boards(self, tick: int) -> list[Any]:
        """Each one's body, apples, score and end, at a tick no earlier than the last."""
        ticks, self.tick = tick - self.tick, tick
        for index, (state, game) in enumerate(zip(self._states, self._games, strict=True)):
            if self._boards[index] is None or (ticks and game["end"] == PLAYING):
                play_on(state, self._decide, self._minds[index], self._tallies[index], ticks)
                cells = body_cells(state).tolist(), apple_cells(state).tolist()
                self._boards[index] = *cells, int(game["score"]), ENDS[game["end"]]
        return self._boards

    def close_up(self, index: int) -> dict[str, Any] | None:
        """What one snake senses, and how it comes to its next move. For a dead one, its last."""
        if not 0 <= index < len(self._states):
            return None
        network, game, mind = self._course.network, self._games[index], self._minds[index]
        move = game["heading"]
        if game["end"] == PLAYING:
            move = decider(network)(self._states[index], mind, 0)
        return {
            "index": index,
            "move": int(move),
            "layers": [layer.tolist() for layer in activity(network, mind)],
            "fitness": float(self.played.fitness[index]),
        }

    def weights(self, index: int) -> list[Any]:
        genome = self.played.genomes[index]
        return [layer[1:].tolist() for layer in self._course.network.layers(genome)]


def last_tick(played: Generation) -> int:
    return int(played.games.ticks[:BOARDS, 0].max())
