"""Playing one match of a contest."""

import functools
import socket
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

from snakery.arena.match_runner import Entrant, MatchResult, MatchRunner
from snakery.arena.schedule import Match, rotated
from snakery.bots.faults import Fault
from snakery.core.seeds import derive
from snakery.errors import InputError
from snakery.players.limits import STRIKES, Limits
from snakery.players.player import AgentPlayer, FilePlayer, Player
from snakery.players.seats import Place, Seat
from snakery.players.tick_loop import Spectator
from snakery.players.user_code_lock import users_game
from snakery.plugins import one_line_errors
from snakery.worker.confine import missing_guards

TRIAL_GAMES = 5


class Fixture(NamedTuple):
    """A match, with the phases in which each of its players is on probation."""

    match: Match
    probation: tuple[frozenset[str], ...] = ()


class FailedTrial(NamedTuple):
    """Why a bot could not make a first move, and what it printed."""

    fault: Fault
    output: str = ""


class Referee:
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
        self._partners, self._debug = partners, debug
        in_process = [debug, runner.in_process, *(player.in_process for player in players)]
        self.runs_users_code = any(in_process)

    def __getstate__(self) -> tuple[dict[str, Any], list[str]]:
        return vars(self), missing_guards()

    def __setstate__(self, state: tuple[dict[str, Any], list[str]]) -> None:
        """Refuse a remote machine that lacks a guard which the user believes to be there."""
        vars(self).update(state[0])
        gaps = [gap for gap in missing_guards() if gap not in state[1]]
        if gaps and any(isinstance(player, FilePlayer) for player in self.players):
            raise InputError(
                f"On the worker {socket.gethostname()}, bots could {', and '.join(gaps)}: use "
                "workers with Linux 5.13 or later, Landlock and libseccomp."
            )
        self.warm_up(self._seats)

    def warm_up(self, seats: int) -> None:
        """Refuse what cannot be played, and load the compiled code that the matches need."""
        self._seats = seats
        everyone = [*self.players, *self._partners]
        agents = [player.new_agent() for player in everyone if isinstance(player, AgentPlayer)]
        by_ticks = len(agents) < len(everyone) or self.runs_users_code
        with self._explained():
            self.runner.warm_up(agents, seats + len(self._partners), by_ticks)

    def play(self, fixture: Fixture, spectator: Spectator | None = None) -> MatchResult:
        match = fixture.match
        seated = [*(self.players[index] for index in match.players), *self._partners]
        probation = dict(enumerate(fixture.probation))
        order: Sequence[int] = range(len(seated))
        if self._partners:  # in the seats that a contest of these players would give them
            order = rotated(sorted(order, key=lambda one: seated[one].name), match.round)
        entrants = []
        for seat, one in enumerate(order):
            phases = probation.get(one)
            limits = self.limits.on_probation(phases) if phases else self.limits
            take_seat = functools.partial(
                seated[one].take_seat,
                seed=derive(match.seed, "seat", seat),
                limits=None if self._debug else limits,
            )
            entrants.append(Entrant(seated[one].name, take_seat))
        with self._surroundings(match.seed), self._explained():
            played = self.runner.play(entrants, match.seed, self.record, spectator)
        own = [played.outcomes[order.index(one)] for one in range(len(match.players))]
        return played._replace(outcomes=own)

    def hold_trial(self, index: int) -> FailedTrial | None:
        """Ask a bot for a first move in several openings. One move is enough to pass.

        The openings are the same in every contest, so who plays does not depend on the seed.
        """
        failures: list[FailedTrial] = []
        for attempt in range(TRIAL_GAMES):
            seats = self._first_tick(self.players[index], derive(attempt, "trial"))
            failed = [FailedTrial(seat.fault, seat.output) for seat in seats if seat.fault]
            if not failed:
                return None
            failures.append(failed[0])
            if sum(failure.fault.kind == "timeout" for failure in failures) == STRIKES:
                break
        return failures[0]

    def _first_tick(self, player: Player, seed: int) -> list[Seat]:
        """The seats that a player took in the first tick of a game, closed."""
        seats: list[Seat] = []

        def take_seat(place: Place) -> Seat:
            seats.append(player.take_seat(place, derive(seed, "seat", 0), self.limits))
            return seats[-1]

        with self._surroundings(seed):
            self.runner.ask_first_move(Entrant(player.name, take_seat), seed, self._seats)
        return seats

    def _surroundings(self, seed: int) -> AbstractContextManager[None]:
        return users_game(seed) if self.runs_users_code else nullcontext()

    def _explained(self) -> AbstractContextManager[None]:
        """An error in a user's game gets one line, unless they are debugging it."""
        is_ours = self.runner.spec.is_built_in or self._debug
        return nullcontext() if is_ours else one_line_errors(self.runner.name)
