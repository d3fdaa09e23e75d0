"""A game that counts for nothing: a draft against practice opponents."""

import dataclasses
from typing import NamedTuple

from msgspec import Struct

from snakery.arena.deaths import Death, deaths_in
from snakery.arena.match import Outcome
from snakery.arena.results import FaultReport
from snakery.frame import Placing
from snakery.league import quotas
from snakery.league.confined import CUT_OFF
from snakery.league.playing import Contestant, GameSetup, play, with_partners
from snakery.league.rules import Rules
from snakery.league.sharing import Showing, game_page
from snakery.replay import Replay
from snakery.rules.standing import result_of

MOST_DEATHS = 3


class Practice(NamedTuple):
    contestants: list[Contestant]
    """They are the student's own. Practice opponents join them."""
    seed: int


class PracticeReport(Struct):
    seed: int
    name: str
    outcome: Outcome
    """This is how the first contestant did."""
    placings: tuple[Placing, ...]
    faults: list[FaultReport]
    deaths: list[Death]
    cpu: dict[str, str]
    is_cut_short: bool = False


def try_out(rules: Rules, practice: Practice) -> tuple[PracticeReport, bytes]:
    """Play one game, and return its report and its page."""
    setup = GameSetup(
        with_partners(rules, practice.contestants), practice.seed, quotas.PRACTICE_SECONDS
    )
    played = play(rules, setup)
    replay, outcome = Replay.from_bytes(played.replay), played.outcomes[0]
    limits = rules.limits.in_game(rules.spec.bot_api, rules.runner.settings).figures()
    faults = [fault for fault in outcome.faults if fault.message != CUT_OFF]
    report = PracticeReport(
        seed=setup.seed,
        name=replay.players[0],
        outcome=outcome,
        placings=result_of(replay.players, replay.standings),
        faults=[FaultReport(**dataclasses.asdict(fault), game=0) for fault in faults],
        deaths=deaths_in(replay, played.prints, seat=0, most=MOST_DEATHS),
        cpu=outcome.cpu.against(limits) if outcome.cpu else {},
        is_cut_short=faults != outcome.faults,
    )
    seats = range(len(replay.players))
    return report, game_page(Showing(played.replay, own_seats=seats, prints=played.prints))
