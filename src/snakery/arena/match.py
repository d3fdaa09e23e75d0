"""Playing one match: a referee seats its players, and the game's runner plays it."""

import os
import socket
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from snakery.agents.base import Agent
from snakery.agents.compiled import CompiledAgent
from snakery.agents.compiled_games import SelfPlay
from snakery.arena.schedule import Match, rotated
from snakery.bots.faults import Fault, is_own
from snakery.bots.randomness import ClockWatch
from snakery.core.moves import FORFEIT
from snakery.core.seeds import derive
from snakery.errors import InputError
from snakery.lazy import load
from snakery.parallel import check_cancelled
from snakery.players.in_process import users_game
from snakery.players.limits import STRIKES, CpuUse, Limits, TimedMove
from snakery.players.player import AgentPlayer, FilePlayer, Player
from snakery.players.seats import AgentSeat, Entrant, Replies, Seat, Seating, Spectator
from snakery.plugins import one_line_errors
from snakery.prints import SeatPrints
from snakery.replay import CHECKSUM_TICKS, MoveRecorder
from snakery.rules.registry import find_game
from snakery.rules.spec import GameSpec
from snakery.rules.standing import Bounds, Standing, with_failures_last
from snakery.settings import flatten
from snakery.storage.file_transfer import FileBundle
from snakery.storage.script_dependencies import with_neighbours
from snakery.worker.confine import missing_guards

TRIAL_GAMES, TRIAL_MOVES = 5, 3


class Fixture(NamedTuple):
    """A match, with each player's probation: the phases, loading or moving, with tighter limits."""

    match: Match
    probation: tuple[frozenset[str], ...] = ()


class FailedTrial(NamedTuple):
    """Why a bot could not make a first move, and what it printed."""

    fault: Fault
    output: str = ""


class Outcome(Struct, frozen=True, omit_defaults=True):
    """What one player got from one game."""

    standing: Standing
    fault: Fault | None = None
    output: str = ""
    replies: Replies | None = None
    cpu: CpuUse | None = None
    repeats: bool = True
    """It is false if the player read a clock or ran out of time, which no seed controls."""
    slowest: TimedMove | None = None

    @property
    def faults(self) -> list[Fault]:
        """The fault that put the player out, and those that only cost it moves."""
        return [*filter(None, [self.fault]), *(self.replies.faults if self.replies else ())]


class MatchResult(NamedTuple):
    outcomes: list[Outcome]
    replay: bytes | None
    """A replay is kept if it was asked for, and also if a bot made a slow move."""
    prints: SeatPrints
    """What the bots printed, by their seats in the replay. The replay itself holds no prints."""
    opponents: Sequence[tuple[str, Outcome]] = ()
    """The names and outcomes of those for whom the game does not count."""


class MatchRunner(ABC):
    """Plays one game's matches, on fixed settings. A spec may name a runner of its own."""

    in_process = False
    """Whether it runs the user's Python during a game, which threads cannot share."""
    plays_by_ticks = False
    """Whether it has `play_by_ticks`, with which several games can be under way at once."""

    def __init__(self, spec: GameSpec, changes: Mapping[str, Any]) -> None:
        self.spec, self.name = spec, spec.name
        self.settings, self._changes = spec.settings(changes), changes
        self.seats = spec.seats_for(self.settings)
        self.solo = self.seats[-1] == 1

    def __reduce_ex__(self, protocol: Any) -> Any:
        """Pickle a user's game as its file and the files that it names, to be run on a cluster."""
        if not self.spec.file:
            return super().__reduce_ex__(protocol)
        files = [FileBundle(file) for file in with_neighbours(self.spec.file)]
        folder = FileBundle(Path.cwd(), empty=True)
        return _open_on_worker, (files, folder, self.spec.class_name, self._changes)

    @abstractmethod
    def warm_up(self, agents: Sequence[Agent], seats: int, by_ticks: bool) -> None:
        """Refuse what cannot be played, and load the compiled code that the matches need."""

    @abstractmethod
    def play(
        self, entrants: Sequence[Entrant], seed: int, record: bool, spectator: Spectator | None
    ) -> MatchResult: ...

    @abstractmethod
    def ask_first_move(self, entrant: Entrant, seed: int, seats: int) -> list[Seat]:
        """Ask one entrant for a move at the start of a game, and return its seats, closed."""

    @abstractmethod
    def bounds(self, seats: int) -> Bounds:
        """The values that the measures of a standing can take."""


