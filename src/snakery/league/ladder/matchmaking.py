"""Who plays next: new versions first, and then those whose places are least settled.

That order decides only who is in a round. The arena's schedule then mixes them without regard to
strength, so everyone meets the same kind of opponents and mean scores can be compared.
"""

import random
import statistics
from collections.abc import Mapping, Sequence

import numpy as np

from snakery.arena.schedule import mix
from snakery.league.ladder.records import Contender

FIRST_GAMES = 20
"""A version is new until it has played this many."""
QUICK_SECONDS = 0.25
SLOW_FACTOR = 4
"""A bot is slow if it takes this many times as long as the median, and more than QUICK_SECONDS."""


def allowance(field: Sequence[Contender]) -> float:
    """The seconds that a bot may take in a game without counting as slow."""
    return max(QUICK_SECONDS, SLOW_FACTOR * statistics.median(c.record.cost for c in field))


def slow_ones(field: Sequence[Contender], times: Mapping[str, float]) -> set[Contender]:
    """The slow bots. `times` has their seconds in unfinished games, so that none need end first."""
    most = allowance(field) if field else 0
    return {c for c in field if max(c.record.cost, times.get(c.contestant.name, 0)) > most}


def allowed_to_play(field: Sequence[Contender], chance: random.Random) -> list[Contender]:
    """Those who may play now, in a pool that can neither watch nor pause a game.

    A new bot has one game at a time. Slow bots play fewer games, in proportion to their slowness,
    so that each student gets the same share of the machine.
    """
    most = allowance(field)
    return [
        one
        for one in field
        if (one.record.games and one.record.cost <= most)
        or (not one.boards and chance.random() * one.record.cost <= most)
    ]


def deal_round(
    free: Sequence[Contender], seats: int, boards: int, chance: random.Random
) -> list[list[Contender]]:
    """Fill up to `boards` boards. A player is at one of them at most."""
    if len(free) < min(2, seats):
        return []
    free = sorted(free, key=lambda one: _urgency(one, chance))
    chosen = free[: min(boards, max(1, len(free) // seats)) * seats]
    chance.shuffle(chosen)
    if len(chosen) == 1:
        return [chosen]
    met = np.array([[one.met[rival.version.player] for rival in chosen] for one in chosen])
    tables = [[chosen[n] for n in table] for table in mix(met, seats, chance.getrandbits(64))]
    for table in tables:
        for one in table:
            one.met.update(rival.version.player for rival in table if rival is not one)
    return tables


def _urgency(one: Contender, chance: random.Random) -> tuple[int, float]:
    """A random sort key that favours new versions, and then those whose places are least sure."""
    played, counted = one.record.games + one.boards, len(one.record.scores) + one.boards
    return min(played, FIRST_GAMES), chance.expovariate(one.open_places / (counted + 1))
