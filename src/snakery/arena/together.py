"""Playing many matches a tick at a time, so that a policy is asked once for all of them.

Played alone, each match gets its own copy of the policy and its own random numbers. So the results
are kept only if the policy stayed unchanged and drew no random number. Otherwise the matches are
played again, one at a time.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import islice
from typing import Any

from snakery.agents.base import Agent
from snakery.arena.match import Fixture, MatchResult, Referee
from snakery.arena.schedule import Match
from snakery.parallel import Pool
from snakery.players.player import Player
from snakery.players.seats import Entrant, Place, Seat
from snakery.policies.state import digest_of, global_randomness

MATCHES_AT_ONCE = 64
"""How many are played together. It is fixed, since a network's rounding may depend on its batch."""


def can_play_together(referee: Referee) -> bool:
    """Whether some players take batches, and all the others are built in."""
    if referee.debug or referee.partners or not referee.runner.plays_by_ticks:
        return False
    if any(player.is_bot or player.is_remote for player in referee.players):
        return False
    own = [player for player in referee.players if player.users_class]
    with referee.surroundings(0):
        return bool(own) and all(_agent_of(player)._can_share_games for player in own)


def play_together(pool: Pool, matches: Iterator[Match]) -> Iterator[tuple[Match, MatchResult]]:
    """Each match's result in order, from a pool that shares a `Referee`."""
    groups = iter(lambda: list(islice(matches, MATCHES_AT_ONCE)), [])
    for played in pool.map(_play_group, groups, lambda: pool.size + 1):
        yield from played


class _BatchedPlayer:
    """One player, with the seats that it has in all the matches."""

    def __init__(self, player: Player) -> None:
        self.agent = _agent_of(player)
        self.seats: list[_BatchedSeat] = []

    def take_seat(self, place: Place) -> Seat:
        self.seats.append(seat := _BatchedSeat(place))
        return seat

    def decide(self) -> None:
        self.seats = [seat for seat in self.seats if not seat.game.done]
        if seats := [seat for seat in self.seats if seat.index in seat.game.playing()]:
            codes = self.agent._move_in_each([(seat.game, seat.index) for seat in seats])
            for seat, code in zip(seats, codes, strict=True):
                seat.code = code


class _BatchedSeat(Seat):
    code = 0

    def answer(self) -> int:
        return self.code


def _play_group(referee: Referee, matches: Sequence[Match]) -> list[tuple[Match, MatchResult]]:
    results = _try_together(referee, matches) or [referee.play(Fixture(one)) for one in matches]
    return list(zip(matches, results, strict=True))


def _try_together(referee: Referee, matches: Sequence[Match]) -> list[MatchResult] | None:
    runner: Any = referee.runner
    own = [player for player in referee.players if player.users_class]
    with referee.surroundings(matches[0].seed) as clocks, ExitStack() as stack:
        asked = {player.name: _BatchedPlayer(player) for player in own}
        # Second copies are hashed, so that an agent that draws on chance when it is made counts as
        # changed.
        fresh = [digest_of(_agent_of(player)) for player in own]
        randomness = global_randomness()

        def is_unchanged() -> bool:
            now = [digest_of(one.agent) for one in asked.values()]
            is_quiet = global_randomness() == randomness and not (clocks and clocks.was_read)
            return is_quiet and None not in now and now == fresh

        lineups = [referee.line_up(Fixture(match)) for match in matches]
        running, results = {}, {}
        for number, (match, lineup) in enumerate(zip(matches, lineups, strict=True)):
            entrants = [
                Entrant(one.name, asked[one.name].take_seat) if one.name in asked else one
                for one in lineup.entrants
            ]
            game = runner.spec.new(runner.settings, match.seed, len(entrants))
            ticks = runner.play_by_ticks(game, entrants, referee.record)
            running[number] = stack.enter_context(closing(ticks))
        is_first = True
        while running:
            for number, ticks in list(running.items()):
                with referee.explained():
                    if result := next(ticks):
                        results[number] = referee.judged(matches[number], lineups[number], result)
                        del running[number]
            try:
                for one in asked.values():
                    one.decide()
            except Exception:  # The model may refuse batches. Any other error recurs alone.
                return None
            if (is_first or not running) and not is_unchanged():
                return None
            is_first = False
    return [results[number] for number in range(len(matches))]


def _agent_of(player: Player) -> Agent:
    agent = player.new_agent()
    assert agent
    return agent
