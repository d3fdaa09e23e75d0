"""Playing a goal's games: secret ones for the verdict, and practice ones to show why."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from snakery.arena.deaths import Death, deaths_in
from snakery.arena.match import Fixture, MatchResult, Outcome, Referee
from snakery.arena.schedule import Match
from snakery.bots.faults import Fault
from snakery.core.seeds import derive
from snakery.errors import InputError
from snakery.goals.course import RIGHT_MOVES, WON, Goal, Start
from snakery.goals.verdict import Tally, Verdict
from snakery.players.in_process import users_game
from snakery.players.limits import LOADING, MOVING, STRIKES, Limits
from snakery.players.player import Player
from snakery.players.seats import Seating
from snakery.post_mortem.what_if import after_move, move_words, straight_on
from snakery.prints import SeatPrints, with_prints
from snakery.replay import Replay
from snakery.style import style_of
from snakery.views.web import viewer

USUAL_LIMITS = Limits()
MOST_PRACTICE_GAMES = 40
MOST_DEATHS = 3
OVERRUNS = ("timeout", "late")
"""The kinds of fault of a bot that took too long."""
TICKS_AFTER_A_MOVE = 10
"""If a goal asks for one move, its replay goes on for this many ticks, to show what comes of it."""


class Example(Struct, frozen=True, kw_only=True):
    """A practice game, which a student may see in full."""

    falls_short: bool
    """Whether this game falls short of the goal. If not, no other that was tried did either."""
    summary: str
    board: str = ""
    """The position, for a goal that asks for one move."""
    replay: bytes
    seat: int
    prints: SeatPrints
    """What the player printed. Its opponents' prints are left out."""
    faults: list[Fault]
    deaths: list[Death]

    def page(self, label: str) -> bytes:
        """The game as a web page that needs no other file."""
        replay = with_prints(Replay.from_bytes(self.replay), self.prints)
        return b"".join(
            viewer.page(replay, replay.frames(), style_of(replay.settings), label=label)
        )


def check(goal: Goal, player: Player, seed: int, limits: Limits = USUAL_LIMITS) -> Verdict:
    """Whether a player meets a goal. Keep `seed` from students, and the same for all of them."""
    return Candidate(player, limits).check(goal, seed)


def practise(
    goal: Goal, player: Player, limits: Limits = USUAL_LIMITS, seed: int = 0, failure: bool = False
) -> Example:
    """The first practice game that falls short of the goal, or else the first of all.

    With `failure`, one in which the bot fails is preferred. Whatever the `seed`, it is never a
    marking game.
    """
    return Candidate(player, limits).practise(goal, seed, failure)


def warm_up(goal: Goal, players: list[Player]) -> None:
    """Refuse agents that cannot play this goal, and load the compiled code that it needs."""
    referee = Referee(goal.starts[0].runner, players, USUAL_LIMITS, False, goal.opponents)
    referee.warm_up(1)


class _Deal(NamedTuple):
    start: Start
    seat: int
    seed: int


class _Attempt(NamedTuple):
    deal: _Deal
    value: float | None
    """It is None if the bot failed."""
    result: MatchResult | None = None
    move: str = ""


