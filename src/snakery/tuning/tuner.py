"""Tuning a player: a search over generations of candidates, and a test of its answer."""

import math
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from typing import Any

from snakery.arena.compare import PairedContest, PairedField, Plan
from snakery.arena.field import ContestOptions
from snakery.arena.match import open_runner
from snakery.arena.results_folder import without_fingerprint
from snakery.arena.verdict import Question, Verdict
from snakery.core.seeds import derive, given_or_drawn
from snakery.errors import InputError
from snakery.players.handins import Finder
from snakery.players.player_text import as_listed, text_with_options
from snakery.players.resolve import resolve_each, resolve_one
from snakery.rules.registry import fingerprint_of
from snakery.settings import configure, flatten, setting, values
from snakery.storage import files
from snakery.storage.folder_listing import EFFECTS, TRIALS
from snakery.tuning.effects import Effect, effects_of
from snakery.tuning.folder import FORMAT, Record, TuningFolder
from snakery.tuning.games import Options, Trial, TrialRunner
from snakery.tuning.ranges import read_ranges, starting_values
from snakery.tuning.results import Progress, Tuned
from snakery.tuning.search import Search

USUAL_GAMES = 3000
CHECK_SHARE = 0.2
"""The share of the games that is kept for the final check.

At the usual number of games, that is about enough to tell that nothing was gained.
"""
POPULATION, FEWEST_CANDIDATES, FEWEST_GAMES_EACH = 24, 4, 4

OnProgress = Callable[[Progress], object]


@dataclass(frozen=True)
class TuneOptions:
    games: int = setting(USUAL_GAMES, "in all, with those of the check", 20, 10**7)
    jobs: int | None = None
    seats: int | None = None
    duel: bool = False
    measure: str | None = None
    margin: float | None = None
    allow_faults: bool = False


