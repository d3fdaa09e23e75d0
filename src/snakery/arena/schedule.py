"""Who plays whom. A contest is a series of rounds, in each of which everyone plays once."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from snakery.core.seeds import derive


class Match(NamedTuple):
    round: int
    table: int
    """Its number within the round."""
    seed: int
    players: tuple[int, ...]
    """In order of seat."""


def tables_in_round(players: int, seats: int) -> int:
    """Nobody sits alone at a shared board: an odd player out of pairs makes one a trio."""
    return players if seats == 1 else min(math.ceil(players / seats), players // 2)


def largest_table(players: int, seats: int) -> int:
    return math.ceil(players / tables_in_round(players, seats))


def schedule(players: int, seats: int, rounds: int, seed: int) -> Iterator[Match]:
    """With one seat, all get the same seeds. With fewer seats than players, they are mixed."""
    met = np.zeros((players, players) if 1 < seats < players else 0, np.int32)
    for number in range(rounds):
        if seats == 1:
            common = derive(seed, number)
            yield from (Match(number, player, common, (player,)) for player in range(players))
        elif tables_in_round(players, seats) == 1:
            yield Match(number, 0, derive(seed, number), _rotated(list(range(players)), number))
        else:
            for index, table in enumerate(_mix(met, seats, derive(seed, number, "tables"))):
                yield Match(number, index, derive(seed, number, index), _rotated(table, number))


def _rotated(table: list[int], turns: int) -> tuple[int, ...]:
    turns %= len(table)
    return (*table[turns:], *table[:turns])


def _mix(met: np.ndarray, seats: int, seed: int) -> list[list[int]]:
    """Tables of even size. In a drawn order, each player joins those whom it has met least."""
    players = len(met)
    count = tables_in_round(players, seats)
    room = np.array([players // count + (index < players % count) for index in range(count)])
    tables: list[list[int]] = [[] for _ in range(count)]
    familiarity = np.zeros((count, players))
    for player in sorted(range(players), key=lambda player: derive(seed, player)):
        # Measured against its average, so that a fuller table is not avoided for its size.
        size = np.array([len(table) for table in tables])
        excess = familiarity[:, player] - size * met[player].sum() / (players - 1)
        index = int(np.argmin(np.where(size < room, excess, np.inf)))
        tables[index].append(player)
        familiarity[index] += met[player]
    for table in tables:
        met[np.ix_(table, table)] += 1 - np.eye(len(table), dtype=np.int32)
    return tables
