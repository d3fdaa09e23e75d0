"""The players of a contest: who they are, who can play, and who meets whom."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from typing import Any

from snakery.arena.match import FailedTrial, MatchRunner, Referee
from snakery.arena.schedule import Match, has_bye, largest_table, schedule, tables_in_round
from snakery.errors import InputError, unknown
from snakery.parallel import Pool, open_pool, sharing_the_process, usable_cores
from snakery.parallel.fair import FairPool
from snakery.players.consent import require_consent
from snakery.players.handins import Entry, Finder, read_roster
from snakery.players.in_process import process_state
from snakery.players.limits import Limits
from snakery.players.player import FilePlayer, ObjectPlayer, Player
from snakery.players.resolve import resolve_players
from snakery.players.sandbox.launcher import fork_server, start_fork_server
from snakery.players.servers.bubblewrap import check_confinement, why_no_confinement
from snakery.safe_text import printable
from snakery.settings import POSITION, configure, setting
from snakery.worker.confine import missing_guards

SMALL_FIELD = 10
"""Up to this many players share one board, and play a short contest."""
SMALL_FIELD_GAMES = 20
# Crowded boards blur skill with chance collisions, and emptier ones make each game longer.
LARGE_FIELD_SEATS = 6
GAMES_PER_ENTRY = 10
MOST_DEFAULT_GAMES = 400
UNTIL_CLEAR_CAP = 1000
MAX_PLAYERS = 1000
MAX_WORKERS = 400
"""The most workers at once, unless --jobs asks for more. Many cores could otherwise fill memory."""
SPARRING_PARTNERS = ["floodfill", "greedy", "random"]
LIFTED_BY_DEBUG = {"input", "forbidden", "timeout", "late", "memory", "crash"}
"""The kinds of fault that the guards themselves can cause, and that may vanish under --debug."""


@dataclass(frozen=True)
class ContestOptions:
    games: int | None = setting(None, "for each player", 1, 10**9)
    jobs: int | None = setting(None, "cores to use", 1, 1024)
    within: float | None = None
    """The seconds after which the contest has to have ended, with its reports."""
    seats: int | None = setting(None, "players on one board", 2, 1000)
    until_clear: bool = False
    top: int = setting(3, "places that until_clear has to settle", 1, 1000)
    debug: bool = False
    sparring: bool = False
    """Each player plays apart from the others, and on a shared board against built-in agents."""
    round: int | None = setting(None, "the only round to play, counted from 1", 1, 10**9)
    player: str | None = None
    """Only this player's games are played."""

    def seats_for(self, players: int, usual: int | None = None) -> int:
        """The most players on one shared board. A game may have a `usual` number."""
        usual = usual or (players if players <= SMALL_FIELD else LARGE_FIELD_SEATS)
        return 1 if self.sparring else max(1, min(self.seats or usual, players))

    def rounds_for(self, players: int) -> int:
        if asked := self.round or self.games:
            return asked
        if self.until_clear:
            return UNTIL_CLEAR_CAP
        if self.debug:
            return 1
        if players <= SMALL_FIELD:
            return SMALL_FIELD_GAMES
        return min(GAMES_PER_ENTRY * players, MOST_DEFAULT_GAMES)


def checked_limits(
    runner: MatchRunner, options: ContestOptions, asked: Mapping[str, Any]
) -> Limits:
    """Refuse the seats and the limits that this game cannot have."""
    if runner.solo and options.seats:
        raise InputError(f"In {runner.name} everyone plays alone: leave out --seats.")
    if (options.seats or 0) > (most := runner.seats[-1]):
        raise InputError(f"A board of {runner.name} takes at most {most} players: lower --seats.")
    limits = configure(Limits(), asked, "limit")
    if limits.move != Limits.move and runner.spec.bot_api.timeout(runner.settings):
        raise InputError(f"In {runner.name} a setting gives a move's time: --set timeout=MS.")
    return limits


def board_size(runner: MatchRunner, options: ContestOptions, players: int) -> int:
    usual, takes = runner.spec.board_seats, runner.seats
    return min(options.seats_for(players, usual and max(usual, takes[0])), takes[-1])


