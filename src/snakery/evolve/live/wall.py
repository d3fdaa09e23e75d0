"""The boards on the live page, made by playing one generation's games again from their seeds."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from snakery.brains.inference import layer_outputs, move_kernel
from snakery.core.end_reasons import PLAYING
from snakery.evolve.evaluator import Evaluator, Runner
from snakery.evolve.evolution import Generation
from snakery.frame import Figure
from snakery.style import SNAKE_COLOR

MOST_BOARDS, FEWEST_BOARDS, MOST_CELLS = 80, 12, 64_000
"""The wall shows fewer boards if they are large, so that their cells can still be seen."""
RIVAL_COLOR = (140, 150, 190)


class Wall:
    """The first game of each of the first few snakes. A board stops when its snake is out."""

    def __init__(self, evaluator: Evaluator, played: Generation) -> None:
        self.played, self.tick, self._network = played, 0, evaluator.network
        tasks = (
            evaluator.task(played.genomes[[index]], played.seeds[[index], :1], played.rivals)
            for index in range(boards_shown(played))
        )
        self._runners = [Runner(evaluator, task) for task in tasks]
        self._boards: list[Sequence[Figure]] = [()] * len(self._runners)

    def boards(self, tick: int) -> list[Sequence[Figure]]:
        """Each board's figures, its snake first. The tick must not go back between calls."""
        for index, runner in enumerate(self._runners):
            last = int(self.played.games.ticks[index, 0])
            ticks = min(tick, last) - min(self.tick, last)
            if ticks or not self._boards[index]:
                runner.play(ticks)
                self._boards[index] = _figures(runner)
        self.tick = tick
        return self._boards

    def snake_details(self, index: int) -> dict[str, Any] | None:
        """One snake's next move and its network's outputs. A dead snake shows its last."""
        if not 0 <= index < len(self._runners):
            return None
        network, runner = self._network, self._runners[index]
        state, memory, own = runner.game.state, runner.table.memory, runner.stats[0, 0]
        seat = int(own["seat"])
        _, move, _ = runner.game.spec.kernels.snake(state, seat)
        if own["end"] == PLAYING:
            move = move_kernel(network, runner.game.spec)(state, memory, seat)
        return {
            "index": index,
            "move": int(move),
            "layers": [layer.tolist() for layer in layer_outputs(network, memory)],
            "fitness": float(self.played.fitness[index]),
        }

    def weights(self, index: int) -> list[Any]:
        genome = self.played.genomes[index]
        return [layer[1:].tolist() for layer in self._network.layers(genome)]


def _figures(runner: Runner) -> Sequence[Figure]:
    """On a shared board, the snake that is evolving gets the same colour whatever its seat."""
    game = runner.game
    game.refresh()
    figures = list(game.figures([""] * game.seats))
    if game.seats == 1:
        return figures
    own = replace(figures.pop(runner.stats[0, 0]["seat"]), color=SNAKE_COLOR)
    rivals = [replace(rival, color=RIVAL_COLOR) for rival in figures[: game.seats - 1]]
    return [own, *rivals, *figures[game.seats - 1 :]]


def boards_shown(played: Generation) -> int:
    fitting = max(FEWEST_BOARDS, MOST_CELLS // played.games.cells)
    return min(MOST_BOARDS, fitting, len(played.genomes))


def last_tick(played: Generation) -> int:
    return int(played.games.ticks[: boards_shown(played), 0].max())
