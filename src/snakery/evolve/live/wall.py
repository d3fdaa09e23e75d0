"""The boards of one generation. Games are exactly repeatable, so each is simply played again."""

from typing import Any

import numpy as np

from snakery.brains.mind import activity, decider, new_mind
from snakery.evolve.course import Course
from snakery.evolve.evolution import Generation
from snakery.evolve.games import TALLY, player
from snakery.rules.classic.state import ENDS, PLAYING, apple_cells, body_cells, classic_of

BOARDS = 80


class Wall:
    """The first game of each of the first BOARDS snakes."""

    def __init__(self, course: Course, played: Generation) -> None:
        self.played, self.tick, self._network = played, 0, course.network
        self._genomes, self._seeds = (
            played.genomes[:BOARDS].copy(),
            played.seeds[:BOARDS, :1].copy(),
        )
        self._tallies = np.zeros(self._seeds.shape, TALLY)
        self._tables = [(course.new_board(), new_mind(course.network)) for _ in self._genomes]
        self._games = [classic_of(board[0]) for board, _ in self._tables]
        self._boards: list[Any] = [None] * len(self._genomes)

    def boards(self, tick: int) -> list[Any]:
        """Each one's body, apples, score and end, at a tick no earlier than the last."""
        ticks, self.tick, play = tick - self.tick, tick, player(self._network)
        for index, ((board, mind), game) in enumerate(zip(self._tables, self._games, strict=True)):
            if self._boards[index] is None or (ticks and game["end"] == PLAYING):
                own, state = slice(index, index + 1), board[0]
                play(
                    board, mind, self._genomes[own], self._seeds[own], self._tallies[own], 0, ticks
                )
                cells = body_cells(state).tolist(), apple_cells(state).tolist()
                self._boards[index] = *cells, int(game["score"]), ENDS[game["end"]]
        return self._boards

    def close_up(self, index: int) -> dict[str, Any] | None:
        """What one snake senses, and how it comes to its next move. For a dead one, its last."""
        if not 0 <= index < len(self._tables):
            return None
        network, game, (board, mind) = self._network, self._games[index], self._tables[index]
        move = game["heading"]
        if game["end"] == PLAYING:
            move = decider(network)(board[0], mind, 0)
        return {
            "index": index,
            "move": int(move),
            "layers": [layer.tolist() for layer in activity(network, mind)],
            "fitness": float(self.played.fitness[index]),
        }

    def weights(self, index: int) -> list[Any]:
        genome = self.played.genomes[index]
        return [layer[1:].tolist() for layer in self._network.layers(genome)]


def last_tick(played: Generation) -> int:
    return int(played.games.ticks[:BOARDS, 0].max())