class Field(ExitStack):
    """The players of a contest.

    All commands seat theirs here, so a seed gives the same game.

    It holds the players' files and processes until it is closed. Call `admit` before `matches`.
    """

    left_out: dict[int, FailedTrial]
    """Those who cannot play, by their index in `players`."""

    def __init__(
        self,
        runner: MatchRunner,
        specs: Any,
        options: ContestOptions,
        limits: Mapping[str, Any],
        record: bool,
        roster: str | os.PathLike[str] | None = None,
        executor: Any = None,
    ) -> None:
        super().__init__()
        if options.debug and executor is not None:
            raise InputError("--debug plays in this process: leave out the cluster.")
        self.runner, self.options, self._executor = runner, options, executor
        self.limits = checked_limits(runner, options, limits)
        with ExitStack() as stack:
            self._can_fork = stack.enter_context(sharing_the_process())
            finder = Finder(runner.spec, None if roster is None else read_roster(roster))
            stack.callback(finder.close)
            stack.enter_context(fork_server())
            self.players = self._resolve(specs, finder)
            self.notes = [printable(note) for note in finder.notes]
            self._check_players()
            self._prepare(record)
            self.push(stack.pop_all())

    @property
    def seats(self) -> int:
        """The most players of the field on one board."""
        return board_size(self.runner, self.options, len(self.playing))

    @property
    def is_repeatable(self) -> bool:
        """Whether the same seed gives the same games."""
        return all(player.repeats for player in self.players)

    @property
    def rounds(self) -> int:
        return self.options.rounds_for(len(self.playing))

    @property
    def boards(self) -> int:
        """The number of matches in a round."""
        return tables_in_round(len(self.playing), self.seats)

    def admit(self, already_playing: Collection[str] = ()) -> None:
        """Start the processes that play, and leave out the bots that cannot make a first move.

        Such a bot would still take a seat and set the low end of each score, and so would change
        the others' results.
        """
        self.pool = self.enter_context(self._open_pool())
        tried = [index for index in self.playing if self.players[index].is_bot]
        # A failure here affects nobody else's games.
        if self.options.sparring or len(self.playing) < 2:
            tried = []
        for index, failure in zip(tried, self.pool.map(Referee.hold_trial, tried), strict=True):
            if failure and not (self.options.debug and failure.fault.kind in LIFTED_BY_DEBUG):
                self.left_out[index] = failure
        self.left_out = {
            index: failure
            for index, failure in sorted(self.left_out.items())
            if self.players[index].name not in already_playing
        }
        self._check_seating()

    @property
    def playing(self) -> list[int]:
        """The indices of the players who take a seat."""
        return [index for index in range(len(self.players)) if index not in self.left_out]

    def matches(self, seed: int, rounds: int) -> Iterator[Match]:
        """The schedule, or the part of it that the options `round` and `player` ask for."""
        playing, first = self.playing, (self.options.round or 1) - 1
        for match in schedule(len(playing), self.seats, rounds, seed, first):
            stand_in = None if match.stand_in is None else playing[match.stand_in]
            seated = Match(*match[:3], tuple([playing[one] for one in match.players]), stand_in)
            if self.options.player is None or self.options.player in self.names(seated):
                yield seated

    def names(self, match: Match) -> list[str]:
        return [self.players[index].name for index in match.players]

    def reasons_left_out(self) -> dict[str, str]:
        """A sentence for each player who cannot play, by their name."""
        faults = {self.players[index].name: trial.fault for index, trial in self.left_out.items()}
        return {name: f"{name} cannot play: {fault.with_fix}" for name, fault in faults.items()}

    def _resolve(self, specs: Any, finder: Finder) -> list[Player]:
        return resolve_players(specs, self.runner.spec, finder)

    def _check_players(self) -> None:
        names = [player.name for player in self.players]
        if not 1 <= len(names) <= MAX_PLAYERS:
            raise InputError(f"A contest takes 1 to {MAX_PLAYERS:,} players, not {len(names)}.")
        if self.options.until_clear and len(names) < 2:
            raise InputError("--until-clear compares players: give at least two.")
        if self.options.player is not None and self.options.player not in names:
            raise unknown("player", self.options.player, names)
        if any(player.is_remote for player in self.players):
            if self._executor is not None:
                raise InputError("Bots at URLs are asked from this machine: leave out the cluster.")
            self.notes.append("Games with a bot at a URL do not repeat from the seed.")

    def _check_seating(self) -> None:
        players, game, takes = len(self.playing), self.runner.name, self.runner.seats
        if self.options.sparring or not players:
            return
        if players == 1 < len(self.players) and (self.options.until_clear or self._needs_rivals()):
            alone = f"{self.players[self.playing[0]].name} has no rival left."
            raise InputError(" ".join([alone, *self.reasons_left_out().values()]))
        if getattr(self.runner.settings, POSITION, None) and players % takes[0]:
            needs = f"The position has {takes[0]} snakes: enter that many players, or a multiple."
            raise InputError(" ".join([needs, *self.reasons_left_out().values()]))
        if players < takes[0]:
            needs = f"{game} needs {takes[0]} players or more."
            raise InputError(" ".join([needs, *self.reasons_left_out().values()]))
        if has_bye(players, self.seats):
            self.notes.append("The odd player out duels a rival for whom that game does not count.")
        elif players // self.boards < takes[0]:
            raise InputError(f"A board takes {takes[0]} players here: enter a multiple of that.")

    def _needs_rivals(self) -> bool:
        """Whether a snake that plays alone would be scored on another scale."""
        alone, in_pairs = (self.runner.bounds(min(n, self.runner.seats[-1])) for n in (1, 2))
        return alone.get("score") != in_pairs.get("score")

    def _prepare(self, record: bool) -> None:
        files = {n: one.entry for n, one in enumerate(self.players) if isinstance(one, FilePlayer)}
        self.left_out = {n: FailedTrial(entry.fault) for n, entry in files.items() if entry.fault}
        spec, settings = self.runner.spec, self.runner.settings
        partners = spec.rivals_for(settings, SPARRING_PARTNERS) if self.options.sparring else []
        self.referee = Referee(
            self.runner,
            self.players,
            self.limits,
            record,
            resolve_players(partners, spec, Finder(spec)),
            self.options.debug,
        )
        self._has_workers = any(not (entry.fault or entry.server) for entry in files.values())
        server = next((entry for entry in files.values() if entry.server), None)
        self._has_servers = bool(server)
        if server:
            self._check_confinement(server)
        require_consent(self.players, self.limits)
        if self._has_workers and not self.options.debug:
            if self._executor is None and self._jobs() == 1:
                start_fork_server(wait=False)  # It starts while the kernels load.
            if open_to_bots := missing_guards():
                self.notes.append(f"On this system, bots can {', and '.join(open_to_bots)}.")
        seats, takes = largest_table(max(1, len(self.playing)), self.seats), self.runner.seats
        self.referee.warm_up(min(max(seats, takes[0] - len(partners)), takes[-1]))

    def _check_confinement(self, server: Entry) -> None:
        check_confinement(server, Limits() if self.options.debug else self.limits)
        self.notes.append("A server's chance is not seeded, so its games may not repeat.")
        if why_no_confinement():
            self.notes.append("Servers run unconfined, and can reach your files and the network.")

    def _open_pool(self) -> Pool:
        if self._executor is not None:
            return open_pool(self.referee, jobs=self.options.jobs, executor=self._executor)
        jobs = self._jobs()
        if self._has_workers and jobs == 1 and not self.options.debug:
            start_fork_server(wait=True)
        threads = not self.referee.runs_users_code
        forks = self._can_fork() and (jobs > 1 or not threads)
        # The lock keeps a fork from inheriting what a script's game has changed.
        with process_state if forks else nullcontext():
            if self._overlaps_games() and (forks or threads):
                return FairPool((self.referee,), jobs, MAX_WORKERS // self.seats, forks, threads)
            # Waking a server on another core costs more than a quick one's whole move.
            return open_pool(self.referee, jobs=jobs, forks=forks, pins=self._has_servers)

    def _overlaps_games(self) -> bool:
        """Whether a game may begin while another waits for a bot that sleeps."""
        one_at_a_time = self.options.debug or (self.options.jobs == 1 and not self.options.within)
        one_at_a_time |= self._has_servers  # Each further game would need copies of its own.
        return self._has_workers and not (one_at_a_time or self._plays_in_turn())

    def _plays_in_turn(self) -> bool:
        """Whether games should be played one at a time.

        A bot at a URL may answer only one request at once, and the copies of an unconfined server
        may all want the same port.
        """
        if self._has_servers and why_no_confinement():
            return True
        return any(isinstance(one, ObjectPlayer) or one.is_remote for one in self.players)

    def _jobs(self) -> int:
        if self.options.debug or (self.referee.runs_users_code and not self._can_fork()):
            return 1
        matches = max(1, self.boards * (1 if self.options.round else self.rounds))
        most = max(1, MAX_WORKERS // self.seats) if self._has_workers else matches
        usual = 1 if self._plays_in_turn() else min(most, usable_cores())
        return min(matches, self.options.jobs or usual)
