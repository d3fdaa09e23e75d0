"""Playing one game in a pool's process, which is sent all that the game needs."""

import math
from typing import NamedTuple

from snakery.agents.built_in import AGENTS
from snakery.arena.field import MAX_WORKERS
from snakery.arena.match import Fixture, Outcome, Referee
from snakery.arena.schedule import Match
from snakery.bots.faults import Fault
from snakery.errors import InputError
from snakery.league.bot_files import BotFiles
from snakery.league.confined import private_copies
from snakery.league.rules import Rules
from snakery.parallel.fair import FairPool
from snakery.players.player import AgentPlayer, Player
from snakery.prints import SeatPrints


class Contestant(NamedTuple):
    name: str
    files: BotFiles | None = None
    agent: str = ""
    """A built-in agent plays if there are no files. No text is ever resolved as a PLAYER."""
    probation: frozenset[str] = frozenset()


class GameSetup(NamedTuple):
    """Everything that a pool's process needs to play one game."""

    contestants: list[Contestant]
    """They are in order of seat."""
    seed: int
    patience: float = math.inf
    """The seconds that each bot may take. Only a game that counts for nothing is cut short."""


class Played(NamedTuple):
    outcomes: list[Outcome]
    replay: bytes
    prints: SeatPrints
    waited: list[float]
    """The seconds that each seat's bot worked or slept."""


def with_partners(rules: Rules, contestants: list[Contestant]) -> list[Contestant]:
    return contestants + [Contestant(one, agent=one) for one in rules.partners(len(contestants))]


def with_partners_if_needed(rules: Rules, contestants: list[Contestant]) -> list[Contestant]:
    """Add practice opponents only if there would be no game without them."""
    is_enough = len(contestants) >= max(2, rules.runner.seats[0])
    return contestants if is_enough else with_partners(rules, contestants)


def play(rules: Rules, setup: GameSetup) -> Played:
    referee = _referee(rules, setup)
    match = Match(0, 0, setup.seed, tuple(range(len(referee.players))))
    result = referee.play(Fixture(match, tuple(one.probation for one in setup.contestants)))
    waited = [one.cpu.seconds if one.cpu else 0 for one in result.outcomes]
    return Played(result.outcomes, result.replay or b"", result.prints, waited)


def hold_trial(rules: Rules, setup: GameSetup) -> Fault | None:
    """Why the first contestant could take no seat in a contest, if that is so."""
    referee = _referee(rules, setup)
    try:
        referee.warm_up(len(setup.contestants))
    except InputError as error:
        if referee.players[0].is_bot:
            raise
        return Fault("exception", str(error), "Remove this agent.")
    failure = referee.hold_trial(0) if referee.players[0].is_bot else None
    return failure.fault if failure else None


def open_pool(rules: Rules, cores: int, bots_each: int) -> FairPool:
    """A pool for games of `bots_each` bots. Threads cannot share a custom mode's Python."""
    return FairPool((rules,), cores, MAX_WORKERS // bots_each, threads=not rules.runner.in_process)


def warm_up(rules: Rules) -> None:
    """Load the compiled code now, so that every process that is forked later has it."""
    practice = with_partners(rules, [])
    agents = [_player(rules, one, 0).new_agent() for one in practice]
    rules.runner.warm_up(list(filter(None, agents)), len(practice), by_ticks=True)


def _referee(rules: Rules, setup: GameSetup) -> Referee:
    players = [_player(rules, one, setup.patience) for one in setup.contestants]
    return Referee(rules.runner, players, rules.limits, record=True, partners=[])


def _player(rules: Rules, contestant: Contestant, patience: float) -> Player:
    if contestant.files:
        return private_copies().player(rules, contestant.name, contestant.files, patience)
    agent = AGENTS[contestant.agent]
    return AgentPlayer(contestant.name, agent, agent.defaults)
