"""Who plays next. New versions come first, and then those whose places are least settled.

Need decides only who is in a round. The arena's schedule then mixes them without regard to
strength, so everyone meets the same kind of opponents and mean scores can be compared.
"""

import random
import statistics
from collections.abc import Sequence

import numpy as np

from snakery.arena.schedule import mix
from snakery.league.ladder.records import Contender

FIRST_GAMES = 20
"""A version is new until it has played this many."""
QUICK_SECONDS = 0.5
SLOW_FACTOR = 4
"""A bot is slow if it takes this many times as long as most do, and is not quick."""


def deal_round(
    field: Sequence[Contender], seats: int, boards: int, chance: random.Random
) -> list[list[Contender]]:
    """Fill up to `boards` boards. A player is at one of them at most."""
    allowance = max(QUICK_SECONDS, SLOW_FACTOR * statistics.median(c.record.cost for c in field))
    free = [one for one in field if _is_free(one, allowance, chance)]
    if len(free) < min(2, seats):
        return []
    free.sort(key=lambda one: _urgency(one, chance))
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


def _is_free(one: Contender, allowance: float, chance: random.Random) -> bool:
    """A slow bot plays as much less often as it is slower, and at one board at a time."""
    cost = one.record.cost
    if cost <= allowance and one.record.games:
        return True
    return not one.boards and chance.random() * cost <= allowance


def _urgency(one: Contender, chance: random.Random) -> tuple[int, float]:
    """Sorting by this draws players in proportion to what one more game would tell of them."""
    played, counted = one.record.games + one.boards, len(one.record.scores) + one.boards
    return min(played, FIRST_GAMES), chance.expovariate(one.open_places / (counted + 1))