def tune(
    game: Any,
    player: Any,
    ranges: Mapping[str, Any],
    *,
    against: Any = None,
    games: int = USUAL_GAMES,
    duel: bool = False,
    measure: str | None = None,
    margin: float | None = None,
    allow_faults: bool = False,
    seed: int | None = None,
    jobs: int | None = None,
    executor: Any = None,
    seats: int | None = None,
    progress: OnProgress | None = None,
    out: str | os.PathLike[str] | None = None,
    limits: Mapping[str, Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    **more_settings: Any,
) -> Tuned:
    """Search for the best values of a player's options, in at most so many `games`.

    `ranges` has a pair (low, high) for each option's key. The answer is compared with the player as
    it was given, on fresh seeds. `progress` is given a `Progress` after each game or so. The rest
    is as for `snakery.compare`.
    """
    wishes = {"games": games, "jobs": jobs, "seats": seats, "duel": duel, "measure": measure}
    options = configure(TuneOptions(), wishes | {"margin": margin, "allow_faults": allow_faults})
    terms = flatten(settings or {}) | flatten(more_settings), limits or {}
    with Tuner(game, player, ranges, against, options, seed, *terms, out, executor) as tuner:
        return tuner.run(progress or (lambda now: None))


class Tuner(ExitStack):
    """One search, which holds its files and processes until it is closed.

    It checks its input when it is built.
    """

    def __init__(
        self,
        game: Any,
        player: Any,
        ranges: Mapping[str, Any],
        against: Any,
        options: TuneOptions,
        seed: int | None,
        settings: Mapping[str, Any],
        limits: Mapping[str, Any],
        out: str | os.PathLike[str] | None,
        executor: Any,
    ) -> None:
        super().__init__()
        self._game, self._given, self._options = game, player, options
        self._settings, self._limits, self._executor = settings, limits, executor
        self._folder = None if out is None else TuningFolder(files.as_path(out, "`out`"))
        self._search_games = options.games - int(CHECK_SHARE * options.games)
        runner = open_runner(game, settings)
        seating = configure(ContestOptions(), {"jobs": options.jobs, "seats": options.seats})
        question = configure(Question(), {"measure": options.measure, "margin": options.margin})
        with ExitStack() as stack:
            # Files are read once, so that an edit during the search cannot reach the check.
            finder = stack.enter_context(closing(Finder(runner.spec)))
            old = resolve_one(player, runner.spec, finder).with_options({})
            self.ranges = read_ranges(ranges, old)
            rivals = None if against is None else resolve_each(against, runner.spec, finder)
            new = replace(old, name="tuned", longer_names=())
            self._plan = Plan(new, old, rivals, options.duel, None, options.allow_faults, question)
            field = PairedField(runner, self._plan, seating, limits, False, executor=executor)
            self._field, self._trials = stack.enter_context(field), TrialRunner(field, self._plan)
            field.admit()
            self._record = self._start_or_resume(seed)
            self.push(stack.pop_all())
        self.seed, self._start = self._record.seed, starting_values(self.ranges, old)
        self._generations = self._search_games // self._record.generation_games
        population = self._population(self._record.generation_games)
        self._search = Search(self.ranges, self._start, population, self.seed)
        self.trials: list[Trial] = []
        self.notes = [*finder.notes, *field.notes, *self._choices()]

    @property
    def best(self) -> dict[str, float]:
        """The answer so far."""
        return self._named(self._search.best)

    @property
    def best_player(self) -> str | None:
        """The answer so far as a PLAYER, if the player was given as text."""
        is_text = isinstance(self._given, str | os.PathLike)
        return text_with_options(os.fspath(self._given), self.best) if is_text else None

    @property
    def can_resume(self) -> bool:
        return bool(self._folder) and not without_fingerprint(self._record.identity)

    def run(self, progress: OnProgress) -> Tuned:
        searched, generation, boards = 0, 0, self._field.boards
        began, stored = time.monotonic(), sum(trial.games for trial in self._record.trials)

        def tell(check: Verdict | None = None) -> None:
            games = searched + (0 if check is None else check.games * boards)
            pace = (time.monotonic() - began) / (games - stored) if games > stored else None
            left = pace and pace * (self._options.games - games)
            now = generation + 1, self._generations
            progress(Progress(games, self._options.games, left, *now, self.best, check))

        self._field.pool.while_waiting = tell
        for trial in self._search_trials():
            searched, generation = searched + trial.games, trial.generation
            tell()
        self._field.close()
        try:
            check, check_notes = self._check(tell)
        except InputError as error:
            answer = as_listed(self.best)
            raise InputError(f"The answer, {answer}, could not be checked. {error}") from error
        effects = effects_of(self.ranges, self.trials, self.best)
        tuned = Tuned(
            best=self.best,
            player=self.best_player,
            start=dict(zip(self.best, self._start, strict=True)),
            games=searched + check.games * boards,
            seed=self.seed,
            check=check,
            unit=self._trials.unit,
            effects=effects,
            trials=self.trials,
            notes=[*self._findings(effects), *check_notes],
        )
        if self._folder:
            with files.atomically(self._folder.path / EFFECTS, or_beside=True) as partial:
                tuned.figure().savefig(partial, metadata={"Software": None})
        return tuned

    def _search_trials(self) -> Iterator[Trial]:
        rival: Options = {}
        for generation in range(self._generations):
            first, candidates = len(self.trials), self._search.candidates()
            for trial in self._play(generation, [*map(self._named, candidates)], rival):
                self.trials.append(trial)
                yield trial
            trials = self.trials[first:]
            scores = {one: trial.score for one, trial in zip(candidates, trials, strict=True)}
            scored = {one: score for one, score in scores.items() if score is not None}
            if not (scored or generation):
                fix = "Repair that, or narrow the ranges."
                raise InputError(f"Every candidate failed. {trials[0].failure} {fix}")
            self._search.advance(scores)
            if scored and (rival or self._trials.are_too_easy(scored.values())):
                rival = self._named(max(scored, key=scored.__getitem__))

    def _play(self, generation: int, candidates: list[Any], rival: Options) -> Iterator[Trial]:
        """A generation's trials: those that are stored, and then the rest."""
        stored = self._record.trials[len(self.trials) :][: len(candidates)]
        if self._folder and any(
            (trial.generation, trial.options) != (generation, options)
            for trial, options in zip(stored, candidates, strict=False)
        ):
            raise FORMAT.damaged(self._folder.path / TRIALS, "its trials are not this search's")
        yield from stored
        each = self._record.generation_games // len(candidates)
        each -= each % self._field.seats  # Duels come in pairs.
        seed = derive(self.seed, "generation", generation)
        for trial in self._trials.play(generation, candidates[len(stored) :], rival, each, seed):
            self._record.trials.append(trial)
            # If all fail, the user will repair the bot, and should not then need a new folder.
            if self._folder and any(one.score is not None for one in self._record.trials):
                self._folder.save(self._record)
            yield trial

    def _check(self, tell: Callable[[Verdict], None]) -> tuple[Verdict, list[str]]:
        """Compare the answer with the player as given. Returns the verdict, and notes on it."""
        asked = self._options
        plan = replace(self._plan, new=self._plan.new.with_options(self.best))
        games = (asked.games - self._search_games) // self._field.boards
        seed = derive(self.seed, "check", asked.games)
        out = self._folder and self._folder.for_check(asked.games, asked.margin)
        terms = seed, self._settings, self._limits, out, self._executor
        options = replace(self._field.options, games=games)
        with PairedContest(self._game, plan, options, *terms) as contest:
            known = len(contest.notes)
            verdict = contest.decide(tell)
        return verdict, verdict.notes[known:]

    def _start_or_resume(self, seed: int | None) -> Record:
        """More games buy both more generations and more pairs of games for each candidate."""
        aim = math.sqrt(10 * self._search_games)
        step = 2 * self._population(aim)
        record = Record(
            identity=self._identity(),
            seed=given_or_drawn(seed),
            generation_games=step * max(FEWEST_GAMES_EACH // 2, int(aim / step)),
        )
        if self._folder:
            record = self._folder.resume(record, keep_seed=seed is None)
            if record.generation_games > self._search_games:
                raise self._folder.refusal("holds a longer search", "raise --games, or ")
        return record

    def _population(self, generation_games: float) -> int:
        most = max(POPULATION, 2 * len(self.ranges))
        return max(FEWEST_CANDIDATES, min(most, int(generation_games / FEWEST_GAMES_EACH)))

    def _identity(self) -> dict[str, Any]:
        field = self._field
        return {
            "game": fingerprint_of(field.runner.spec),
            "settings": values(field.runner.settings),
            "limits": field.limits.identity(),
            "players": {player.name: player.fingerprint() for player in field.players[1:]},
            "--against": [player.name for player in field.players[2:]],
            "--seats": field.board,
            "--measure": self._options.measure,
            "--allow-faults": self._options.allow_faults,
            "ranges": [str(one) for one in self.ranges],
        }

    def _choices(self) -> Iterator[str]:
        for one, start in zip(self.ranges, self._start, strict=True):
            origin = "the middle" if start is None else f"{min(max(start, one.low), one.high):.15g}"
            yield f"{one}, starting at {origin}."
        _, old, *opponents = (player.name for player in self._field.players)
        if self._field.is_duel:
            yield f"The candidates duel {old}."
        elif opponents:
            yield f"The candidates play against {', '.join(opponents)}."
        if stored := len(self._record.trials):
            yield f"It resumes after {stored:,} candidates."
        if self._folder and (unproven := without_fingerprint(self._record.identity)):
            yield f"This search cannot be resumed, since {unproven[0]} has no fingerprint()."

    def _findings(self, effects: list[Effect]) -> Iterator[str]:
        if failed := [trial for trial in self.trials if trial.fault]:
            share = f"{len(failed):,} of {len(self.trials):,} candidates"
            yield f"{share} failed or missed moves, and came last. {failed[0].failure}"
        for one, effect in zip(self.ranges, effects, strict=True):
            if (best := self.best[one.key]) in (one.low, one.high) and effect.is_clear:
                yield f"{one.key}={best} is at the end of its range, so a wider one may gain more."

    def _named(self, values: tuple[float, ...]) -> dict[str, float]:
        return {one.key: value for one, value in zip(self.ranges, values, strict=True)}