class _PerThread(threading.local):
    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _PerThread, ()


class CompiledRunner(MatchRunner):
    """The usual runner, for a game whose rules are kernels."""

    plays_by_ticks = True

    def __init__(self, spec: GameSpec, changes: Mapping[str, Any]) -> None:
        super().__init__(spec, changes)
        self._kept = _PerThread()

    def warm_up(self, agents: Sequence[Agent], seats: int, by_ticks: bool) -> None:
        game = self._game(0, seats)
        for agent in agents:
            if isinstance(agent, CompiledAgent):
                agent.prepare(game)
        if agents:
            SelfPlay.load(game)
        if by_ticks:
            game.encoder()(0, 0)
            game.play_codes([FORFEIT] * seats)

    def play(
        self, entrants: Sequence[Entrant], seed: int, record: bool, spectator: Spectator | None
    ) -> MatchResult:
        game = self._game(seed, len(entrants))
        game.introduce(names := [entrant.name for entrant in entrants])
        recorder, codes = MoveRecorder(game) if record else None, bytearray()
        with Seating(game) as seating:
            seats = [seating.add(entrant, index) for index, entrant in enumerate(entrants)]
            seating.start()
            note = recorder.note if recorder else lambda thoughts: None
            shown = seating.play_for(spectator, note) if spectator else None
            has_bots = any(seat.is_timed or seat.keeps_prints for seat in seats)
            keep = recorder.add if recorder else codes.extend if has_bots else lambda moves: None
            for moves in shown or self._moves(seating, record):
                check_cancelled()
                keep(moves)
        if (
            codes
            and not self.spec.file
            and any(one.slowest and one.slowest.is_slow for one in seats)
        ):
            recorder = _recorded_afterwards(game, names, codes)
        replay = _replay_of(recorder, names, seats) if recorder else None
        return match_result(game.standings(), seats, replay)

    def play_by_ticks(
        self, game: Any, entrants: Sequence[Entrant], record: bool
    ) -> Generator[MatchResult | None, None, None]:
        """Play a new game between agents, yielding None before each tick, and then the result."""
        game.introduce(names := [entrant.name for entrant in entrants])
        recorder = MoveRecorder(game) if record else None
        with Seating(game) as seating:
            seats = [seating.add(entrant, index) for index, entrant in enumerate(entrants)]
            ticks = seating.play()
            while not game.done:
                yield None
                check_cancelled()
                moves = next(ticks)
                if recorder:
                    recorder.add(moves)
        replay = _replay_of(recorder, names, seats) if recorder else None
        yield match_result(game.standings(), seats, replay)

    def ask_first_move(self, entrant: Entrant, seed: int, seats: int) -> list[Seat]:
        with Seating(self._game(seed, seats)) as seating:
            game = seating.game
            game.introduce([entrant.name, *(f"rival {one}" for one in range(1, seats))])
            seat = seating.add(entrant, 0)
            for _ in range(TRIAL_MOVES):  # One that only misses a move may manage the next.
                seating.ask([0], {})
                if seat.fault or not seat.has_only_missed:
                    break
                game.play_codes([(game.safe_moves(one) or [0])[0] for one in range(seats)])
                if game.done or 0 not in game.playing():
                    break
        return [seat]

    def bounds(self, seats: int) -> Bounds:
        return cast(Bounds, self._game(0, max(seats, self.seats[0])).bounds())

    def _game(self, seed: int, seats: int) -> Any:
        """A game at its start. Each thread keeps one, since a reset is cheaper than a new one."""
        game = getattr(self._kept, "game", None)
        if game is None or game.seats != seats:
            game = self._kept.game = self.spec.new(self.settings, seed, seats)
            self._kept.self_play = None
        else:
            game.reset(seed)
        return game

    def _moves(self, seating: Seating, record: bool) -> Any:
        agents: list[Any] = [
            seat.agent for seat in seating.seats.values() if type(seat) is AgentSeat
        ]
        # These are all built in, and may read the real game.
        if sum(isinstance(agent, CompiledAgent) for agent in agents) == len(seating.seats):
            self_play = self._kept.self_play = self._kept.self_play or SelfPlay()
            return self_play.play(seating.game, agents, CHECKSUM_TICKS if record else 0)
        return seating.play()


