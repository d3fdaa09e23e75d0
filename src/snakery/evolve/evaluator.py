"""Playing a population's games, on one thread or split over a pool."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice
from typing import Any

import numpy as np

from snakery.agents.compiled import join_memories
from snakery.brains.brain import Brain
from snakery.brains.network import Network
from snakery.errors import InputError
from snakery.evolve.game_loop import GAME_STATS, GameStats, Seeds, Table, Task, games_kernel
from snakery.evolve.opponents import Opponents, compiled
from snakery.parallel import Pool, check_cancelled
from snakery.players.player import Player
from snakery.rules.game import Game
from snakery.rules.observing.sensors import Floats
from snakery.rules.spec import GameSpec
from snakery.settings import MAX_TICKS

BURST_TICKS, SHARED_BURST_TICKS = 200_000, 250
"""The kernel returns after this many ticks, since it cannot be interrupted by Ctrl-C."""
MIN_TASK_TICKS = 10_000
"""Less work than this is not worth sending to another core."""
TASKS_PER_CORE = 2


@dataclass
class Evaluator:
    spec: GameSpec
    settings: Any
    seats: int
    network: Network
    opponents: Opponents
    cut_off: int | None = None
    counts_steps: bool = True

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle it without its tables, whose addresses are valid only in this process."""
        return Evaluator, tuple(getattr(self, field.name) for field in dataclasses.fields(self))

    @cached_property
    def template_game(self) -> Game:
        template_game: Game = self.spec.new(self.settings, 0, self.seats)
        return template_game

    @property
    def cells(self) -> int:
        return self.template_game.width * self.template_game.height

    def task(self, genomes: Floats, seeds: Seeds, champions: Floats | None = None) -> Task:
        return Task(genomes, seeds, genomes[:0] if champions is None else champions)

    def new_table(self, has_champions: bool) -> Table:
        model = self._training_table if has_champions else self._validation_table
        own = ("state", "moves", "seating", "memory")
        return model._replace(**{name: getattr(model, name).copy() for name in own})

    @cached_property
    def _training_table(self) -> Table:
        return self._table_with(self.opponents.for_training)

    @cached_property
    def _validation_table(self) -> Table:
        return self._table_with(self.opponents.for_validation)

    def _table_with(self, opponents: Sequence[Player | None]) -> Table:
        """Opponents are repeated to fill the board. If there are too many, they take turns."""
        game, no_genome = self.template_game, np.zeros(self.network.genes)
        players = [None, *islice(cycle(opponents), max(len(opponents), self.seats - 1))]
        agents = [compiled(one) if one else Brain(self.network, no_genome) for one in players]
        rows, memory = join_memories(agents, game)
        rows = np.column_stack([rows, [player is None for player in players]])
        moves, limits = (
            np.zeros(self.seats, np.int32),
            (self.cut_off or MAX_TICKS, self.counts_steps),
        )
        return Table(game.state, game.blank, moves, rows, moves, memory, memory, *limits)

    def warm_up(self) -> None:
        """Load the compiled code now, and not in the first generation."""
        genomes, seeds = np.zeros((1, self.network.genes), np.float32), np.zeros((1, 1), np.uint64)
        for champions in (None, genomes) if self.opponents.has_self else (None,):
            Runner(self, self.task(genomes, seeds, champions)).play(1)

    def play(self, task: Task) -> GameStats:
        """Play a task's games on this thread."""
        runner = Runner(self, task)
        while not runner.done:
            check_cancelled()
            runner.play(BURST_TICKS if self.seats == 1 else SHARED_BURST_TICKS)
        return runner.stats

    def play_on_pool(self, pool: Pool, task: Task, ticks: float) -> GameStats:
        """Split the games into tasks for a pool. `ticks` estimates how long they take in all."""
        genomes, seeds, champions = task
        worth = int(ticks * self.seats // MIN_TASK_TICKS)
        tasks = min(TASKS_PER_CORE * pool.size, max(seeds.shape), worth)
        if tasks <= 1:
            return self.play(task)
        by_games = seeds.shape[1] > len(genomes)
        brains = [genomes] * tasks if by_games else np.array_split(genomes, tasks)
        parts = map(Task, brains, np.array_split(seeds, tasks, int(by_games)), [champions] * tasks)
        return np.concatenate(list(pool.map(Evaluator.play, parts)), int(by_games))


class Runner:
    """A task whose games are under way, one after another."""

    def __init__(self, evaluator: Evaluator, task: Task) -> None:
        self._evaluator, self._kernel = evaluator, games_kernel(evaluator.spec.kernels)
        # Numba would compile again for arrays that are strided or read-only.
        genomes, champions = (np.require(task[n], np.float32, ["C", "W"]) for n in (0, 2))
        self._task, self._played = Task(genomes, task.seeds.copy(), champions), 0
        self.table = evaluator.new_table(len(champions) > 0)
        self.game = evaluator.template_game.with_state(self.table.state)
        self.stats = np.zeros(task.seeds.shape, GAME_STATS)

    @property
    def done(self) -> bool:
        return self._played == self.stats.size

    def play(self, ticks: int) -> None:
        """Play on for at most `ticks` ticks."""
        first, is_shared = self._played, not self._evaluator.spec.solo
        stop = first + 1 if is_shared else self.stats.size
        try:
            self._played = self._kernel(self.table, self._task, self.stats, first, stop, ticks)
        except IndexError:
            sensors = self._evaluator.network.sensors
            if sensors.built_in:
                raise
            raise InputError(
                f"The sensors {sensors} used an index out of range: `out` has {len(sensors)} "
                "places, one for each label."
            ) from None
        if is_shared and self._played > first:
            self._take_standing(self.stats.reshape(-1)[first])

    def _take_standing(self, own: Any) -> None:
        """On a shared board, only the game itself knows what its players have scored."""
        self.game.refresh()
        rivals = self.game.standings()
        standing = rivals.pop(own["seat"])
        own["score"], own["won"] = standing.measures["score"], standing.won
        own["rival_score"] = sum(one.measures["score"] for one in rivals) / max(1, len(rivals))
