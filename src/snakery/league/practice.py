"""Games that count for nothing: a draft against practice opponents, or two versions."""

import dataclasses
import time
from typing import NamedTuple

from msgspec import Struct

from snakery.arena.deaths import Death, deaths_in
from snakery.arena.leaderboard import Leaderboard
from snakery.arena.match import Outcome
from snakery.arena.results import FaultReport, PlayerResult
from snakery.arena.schedule import rotated
from snakery.core.seeds import derive
from snakery.frame import Placing
from snakery.league import quotas
from snakery.league.playing import Board, Contestant, Played, filled, play, with_partners
from snakery.league.rules import Rules
from snakery.league.sharing import Showing, game_page
from snakery.replay import Replay
from snakery.rules.result import result_of

MOST_DEATHS = 3


class Practice(NamedTuple):
    contestants: list[Contestant]
    """One bot to try, or two to compare. All of them are the student's own."""
    seed: int


class Report(Struct):
    seed: int
    name: str
    outcome: Outcome
    """This is how the first contestant did in the game that is shown."""
    placings: tuple[Placing, ...]
    faults: list[FaultReport]
    deaths: list[Death]
    cpu: dict[str, str]
    comparison: list[PlayerResult] = []


def try_out(rules: Rules, practice: Practice) -> tuple[Report, bytes]:
    """Play one game, and return its report and its page."""
    board = Board(
        with_partners(rules, practice.contestants), practice.seed, quotas.PRACTICE_SECONDS
    )
    return _shown(rules, board, play(rules, board))


def compare(rules: Rules, practice: Practice) -> tuple[Report, bytes]:
    """Play as many rounds as there is time for, and show the first game."""
    names, solo = [one.name for one in practice.contestants], rules.runner.solo
    leaderboard = Leaderboard(names, solo, False, rules.runner.bounds(1 if solo else 2))
    ends_at, shown = time.monotonic() + quotas.PRACTICE_SECONDS, None
    while leaderboard.rounds < quotas.COMPARISON_GAMES and time.monotonic() < ends_at:
        number = leaderboard.rounds
        for table in [(0,), (1,)] if solo else [rotated([0, 1], number)]:
            own = [practice.contestants[index] for index in table]
            seated = filled(rules, own)
            board = Board(seated, derive(practice.seed, number), quotas.PRACTICE_SECONDS / 2)
            played = play(rules, board)
            leaderboard.add(number, [one.name for one in own], played.outcomes[: len(own)])
            shown = shown or _shown(rules, board, played)
    assert shown
    shown[0].comparison, _ = leaderboard.leaderboard({})
    return shown


def _shown(rules: Rules, board: Board, played: Played) -> tuple[Report, bytes]:
    replay, outcome = Replay.from_bytes(played.replay), played.outcomes[0]
    limits = rules.limits.in_game(rules.spec.bot_api, rules.runner.settings).figures()
    report = Report(
        seed=board.seed,
        name=replay.players[0],
        outcome=outcome,
        placings=result_of(replay.players, replay.standings),
        faults=[FaultReport(**dataclasses.asdict(fault), game=0) for fault in outcome.faults],
        deaths=deaths_in(replay, played.prints, seat=0, most=MOST_DEATHS),
        cpu=outcome.cpu.against(limits) if outcome.cpu else {},
    )
    seats = range(len(replay.players))
    return report, game_page(Showing(played.replay, own_seats=seats, prints=played.prints))