def _recorded_afterwards(game: Any, names: Sequence[str], codes: bytearray) -> MoveRecorder:
    """Record a finished game by playing its moves again, since few turn out to need a replay."""
    again = game.clone()
    again.reset(game.seed)
    again.introduce(names)
    if (annotations := game.annotations()) is not None:
        again.annotate(annotations)
    recorder = MoveRecorder(again)
    recorder.follow(np.array(codes, np.int32))
    return recorder


def _replay_of(recorder: MoveRecorder, names: Sequence[str], seats: Sequence[Seat]) -> bytes:
    faults = [str(seat.fault) if seat.fault else None for seat in seats]
    misses = {seat.index: seat.misses for seat in seats if seat.misses}
    return replace(recorder.replay(names, faults), misses=misses).to_bytes()


def match_result(
    standings: Sequence[Standing], seats: Sequence[Seat], replay: bytes | None
) -> MatchResult:
    outcomes = [
        Outcome(standing, one.fault, one.output, one.replies, one.cpu, one.repeats, one.slowest)
        for standing, one in zip(standings, seats, strict=True)
    ]
    return MatchResult(
        outcomes, replay, {n: one.prints for n, one in enumerate(seats) if one.prints}
    )


def open_runner(game: Any, changes: Mapping[str, Any]) -> MatchRunner:
    spec = find_game(game)
    for name in flatten(changes).keys() & spec.unused_settings.keys():
        advice = spec.unused_settings[name]
        raise InputError(f"{name} is only for organisers' scripts: use {advice}.")
    runner: MatchRunner = (spec.runner or CompiledRunner)(spec, changes)
    return runner


def _open_on_worker(files: list[Path], folder: Path, name: str, changes: Any) -> MatchRunner:
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)  # The game may open its neighbours by paths from the working folder.
    return open_runner(f"{files[0]}:{name}", changes)


class LineUp(NamedTuple):
    """Everyone who plays in a match, and where they sit."""

    players: list[Player]
    """The match's own players come first, and then those for whom it does not count."""
    order: Sequence[int]
    """For each seat, the index of its player in `players`."""
    entrants: list[Entrant]


