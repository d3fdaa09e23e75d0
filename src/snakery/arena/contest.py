"""A whole contest, from the players' names to their ranking."""

import dataclasses
import math
import os
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from itertools import compress
from typing import Any

from snakery.arena.field import SMALL_FIELD, SMALL_FIELD_GAMES, ContestOptions, Field
from snakery.arena.leaderboard import Leaderboard
from snakery.arena.match import Fixture, MatchResult, MatchRunner, Outcome, Referee, open_runner
from snakery.arena.results import MatchLog, Results
from snakery.arena.results_folder import ResultsWriter, without_fingerprint, without_newer_settings
from snakery.arena.schedule import Match, has_bye, largest_table
from snakery.arena.slow_moves import SlowMoves
from snakery.arena.together import can_play_together, play_together
from snakery.core.seeds import given_or_drawn
from snakery.errors import InputError
from snakery.lazy import load
from snakery.parallel import Pool
from snakery.parallel.forecast import Forecast, Timekeeper, seconds_in
from snakery.rules.registry import fingerprint_of
from snakery.settings import configure, flatten, values
from snakery.storage.files import as_path

MAX_LEAD = 3
"""How many tasks each worker may be sent ahead, so that none waits for a slow one."""

REPORT_SECONDS, REPORT_SECONDS_EACH, REPORT_SECONDS_A_GAME = 5.0, 0.5, 0.002
"""The time that `within` keeps for the reports: a fixed part, each player's and each game's."""

Progress = Callable[[int], object]
OnForecast = Callable[[Forecast], object]
OnMatch = Callable[[int, list[str], MatchResult], object]


