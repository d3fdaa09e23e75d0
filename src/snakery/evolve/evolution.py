"""The loop of evolution: play a generation, validate its champion, and breed the next."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from snakery.brains.brain import Brain
from snakery.brains.hand_set import usual_brain
from snakery.core.seeds import derive
from snakery.errors import InputError
from snakery.evolve.fitness import GameResults, evaluate_fitness
from snakery.evolve.game_loop import Seeds
from snakery.evolve.history import ROW, History, extended
from snakery.evolve.optimiser import Optimiser, State
from snakery.evolve.recipes import Recipe
from snakery.parallel import Pool
from snakery.rules.observing.sensors import DEFAULT_GAME, Floats
from snakery.settings import configure
from snakery.stats import Numbers

NOT_VALIDATED = (np.nan,) * 5
MIN_VALIDATION_GAMES, TRAINED_PER_VALIDATED = 50, 20
"""Validation starts with few games, and grows in proportion to the training games so far."""
PRIOR_GAMES = 3
"""Champions are compared as if each had also played this many games as badly as generation 1."""
HAND_SET_BATCH, HAND_SET_GAMES, HAND_SET_TICKS = 25, 200, 20_000
"""The hand-set brain plays in batches up to these limits, so that it hardly delays a run."""


class Generation(NamedTuple):
    """A generation whose games have been played."""

    number: int
    genomes: Floats
    seeds: Seeds
    games: GameResults
    fitness: Numbers
    champion: Floats
    rivals: Floats | None = None
    """The past champions that it played against."""


@dataclass(frozen=True)
class Progress:
    """The state of a run between generations. Replacing it whole keeps it safe from Ctrl-C."""

    state: State
    history: History
    overrides: dict[str, float]
    """The optimiser's settings that were changed on the live page."""
    best: Floats
    best_generation: int
    """The generation that `best` comes from, or 0 before the first validation."""
    validation_steps: int
    champions: Floats | None = None
    """The pool for self-play, the oldest first."""


