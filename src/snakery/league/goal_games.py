"""Playing a goal's games in a pool's process: secret ones for a mark, and others for practice."""

import dataclasses
import math
from typing import NamedTuple

from msgspec import Struct

from snakery.arena.deaths import Death
from snakery.arena.results import FaultReport
from snakery.goals import Verdict
from snakery.goals.checking import MOST_PRACTICE_GAMES, Candidate
from snakery.league import quotas
from snakery.league.bot_files import BotFiles
from snakery.league.confined import private_copies
from snakery.league.rules import Rules

PRACTICE_SEED = 0
"""It is always the same, so a student can work on one game until it goes well."""
MARKING_NAME = "the\N{NO-BREAK SPACE}bot"
"""Every marked bot has this name, so that no mark depends on one. No player can be called so, and
a process that has seen a marking game therefore never plays one that is shown."""


class Attempt(NamedTuple):
    name: str
    files: BotFiles
    goal: int
    """Its index in the course."""
    is_suspect: bool
    """Whether the marking found a weakness, which is then looked for even if the check passes."""


class CheckReport(Struct, kw_only=True):
    name: str
    verdict: Verdict | None
    """It is None if the bot took too long for a check."""
    falls_short: bool = False
    """Whether the game that is shown falls short of the goal."""
    summary: str = ""
    board: str = ""
    faults: list[FaultReport] = []
    deaths: list[Death] = []


def mark(rules: Rules, asked: tuple[BotFiles, int, int]) -> Verdict:
    """The verdict on these files, for the goal of this index and this secret seed."""
    files, goal, seed = asked
    bot = private_copies().player(rules, MARKING_NAME, files, math.inf)
    return Candidate(bot, rules.limits).check(rules.goals[goal], seed)


def check(rules: Rules, attempt: Attempt) -> tuple[CheckReport, bytes | None]:
    """Apply the marking's test to practice games. Return the report, and one game's page."""
    bot = private_copies().player(rules, attempt.name, attempt.files, quotas.CHECK_SECONDS)
    candidate, goal, watch = Candidate(bot, rules.limits), rules.goals[attempt.goal], bot.stopwatch
    verdict = candidate.check(goal, PRACTICE_SEED)
    if watch.taken >= watch.patience:
        return CheckReport(name=bot.name, verdict=None), None
    watch.taken = 0
    most = 1 if verdict.met and not attempt.is_suspect else MOST_PRACTICE_GAMES
    example = candidate.practise(goal, PRACTICE_SEED, verdict.failed > 0, most)
    if watch.taken >= watch.patience:
        return CheckReport(name=bot.name, verdict=verdict), None
    report = CheckReport(
        name=bot.name,
        verdict=verdict,
        falls_short=example.falls_short,
        summary=example.summary,
        board=example.board,
        faults=[FaultReport(**dataclasses.asdict(one), game=0) for one in example.faults],
        deaths=example.deaths,
    )
    return report, example.page("A practice game")
