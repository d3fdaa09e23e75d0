"""Playing one match of a contest."""

import functools
import socket
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import zip_longest
from typing import Any, NamedTuple

from snakery.arena.schedule import Match
from snakery.arena.venues import Entrant, Played, Venue
from snakery.core.seeds import derive, seeded_random
from snakery.errors import InputError
from snakery.hosting.limits import Limits
from snakery.hosting.players import BuiltInPlayer, FilePlayer, Player
from snakery.hosting.ticks import Audience
from snakery.worker.confine import missing_guards


class Fixture(NamedTuple):
    """A match, with the phases in which each of its players is on probation."""

    match: Match
    probation: tuple[frozenset[str], ...]


class Referee:
    """With no `limits`, bots from files run in this process."""

    def __init__(
        self,
        venue: Venue,
        players: Sequence[Player],
        limits: Limits | None,
        record: bool,
        partners: Sequence[Player],
    ) -> None:
        """`partners` join every match, and their results are dropped."""
        self._partners = partners
        self.venue, self.players, self.limits, self.record = venue, players, limits, record
        self._runs_bots_here = limits is None or any(player.in_process for player in players)

    def __getstate__(self) -> tuple[dict[str, Any], list[str]]:
        return vars(self), missing_guards()

    def __setstate__(self, state: tuple[dict[str, Any], list[str]]) -> None:
        """On another machine. The user has been told only of the guards missing on their own."""
        vars(self).update(state[0])
        gaps = [gap for gap in missing_guards() if gap not in state[1]]
        if gaps and any(isinstance(player, FilePlayer) for player in self.players):
            raise InputError(
                f"On the worker {socket.gethostname()}, bots could {', and '.join(gaps)}: use "
                "workers with Linux 5.13 or later, Landlock and libseccomp."
            )
        self.rehearse(self._seats)

    def rehearse(self, seats: int) -> None:
        self._seats = seats
        everyone = [*self.players, *self._partners]
        built_in = [player for player in everyone if isinstance(player, BuiltInPlayer)]
        agents = [player.kind.new(player.options, 0) for player in built_in]
        self.venue.rehearse(agents, seats + len(self._partners), len(agents) < len(everyone))

    def play(self, fixture: Fixture, audience: Audience | None = None) -> Played:
        match, entrants = fixture.match, []
        seated = [*(self.players[index] for index in match.players), *self._partners]
        for seat, (player, phases) in enumerate(zip_longest(seated, fixture.probation)):
            limits = self.limits.on_probation(phases) if self.limits and phases else self.limits
            seed = derive(match.seed, "seat", seat)
            take_seat = functools.partial(player.take_seat, seed=seed, limits=limits)
            entrants.append(Entrant(player.name, take_seat))
        with seeded_random(match.seed) if self._runs_bots_here else nullcontext():
            outcomes, replay = self.venue.play(entrants, match.seed, self.record, audience)
        return Played(outcomes[: len(match.players)], replay)
