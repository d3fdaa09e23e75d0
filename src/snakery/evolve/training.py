"""Running evolution to its limits, saving it on the way, and testing the best brain."""

import math
import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, is_dataclass
from typing import Any, NamedTuple

from snakery.brains.brain import Brain
from snakery.brains.sensor_samples import check_readings
from snakery.core.seeds import given_or_drawn
from snakery.evolve.evolution import Evolution, Generation
from snakery.evolve.fitness import GameResults
from snakery.evolve.history import History
from snakery.evolve.recipes import Recipe, recipe_named
from snakery.evolve.run_folder import RunFolder
from snakery.parallel import open_pool
from snakery.settings import configure, setting
from snakery.stats import Interval, mean_interval
from snakery.storage.files import as_path

MAX_GENERATIONS = 5_000_000
SAVE_SECONDS, SAVE_SHARE = 2, 0.03
"""A run is saved this often, unless that would take more than this share of its time."""

GenerationCallback = Callable[[Generation], object]


@dataclass(frozen=True)
class Budget:
    generations: int | None = setting(None, "in all, earlier ones included", 1, MAX_GENERATIONS)
    minutes: float | None = setting(None, "from now", 0, 10**6)
    jobs: int | None = setting(None, "threads", 1, 1024)


class TestResult(NamedTuple):
    """How the best brain did on games that it was neither trained nor chosen on."""

    games: int
    wins: int
    score: float
    score_margin: float
    """How far the mean's 95% interval reaches on its longer side."""
    moves_a_win: float | None
    score_interval: Interval
    rival_score: float | None = None
    """The mean score of its rivals in those games, on a shared board."""

    @classmethod
    def of(cls, played: GameResults, possible: Interval, has_rivals: bool) -> "TestResult":
        scores, moves = played.score.ravel(), played.ticks[played.won]
        score, (low, high) = float(scores.mean()), map(float, possible)
        if len(scores) > 1:
            low, high = mean_interval(score, float(scores.var(ddof=1)), len(scores), possible)
        pace = float(moves.mean()) if len(moves) else None
        margin = max(score - low, high - score)
        rivals = float(played.rival_score.mean()) if has_rivals else None
        return cls(len(scores), len(moves), score, margin, pace, (low, high), rivals)


@dataclass(frozen=True)
class Trained:
    brain: Brain
    test: TestResult
    history: History
    seed: int
    seconds: float
    """The time that this call spent training, without start-up and the test."""
    steps: int
    """The ticks played in that time, validation included."""


def train(
    recipe: str | Recipe | None = None,
    *,
    game: Any = None,
    seed: int | None = None,
    generations: int | None = None,
    minutes: float | None = None,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    executor: Any = None,
    settings: Mapping[str, Any] | None = None,
    **more_settings: Any,
) -> Trained:
    """Evolve a brain, or go on with the run in `out`.

    `game` is any GAME, and classic by default. The recipe's settings go in `settings`, or as
    further keywords. So do `opponents`, and your own `sensors`, `fitness` and `optimiser`.
    """
    if isinstance(game, Mapping) or (is_dataclass(game) and not isinstance(game, type)):
        game, more_settings["game"] = None, game  # These are the game's settings.
    changed = recipe_named(recipe, game).changed({**(settings or {}), **more_settings})
    budget = configure(Budget(), {"generations": generations, "minutes": minutes, "jobs": jobs})
    return Training(changed, budget, seed, out).run(executor)


class Training:
    """One run. It checks its input when it is built, and writes nothing until it runs."""

    def __init__(
        self, recipe: Recipe, budget: Budget, seed: int | None, out: str | os.PathLike[str] | None
    ) -> None:
        drawn = given_or_drawn(seed)
        self.folder = None if out is None else RunFolder(as_path(out, "`out`"))
        resumed = self.folder.resume(recipe, seed) if self.folder else None
        self.evolution = resumed or Evolution(recipe, drawn)
        evaluator = self.evolution.evaluator
        if not (resumed or evaluator.network.sensors.built_in):
            # This gives a clear error for sensors that do not compile, or fail at once.
            evaluator.warm_up()
            board = evaluator.template_game
            check_readings(evaluator.network, board.width, board.height)
        usual = recipe.generations if budget.minutes is None else MAX_GENERATIONS
        self._last = budget.generations or usual
        self._seconds = math.inf if budget.minutes is None else 60 * budget.minutes
        self._jobs, self._began = budget.jobs, time.perf_counter()
        self.overrides = self.evolution.progress.overrides
        """The settings that the live page's sliders ask for. Any thread may replace this dict."""
        self.evolution.evaluator.warm_up()
        self.hand_set_score = self.evolution.hand_set_score
        """It is measured now, so that it takes none of the run's minutes."""

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._began

    @property
    def share_done(self) -> float:
        by_time = self.elapsed / self._seconds if self._seconds else 1
        return max(self.evolution.generations / self._last, by_time)

    def save_overrides(self) -> None:
        """Save the sliders if they have moved. A callback that pauses training calls this."""
        if self._apply_overrides() and self.folder:
            self.folder.save(self.evolution)

    def _apply_overrides(self) -> bool:
        moved = dict(self.overrides.items() - self.evolution.progress.overrides.items())
        self.evolution.override(moved)
        return bool(moved)

    def run(
        self, executor: Any = None, on_generation: GenerationCallback = lambda played: None
    ) -> Trained:
        """Train, calling `on_generation` between the games and the breeding. Ctrl-C saves."""
        evolution, folder = self.evolution, self.folder
        with open_pool(evolution.evaluator, jobs=self._jobs, executor=executor) as pool:
            if folder:
                folder.create(evolution)
            earlier = evolution.steps + evolution.progress.validation_steps
            self._began, next_save = time.perf_counter(), 0.0
            try:
                while not evolution.generations or self.share_done < 1:
                    played = evolution.play(pool)
                    on_generation(played)
                    self._apply_overrides()
                    if folder:
                        folder.save_champion(evolution, played)
                    evolution.validate_and_breed(played, pool)
                    if folder and (now := self.elapsed) >= next_save:
                        folder.save(evolution)
                        next_save = now + max(SAVE_SECONDS, (self.elapsed - now) / SAVE_SHARE)
                seconds = self.elapsed
            finally:
                self._apply_overrides()
                if folder:
                    folder.save(evolution, last=True)
                    folder.save_curve(evolution)
            game = evolution.evaluator.template_game
            test = TestResult.of(evolution.test(pool), game.bounds()["score"], game.seats > 1)
        steps = evolution.steps + evolution.progress.validation_steps - earlier
        history = evolution.progress.history.copy()
        return Trained(evolution.best(), test, history, evolution.seed, seconds, steps)