class Evolution:
    """A run that can stop anywhere, as its randomness comes from the seed and the generation."""

    def __init__(self, recipe: Recipe, seed: int, progress: Progress | None = None) -> None:
        self.recipe, self.seed = recipe, seed
        self.evaluator = recipe.build_evaluator()
        if progress is None:
            state = recipe.optimiser.start(self.evaluator.network, self._rng("start"))
            no_genome = np.zeros(self.evaluator.network.genes, np.float32)
            champions = no_genome[None] if self.evaluator.opponents.has_self else None
            progress = Progress(state, np.empty(0, ROW), {}, no_genome, 0, 0, champions)
        self.progress = progress
        self.optimiser: Optimiser = recipe.optimiser
        self.override(progress.overrides)
        self._validation_seeds = self._seeds(1, recipe.validation_games, "validation")

    @property
    def generations(self) -> int:
        return len(self.progress.history)

    @property
    def steps(self) -> int:
        return int(self.progress.history["steps"][-1]) if self.generations else 0

    @cached_property
    def hand_set_score(self) -> float | None:
        """On a shared board, the hand-set brain's score against the validation games' opponents."""
        if self.evaluator.seats == 1:
            return None
        brain, seeds = usual_brain(self.evaluator.spec), self._validation_seeds
        evaluator = dataclasses.replace(self.evaluator, network=brain.network)
        scores: list[float] = []
        ticks = 0
        while ticks < HAND_SET_TICKS and len(scores) < min(HAND_SET_GAMES, seeds.size):
            batch = seeds[:, len(scores) : len(scores) + HAND_SET_BATCH]
            games = evaluator.play(evaluator.task(brain.genome[None], batch))
            scores += games["score"][0].tolist()
            ticks += games["ticks"].sum()
        return float(np.mean(scores))

    def check(self) -> None:
        """Raise an exception of any kind now if progress from a checkpoint cannot be continued."""
        progress, numbers = self.progress, self.progress.history["generation"]
        if (numbers != np.arange(len(numbers)) + 1).any() or not 0 <= self.steps < 2**62:
            raise ValueError("the history is out of order")
        if not min(1, len(numbers)) <= progress.best_generation <= len(numbers):
            raise ValueError("the best brain is from no generation")
        if not progress.overrides.keys() <= set(self.optimiser.adjustable):
            raise ValueError("a setting was changed that is not adjustable")
        # Arrays of other shapes could broadcast to any size. A user's optimiser may vary its own.
        if type(self.optimiser).__module__.startswith("snakery."):
            fresh = self.optimiser.start(self.evaluator.network, self._rng("check"))
            if any(progress.state[name].shape != array.shape for name, array in fresh.items()):
                raise ValueError("the optimiser's state is of another size")
        if (progress.champions is not None) != self.evaluator.opponents.has_self:
            raise ValueError("the pool of champions is missing or out of place")
        if progress.champions is not None:
            self._genomes({"population": progress.champions})
        self.best()
        fitness = np.zeros(len(self._genomes(progress.state)))
        self.brain(self.optimiser.champion(progress.state, fitness), 0)
        with np.errstate(all="ignore"):
            self._genomes(self.optimiser.breed(progress.state, fitness, self._rng("check")))

    def override(self, overrides: Mapping[str, float]) -> None:
        """Change some of the optimiser's settings, and keep the changes for the checkpoint."""
        if overrides:
            self.optimiser = configure(self.optimiser, overrides)
            merged = {**self.progress.overrides, **overrides}
            self.progress = dataclasses.replace(self.progress, overrides=merged)

    def play(self, pool: Pool) -> Generation:
        """Play the next generation's games."""
        number, state, recipe = self.generations + 1, self.progress.state, self.recipe
        genomes = self._genomes(state)
        each = recipe.games_in(number)
        seeds = self._seeds(1 if recipe.common_seeds else len(genomes), each, number)
        seeds = np.broadcast_to(seeds, (len(genomes), each))
        games = self._play(pool, genomes, seeds, self.progress.champions)
        fitness = evaluate_fitness(recipe.fitness, games)
        champion = np.array(self.optimiser.champion(state, fitness), np.float32)
        return Generation(number, genomes, seeds, games, fitness, champion, self.progress.champions)

    def validate_and_breed(self, played: Generation, pool: Pool) -> None:
        """Validate its champion if that is due, and breed the next generation."""
        before, games = self.progress, played.games
        # Counting ticks, and not seconds, keeps runs repeatable.
        due = before.validation_steps <= self.recipe.validation_share * self.steps
        validation, ticks = self._validate(played, pool) if due else (NOT_VALIDATED, 0)

        scores, steps = games.score.mean(axis=1), self.steps + games.ticks.sum()
        figures = played.fitness.max(), played.fitness.mean(), scores.max(), scores.mean()
        row = played.number, steps, *figures, games.won.mean(), *validation
        history = extended(before.history, row)

        best = before.best, before.best_generation
        if due and (not best[1] or _is_as_good(history, played.number, best[1])):
            best = played.champion, played.number
        rng = self._rng(played.number, "breed")
        state = self.optimiser.breed(before.state, played.fitness, rng)
        champions = before.champions
        if champions is not None and played.number % self.recipe.pool_every == 0:
            champions = np.vstack([champions, played.champion])[-self.recipe.pool :]
        validated = before.validation_steps + ticks
        self.progress = Progress(state, history, before.overrides, *best, validated, champions)

    def _validate(self, played: Generation, pool: Pool) -> tuple[tuple[float, ...], int]:
        """Return the champion's columns for the history, and the ticks that its games took."""
        trained = played.number * played.seeds.size
        count = max(MIN_VALIDATION_GAMES, trained // TRAINED_PER_VALIDATED)
        games = self._play(pool, played.champion[None], self._validation_seeds[:, :count])
        means = *evaluate_fitness(self.recipe.fitness, games), games.score.mean(), games.won.mean()
        return (games.ticks.size, *means, games.ticks.mean()), int(games.ticks.sum())

    def test(self, pool: Pool) -> GameResults:
        """Play the best brain on games that it was neither trained nor chosen on."""
        seeds = self._seeds(1, self.recipe.test_games, "test")
        return self._play(pool, self.progress.best[None], seeds)

    def brain(self, genome: Floats, generation: int) -> Brain:
        game = self.evaluator.template_game
        about = {"recipe": self.recipe.name} | (
            {} if game.name == DEFAULT_GAME else {"game": game.name}
        )
        about |= {"board": f"{game.width} x {game.height}", "seed": str(self.seed)}
        return Brain(self.evaluator.network, genome, about | {"generation": generation})

    def best(self) -> Brain:
        return self.brain(self.progress.best, self.progress.best_generation)

    def _play(
        self, pool: Pool, genomes: Floats, seeds: Seeds, champions: Floats | None = None
    ) -> GameResults:
        steps = self.progress.history["steps"][-2:]
        each = len(self.progress.state["population"]) * self.recipe.games_in(self.generations)
        likely = (steps[1] - steps[0]) / each if len(steps) == 2 else self.evaluator.cells
        task = self.evaluator.task(genomes, seeds, champions)
        stats = self.evaluator.play_on_pool(pool, task, likely * seeds.size)
        return GameResults.of(stats, self.evaluator.cells)

    def _genomes(self, state: State) -> Floats:
        genomes = np.asarray(state.get("population"), np.float32)
        genes = self.evaluator.network.genes
        if genomes.shape[1:] != (genes,) or not genomes.size or not np.isfinite(genomes).all():
            raise InputError(
                f'The optimiser\'s state needs a "population", with {genes} finite numbers a row.'
            )
        return genomes

    def _rng(self, *purpose: int | str) -> Generator:
        return np.random.default_rng(derive(self.seed, "evolve", *purpose))

    def _seeds(self, rows: int, columns: int, purpose: int | str) -> Seeds:
        return self._rng(purpose, "games").bit_generator.random_raw((rows, columns))


def _is_as_good(history: History, challenger: int, holder: int) -> bool:
    """Compare two generations' champions, discounted so that a few lucky games count for less."""
    rows, prior = history[[challenger - 1, holder - 1]], PRIOR_GAMES * history[0]["mean_fitness"]
    games = rows["validation_games"]
    new, old = (games * rows["validation_fitness"] + prior) / (games + PRIOR_GAMES)
    return bool(new >= old)