class Candidate:
    """A player who attempts goals. As in a contest, one that keeps timing out gets less time."""

    def __init__(self, player: Player, limits: Limits) -> None:
        self._player, self._limits = player, limits
        self._timeouts = {LOADING: 0, MOVING: 0}
        self._overruns_in_a_row = 0

    def check(self, goal: Goal, seed: int) -> Verdict:
        tally, attempts = Tally(goal), self._attempts(goal, derive(seed, "marking"))
        while not tally.is_settled:
            tally.add(next(attempts).value)
            if tally.has_only_failed and self._overruns_in_a_row >= STRIKES:
                break  # A bot that hangs would hold up its whole class.
        return tally.verdict()

    def practise(
        self, goal: Goal, seed: int = 0, failure: bool = False, games: int = MOST_PRACTICE_GAMES
    ) -> Example:
        def falls_short(attempt: _Attempt) -> bool:
            if goal.target.measure == RIGHT_MOVES:
                return not attempt.value
            return attempt.value is None or goal.target.lead(attempt.value) < 0

        tried, most = [], max(games, len(goal.starts))
        for attempt in islice(self._attempts(goal, derive(seed, "practice")), most):
            tried.append(attempt)
            if attempt.value is None or (falls_short(attempt) and not failure):
                break
        shown = min(tried, key=lambda one: (one.value is not None, not falls_short(one)))
        return self._example(goal, shown, falls_short(shown))

    def _attempts(self, goal: Goal, seed: int) -> Iterator[_Attempt]:
        """Endless games. The starts take turns in a drawn order, which no bot can count on."""
        order = sorted(range(len(goal.starts)), key=lambda one: derive(seed, "start", one))
        number = 0
        while True:
            start = goal.starts[order[number % len(order)]]
            seat = number % goal.seats if start.seat is None else start.seat
            deal = _Deal(start, seat, derive(seed, number))
            yield self._ask(deal) if start.right_moves else self._measure(goal, deal)
            number += 1

    def _measure(self, goal: Goal, deal: _Deal) -> _Attempt:
        # A game from a file is recorded frame by frame, which is too slow to do every time.
        result = self._play(goal, deal, record=not deal.start.runner.spec.file)
        outcome = result.outcomes[deal.seat]
        self._count_timeouts(outcome.faults)
        _check_opponents(goal, [*result.outcomes[: deal.seat], *result.outcomes[deal.seat + 1 :]])
        if _has_failed(outcome) and (goal.target.at_most or not _was_trapped(result, deal.seat)):
            return _Attempt(deal, None, result)
        standing, measure = outcome.standing, goal.target.measure
        value = standing.won if measure == WON else standing.measures.get(measure, 0)
        return _Attempt(deal, float(value), result)

    def _ask(self, deal: _Deal) -> _Attempt:
        """Ask for one move. It is right if it acts like a right one, as an ignored reversal may."""
        spec, seat = deal.start.runner.spec, deal.seat
        game = spec.new(deal.start.runner.settings, deal.seed)
        # This takes a lock, which the other threads of a forked pool could never get.
        surroundings = users_game(deal.seed) if self._player.users_class else nullcontext()
        with surroundings, Seating(game) as seating:
            asked = seating.add(self._player.entrant(deal.seed, seat, self._limits_now()), seat)
            seating.ask([seat], codes := [0] * game.seats)
        self._count_timeouts(asked.faults)
        if asked.fault or (asked.replies and asked.replies.missed):
            return _Attempt(deal, None)
        played, *right = (
            after_move(game, seat, straight_on(game), code).checksum()
            for code in (codes[seat], *(spec.move_codes[one] for one in deal.start.right_moves))
        )
        return _Attempt(deal, float(played in right), move=move_words(game)[codes[seat]])

    def _play(self, goal: Goal, deal: _Deal, record: bool) -> MatchResult:
        seated = [
            replace(one, name=f"{one.name} (opponent)") if one.name == self._player.name else one
            for one in goal.opponents
        ]
        seated.insert(deal.seat, self._player)
        referee = Referee(deal.start.runner, seated, self._limits, record, partners=[])
        probation = (*[frozenset[str]()] * deal.seat, self._probation())
        fixture = Fixture(Match(0, 0, deal.seed, tuple(range(goal.seats))), probation)
        if not deal.start.right_moves:
            return referee.play(fixture)
        ticks = iter(range(TICKS_AFTER_A_MOVE, -1, -1))
        return referee.play(fixture, lambda frame: next(ticks) > 0)

    def _example(self, goal: Goal, attempt: _Attempt, falls_short: bool) -> Example:
        result, (start, seat, _), target = attempt.result, attempt.deal, goal.target
        if not (result and result.replay):
            result = self._play(goal, attempt.deal, record=True)
        assert result.replay
        replay, board = Replay.from_bytes(result.replay), ""
        if attempt.value is None:
            summary = "It failed, so the game counts as the worst possible."
        elif start.right_moves:
            summary = f"It played {attempt.move}. It should play {' or '.join(start.right_moves)}."
            board = str(start.runner.spec.new(start.runner.settings, 0))
        elif target.measure == WON:
            summary = "It won." if attempt.value else "It did not win."
        else:
            summary = f"It ended with {target.measure} = {target.shown(attempt.value)}."
        if start.unturned_moves and board:
            summary += (
                " This is the goal's board turned or mirrored, so that no fixed reply passes."
                f" Before that change, the right move was {' or '.join(start.unturned_moves)}."
            )
        return Example(
            falls_short=falls_short,
            summary=summary,
            board=board,
            replay=viewer.as_seen_by(replay, [seat], {}).to_bytes(),
            seat=seat,
            prints={one: text for one, text in result.prints.items() if one == seat},
            faults=result.outcomes[seat].faults,
            deaths=deaths_in(replay, result.prints, seat, most=MOST_DEATHS),
        )

    def _count_timeouts(self, faults: list[Fault]) -> None:
        has_overrun = any(fault.kind in OVERRUNS for fault in faults)
        self._overruns_in_a_row = self._overruns_in_a_row + 1 if has_overrun else 0
        for fault in faults:
            self._timeouts[MOVING if fault.tick else LOADING] += fault.kind == "timeout"

    def _probation(self) -> frozenset[str]:
        return frozenset(phase for phase, count in self._timeouts.items() if count >= STRIKES)

    def _limits_now(self) -> Limits:
        return self._limits.on_probation(self._probation())


def _check_opponents(goal: Goal, outcomes: list[Outcome]) -> None:
    """Refuse an opponent that cannot make a first move, since everyone would then meet the goal."""
    for opponent, outcome in zip(goal.opponents, outcomes, strict=True):
        for fault in outcome.faults if _has_failed(outcome) else ():
            if fault.tick <= 1 and fault.kind not in OVERRUNS:
                where = f"In the goal {goal.name!r}, the opponent {opponent.name}"
                raise InputError(f"{where} cannot play: {fault.with_fix}")


def _has_failed(outcome: Outcome) -> bool:
    return bool(outcome.fault or (outcome.replies and outcome.replies.missed))


def _was_trapped(result: MatchResult, seat: int) -> bool:
    """Whether a bot failed only once it had no safe move, as by choosing from an empty list."""
    outcome = result.outcomes[seat]
    if not result.replay or outcome.standing.counts_last:
        return False
    replay = Replay.from_bytes(result.replay)
    tick = min(fault.tick for fault in outcome.faults)
    if replay.film or tick < max(1, outcome.standing.measures["ticks"]):
        return False
    return not replay.game_at(tick - 1).safe_moves(seat)