class Referee:
    """Seats a contest's players for each match, within their limits. A pool's workers share it."""

    def __init__(
        self,
        runner: MatchRunner,
        players: Sequence[Player],
        limits: Limits,
        record: bool,
        partners: Sequence[Player],
        debug: bool = False,
    ) -> None:
        """`partners` join every match, and their results are dropped.

        With `debug`, bots from files play their matches in this process, with no limits.
        """
        self.runner, self.players, self.limits, self.record = runner, players, limits, record
        self.partners, self.debug = partners, debug
        self.runs_users_code = any([debug, runner.in_process, *(p.users_class for p in players)])

    def __getstate__(self) -> tuple[dict[str, Any], list[str], set[str]]:
        return vars(self), missing_guards(), self._ready_for_servers()

    def __setstate__(self, state: tuple[dict[str, Any], list[str], set[str]]) -> None:
        """Refuse a remote machine that lacks a guard, a program or a library that this one has."""
        vars(self).update(state[0])
        gaps = [gap for gap in missing_guards() if gap not in state[1]]
        if gaps and any(isinstance(player, FilePlayer) for player in self.players):
            raise InputError(
                f"On the worker {socket.gethostname()}, bots could {', and '.join(gaps)}: use "
                "workers with Linux 5.13 or later, Landlock and libseccomp."
            )
        if lacking := sorted(state[2] - self._ready_for_servers()):
            raise InputError(
                f"The worker {socket.gethostname()} lacks {', '.join(lacking)}: install the same "
                "programs there as here, and run `snakery install` on the bots."
            )
        self.warm_up(self._seats)

    def _ready_for_servers(self) -> set[str]:
        entries = [one.entry for one in self.players if isinstance(one, FilePlayer)]
        ready = "snakery.players.servers.building:what_is_ready"
        return {need for entry in entries if entry.server for need in load(ready)(entry)}

    def warm_up(self, seats: int) -> None:
        """Refuse what cannot be played, and load the compiled code that the matches need."""
        self._seats = seats
        everyone = [*self.players, *self.partners]
        agents = [player.new_agent() for player in everyone if isinstance(player, AgentPlayer)]
        by_ticks = len(agents) < len(everyone) or self.runs_users_code
        with self.explained():
            self.runner.warm_up(agents, seats + len(self.partners), by_ticks)

    def play(self, fixture: Fixture, spectator: Spectator | None = None) -> MatchResult:
        match, lineup = fixture.match, self.line_up(fixture)
        with self.surroundings(match.seed) as clocks, self.explained():
            played = self.runner.play(lineup.entrants, match.seed, self.record, spectator)
        return self.judged(match, lineup, played, bool(clocks and clocks.was_read))

    def line_up(self, fixture: Fixture) -> LineUp:
        match = fixture.match
        seated = [*(self.players[index] for index in match.players), *self.partners]
        probation = dict(enumerate(fixture.probation))
        order: Sequence[int] = range(len(seated))
        if self.partners:  # They take the seats that a contest of these players would give them.
            order = rotated(sorted(order, key=lambda one: seated[one].name), match.round)
        elif match.uncounted:
            seated += [self.players[index] for index in match.uncounted]
            order = [(*match.players, *match.uncounted).index(index) for index in match.seated]
        entrants = []
        for seat, one in enumerate(order):
            phases = probation.get(one)
            limits = self.limits.on_probation(phases) if phases else self.limits
            entrants.append(seated[one].entrant(match.seed, seat, None if self.debug else limits))
        return LineUp(seated, order, entrants)

    def judged(
        self, match: Match, lineup: LineUp, played: MatchResult, read_clock: bool = False
    ) -> MatchResult:
        """A game's result, with its outcomes in the order of the match's players."""
        seated, order, _ = lineup
        own = [played.outcomes[order.index(one)] for one in range(len(match.players))]
        if match.stand_in is not None:  # The leaderboard will not see its rival.
            standings = with_failures_last([outcome.standing for outcome in played.outcomes])
            own = [replace(own[0], standing=standings[order.index(0)])]
        if read_clock:
            for n, player in enumerate(seated[: len(own)]):
                if player.users_class or self.debug or self.runner.in_process:
                    own[n] = replace(own[n], repeats=False)
        others = range(len(own), len(own) + len(match.opponents))
        opponents = [(seated[one].name, played.outcomes[order.index(one)]) for one in others]
        return played._replace(outcomes=own, opponents=opponents)

    def hold_trial(self, index: int) -> FailedTrial | None:
        """Ask a bot for a first move in several openings. One move is enough to pass.

        The openings are the same in every contest, so who plays does not depend on the seed.
        """
        failures: list[FailedTrial] = []
        for attempt in range(TRIAL_GAMES):
            entrant = self.players[index].entrant(seed := derive(attempt, "trial"), 0, self.limits)
            with self.surroundings(seed):
                seats = self.runner.ask_first_move(entrant, seed, self._seats)
            useless = (seat for seat in seats if seat.fault or seat.has_only_missed)
            failed = [FailedTrial(seat.faults[0], seat.output) for seat in useless]
            if not failed:
                return None
            failures.append(failed[0])
            if sum(failure.fault.kind == "timeout" for failure in failures) == STRIKES:
                break
        return failures[0]

    def surroundings(self, seed: int) -> AbstractContextManager[ClockWatch | None]:
        if not self.runs_users_code:
            return nullcontext()
        bases = {base for one in self.players for base in (one.users_class or object).__mro__}
        modules = {sys.modules.get(base.__module__) for base in bases}
        return users_game(seed, filter(_is_users, modules))  # type: ignore[arg-type]

    def explained(self) -> AbstractContextManager[None]:
        """A context that cuts an error in a user's game to one line, unless they are debugging."""
        is_ours = self.runner.spec.is_built_in or self.debug
        return nullcontext() if is_ours else one_line_errors(self.runner.name)


def _is_users(module: Any) -> bool:
    """Whether a module is the user's. A notebook's has no file, just as a built-in one has none."""
    file = getattr(module, "__file__", None)
    return is_own(Path(file), None) if file else getattr(module, "__name__", "") == "__main__"
