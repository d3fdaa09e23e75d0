"""The boards on the live page, made by playing one generation's games again from their seeds."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from snakery.brains.inference import layer_outputs, move_kernel, new_memory
from snakery.evolve.evaluator import Evaluator
from snakery.evolve.evolution import Generation
from snakery.evolve.game_loop import GAME_STATS, games_kernel
from snakery.frame import Figure

BOARDS = 80


class Wall:
    """The first game of each of the first BOARDS snakes."""

    def __init__(self, evaluator: Evaluator, played: Generation) -> None:
        self.played, self.tick, self._network = played, 0, evaluator.network
        self._games, self._memories, self._players = [], [], []
        for index in range(min(BOARDS, len(played.genomes))):
            buffers, memory = evaluator.new_buffers(), new_memory(self._network)
            genome, seed = played.genomes[[index]], played.seeds[[index], :1]
            arguments = buffers, memory, genome, seed, np.zeros((1, 1), GAME_STATS), 0
            self._games.append(evaluator.template_game.with_state(buffers[0]))
            self._memories.append(memory)
            self._players.append(partial(games_kernel(self._network), *arguments))
        self._boards: list[Sequence[Figure]] = [()] * len(self._games)

    def boards(self, tick: int) -> list[Sequence[Figure]]:
        """Each board's figures, the snake first. The tick must not go back between calls."""
        ticks, self.tick = tick - self.tick, tick
        for index, (play, game) in enumerate(zip(self._players, self._games, strict=True)):
            if not self._boards[index] or (ticks and not game.done):
                play(ticks)
                game.refresh()
                self._boards[index] = game.figures([""])
        return self._boards

    def snake_details(self, index: int) -> dict[str, Any] | None:
        """One snake's next move and its network's outputs. A dead snake shows its last."""
        if not 0 <= index < len(self._games):
            return None
        network, game, memory = self._network, self._games[index], self._memories[index]
        _, move, _ = game.spec.kernels.snake(game.state, 0)
        if not game.done:
            move = move_kernel(network)(game.state, memory, 0)
        return {
            "index": index,
            "move": int(move),
            "layers": [layer.tolist() for layer in layer_outputs(network, memory)],
            "fitness": float(self.played.fitness[index]),
        }

    def weights(self, index: int) -> list[Any]:
        genome = self.played.genomes[index]
        return [layer[1:].tolist() for layer in self._network.layers(genome)]


def last_tick(played: Generation) -> int:
    return int(played.games.ticks[:BOARDS, 0].max())