def run(
    game: Any,
    players: Any,
    *,
    games: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    executor: Any = None,
    seats: int | None = None,
    until_clear: bool = False,
    top: int = 3,
    within: str | float | None = None,
    progress: OnForecast | None = None,
    debug: bool = False,
    out: str | os.PathLike[str] | None = None,
    roster: str | os.PathLike[str] | None = None,
    limits: Mapping[str, Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    **more_settings: Any,
) -> Results:
    """Play `game` between `players`, and rank them.

    A player is an agent's name, the path of a bot or of a folder or archive of them, a bot's class,
    or an `Agent`. Give a list of them, or a dict by name. Settings of the game go in `settings`, or
    as further keywords. The games are played on this machine's cores, or by `executor`: a Dask
    scheduler's address, a `distributed.Client` or a `concurrent.futures` executor.

    `within` is a time such as "10m", or seconds, that it meets by playing fewer whole rounds.
    `progress` is given a `Forecast` a few times a second, which says when it will end.
    """
    wishes = {"games": games, "jobs": jobs, "seats": seats, "until_clear": until_clear}
    base = ContestOptions(within=None if within is None else seconds_in(within))
    options = configure(base, wishes | {"top": top, "debug": debug})
    changes = flatten(settings or {}) | flatten(more_settings)
    with Contest(
        game, players, options, seed, changes, limits or {}, out, executor, roster
    ) as contest:
        return contest.play(on_forecast=progress)


class Contest(ExitStack):
    """One contest, which holds its files and processes until it is closed.

    It checks its input when it is built.
    """

    _field_class = Field

    def __init__(
        self,
        game: Any,
        specs: Any,
        options: ContestOptions,
        seed: int | None,
        settings: Mapping[str, Any],
        limits: Mapping[str, Any],
        out: str | os.PathLike[str] | None,
        executor: Any = None,
        roster: str | os.PathLike[str] | None = None,
        on_match: OnMatch | None = None,
    ) -> None:
        """`on_match` is called after each new match, with its round from 1, players and result."""
        super().__init__()
        self.ends_at = time.monotonic() + (options.within or math.inf)
        """It may be changed while the games are played."""
        self._on_match, record = on_match, out is not None or on_match is not None
        self._is_excerpt = options.round is not None or options.player is not None
        if self._is_excerpt and (out is not None or options.until_clear or options.within):
            raise InputError(
                "--round and --player repeat part of a contest: leave out --out, --until-clear "
                "and --within."
            )
        self.seed = given_or_drawn(seed)
        self.runner = self._open_runner(game, settings)
        self.store: ResultsWriter | None = None
        self._unrepeatable: set[str] = set()
        with ExitStack() as stack:
            field = self._field_class(self.runner, specs, options, limits, record, roster, executor)
            self.field = stack.enter_context(field)
            if out is None:
                field.admit()
            else:
                self.store = stack.enter_context(closing(ResultsWriter(as_path(out, "`out`"))))
                self._start_or_resume(self.store, keep_seed=seed is None)
            self._slow = SlowMoves(field, self.store.folder if self.store else None, roster)
            if options.player and not options.round and field.seats > 1 and field.boards > 1:
                field.options = dataclasses.replace(
                    options, round=1
                )  # The player's rivals differ in each round, so only the first is played.
            self.notes = [*field.notes, *self._choices(options)]
            self.push(stack.pop_all())

    @property
    def matches(self) -> int:
        """The most matches that this contest can play."""
        if self._is_excerpt:
            return sum(1 for _ in self._schedule())
        return self.field.rounds * self.field.boards

    @property
    def can_resume(self) -> bool:
        return self.store is not None and not without_fingerprint(self._identity())

    def play(
        self, progress: Progress = lambda done: None, on_forecast: OnForecast | None = None
    ) -> Results:
        """Play and rank. After each match, `progress` is given the number that have been played."""
        field, leaderboard = self.field, self._new_leaderboard()
        matches, done = self._schedule(), 0
        log = MatchLog(self.store.folder if self.store else None)

        def count(match: Match, outcomes: list[Outcome], replay: str | None) -> None:
            names = field.names(match)
            leaderboard.add(match.round, names, outcomes)
            log.add(match, names, outcomes, replay)
            self._unrepeatable.update(compress(names, (not one.repeats for one in outcomes)))

        if self.store:
            for stored, match in zip(self.store.matches(), matches, strict=False):
                count(match, stored.outcomes, stored.replay)
                self._slow.add(match.round + 1, stored.players, stored.outcomes, stored.replay)
                done += 1

        def fixture(match: Match) -> Fixture:
            return Fixture(match, tuple(map(leaderboard.probation, field.names(match))))

        def times(game: tuple[Match, MatchResult]) -> dict[str, float]:
            seated = zip(game[0].players, game[1].outcomes, strict=True)
            return {field.players[n].name: one.cpu.seconds for n, one in seated if one.cpu}

        due, ending = range(done, self.matches), (lambda: self.ends_at, self._time_to_conclude)
        keeper = Timekeeper(field.pool, due, max(1, field.boards), on_forecast, *ending)
        began = ended = time.perf_counter()
        if not self._is_clear(leaderboard):
            if can_play_together(field.referee):
                games = play_together(field.pool, matches)
            else:
                games = play_in_order(field.pool, matches, fixture)
            for match, played in keeper.whole_rounds(games, times):
                names = field.names(match)
                replay = self.store.add(match, names, played) if self.store else None
                if self._on_match:
                    self._on_match(match.round + 1, names, played)
                count(match, played.outcomes, replay)
                self._slow.add(match.round + 1, names, played.outcomes, replay or played.replay)
                progress(done := done + 1)
                ended = time.perf_counter()
                if leaderboard.rounds > match.round and self._is_clear(leaderboard):
                    break
        self.notes += keeper.notes()
        field.pool.close()
        return self._conclude(leaderboard, log, ended - began)

    def _open_runner(self, game: Any, settings: Mapping[str, Any]) -> MatchRunner:
        return open_runner(game, settings)

    def _new_leaderboard(self) -> Leaderboard:
        seats, until_clear = self.field.seats, self.field.options.until_clear
        bounds = self.runner.bounds(seats)
        return Leaderboard.of_contest(self._names(), seats == 1, until_clear, bounds)

    def _time_to_conclude(self, matches: int) -> float:
        reports = REPORT_SECONDS_EACH * len(self.field.players) + REPORT_SECONDS_A_GAME * matches
        return REPORT_SECONDS + reports if self.store else (REPORT_SECONDS + reports) / 5

    def _schedule(self) -> Iterator[Match]:
        return self.field.matches(self.seed, self.field.rounds)

    def _names(self) -> list[str]:
        """The players who are ranked, in order of name."""
        ranked = self.field.playing
        if self._is_excerpt:
            ranked = sorted({index for match in self._schedule() for index in match.players})
        return [self.field.players[index].name for index in ranked]

    def _start_or_resume(self, store: ResultsWriter, keep_seed: bool) -> None:
        field, stored = self.field, store.identity
        if keep_seed:
            self.seed = stored.get("seed", self.seed)
        if store.version == 1:
            self._keep_format_1_defaults()
        field.admit(already_playing=stored.get("players", ()))
        identity = self._identity()
        # Format 1 did not hash a custom mode's other files.
        if store.version == 1 and identity["game"]:
            identity["game"] = identity["game"].partition(" + ")[0]
        if isinstance(old := stored.get("settings"), dict):
            usual = values(self.runner.spec.defaults)
            identity["settings"] = without_newer_settings(identity["settings"], old, usual)
        store.begin_contest(identity, field.rounds)

    def _keep_format_1_defaults(self) -> None:
        """Let a folder of format 1 carry on as it began: on one board, and for 20 games."""
        options = self.field.options
        games = options.games or (
            None if options.until_clear or options.debug else SMALL_FIELD_GAMES
        )
        seats = options.seats or len(self.field.players)
        self.field.options = dataclasses.replace(options, games=games, seats=seats)

    def _choices(self, asked: ContestOptions) -> Iterator[str]:
        """Notes on who was left out, and on what was chosen for a large field."""
        field, players = self.field, len(self.field.playing)
        if self._is_excerpt or asked.sparring:
            return
        if names := [field.players[index].name for index in field.left_out]:
            yield f"These cannot play, so they take no seat and come last: {', '.join(names)}."
        chosen = {}
        if not (asked.seats or self.runner.solo):
            chosen["--seats"] = f"on boards of up to {largest_table(max(1, players), field.seats)}"
        if not (asked.games or asked.until_clear or asked.debug):
            chosen["--games"] = f"{field.rounds} games each"
        if chosen and (players > SMALL_FIELD or ("--seats" in chosen and field.boards > 1)):
            how = ", ".join(reversed(chosen.values()))
            yield f"{players} players play {how}. To change that, use {' or '.join(chosen)}."

    def _is_clear(self, leaderboard: Leaderboard) -> bool:
        options = self.field.options
        return (
            options.until_clear
            and leaderboard.rounds > 0
            and leaderboard.comparison.settled(options.top)
        )

    def _identity(self) -> dict[str, Any]:
        """All that decides the result of a game, or where the contest stops."""
        field, options = self.field, self.field.options
        players = [field.players[index] for index in field.playing]
        return {
            "game": fingerprint_of(self.runner.spec),
            "seed": self.seed,
            "seats": field.seats,
            "--until-clear": options.until_clear and options.top,
            "--debug": options.debug,
            **({"byes": True} if has_bye(len(players), field.seats) else {}),
            "settings": values(self.runner.settings),
            "limits": field.limits.identity(),
            "players": {player.name: player.fingerprint() for player in players},
        }

    def _conclude(self, leaderboard: Leaderboard, log: MatchLog, seconds: float) -> Results:
        field = self.field
        for index, (fault, output) in field.left_out.items():
            name = field.players[index].name
            is_asked_for = (
                name == field.options.player if field.options.player else not leaderboard.rounds
            )
            if is_asked_for or not self._is_excerpt:
                leaderboard.leave_out(name, fault, output)
        students = {player.name: player.students for player in field.players}
        players, head_to_head = leaderboard.leaderboard(students)
        if names := ", ".join(sorted(self._unrepeatable)):
            self.notes.append(f"The games of {names} depend on the clock or on unseeded chance.")
        results = Results(
            game=self.runner.name,
            seed=self.seed,
            games=leaderboard.rounds,
            seats=field.seats,
            seconds=seconds,
            clear=self._is_clear(leaderboard) if field.options.until_clear else None,
            failures_last=leaderboard.counted_failures_last,
            repeatable=field.is_repeatable and not self._unrepeatable,
            settings=values(self.runner.settings),
            players=players,
            notes=self.notes,
            head_to_head=head_to_head,
            output=leaderboard.output(),
            cpu=leaderboard.cpu(),
            limits=field.limits.in_game(self.runner.spec.bot_api, self.runner.settings).figures(),
            match_log=log.finish(),
        )
        self._slow.add_to(results)
        if self.store:
            load("snakery.arena.report:write_reports")(results, self.store)
        return results


def play_in_order(
    pool: Pool, matches: Iterator[Match], terms: Callable[[Match], Fixture]
) -> Iterator[tuple[Match, MatchResult]]:
    """Each match's result, in the order of the schedule, from a pool that shares a `Referee`.

    `terms` says who is on probation in a match, which depends on the timeouts so far. If that
    changes after a match was started, it is played again. So the pool is sent further ahead only
    after games with no timeout.
    """
    begun, without_timeout = deque[Fixture](), 0
    again: dict[Fixture, Any] = {}

    def begin(match: Match) -> Fixture:
        begun.append(terms(match))
        return begun[-1]

    def lead() -> int:
        return min(pool.size + without_timeout, MAX_LEAD * pool.size)

    for played in pool.map(Referee.play, map(begin, matches), lead):
        fixture = begun.popleft()
        if (now := terms(fixture.match)) != fixture:
            # Every outdated match is restarted now, so that these also run in parallel.
            for old in () if now in again else (fixture, *begun):
                if (new := terms(old.match)) != old and new not in again:
                    again[new] = pool.start(Referee.play, new)
            played = pool.finish(again.pop(now))
        yield fixture.match, played
        faults = (outcome.fault for outcome in played.outcomes)
        without_timeout += not any(fault and fault.kind == "timeout" for fault in faults)
