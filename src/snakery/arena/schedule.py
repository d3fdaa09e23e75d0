"""Who plays whom. A contest is a series of rounds, in each of which everyone plays once."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from snakery.core.seeds import derive

ENDLESS = 10**18
"""A number of rounds for a schedule that its reader ends."""


class Match(NamedTuple):
    round: int
    table: int
    """Its number within the round."""
    seed: int
    players: tuple[int, ...]
    """The players' indices, in order of seat."""


def tables_in_round(players: int, seats: int) -> int:
    """Nobody sits alone at a shared board: an odd player out of pairs makes one a trio."""
    return players if seats == 1 else min(math.ceil(players / seats), players // 2)


def largest_table(players: int, seats: int) -> int:
    return math.ceil(players / tables_in_round(players, seats))


def schedule(players: int, seats: int, rounds: int, seed: int, first: int = 0) -> Iterator[Match]:
    """The matches from round `first` on.

    With one seat, all get the same seeds. With fewer seats than players, they are mixed.
    """
    tables = tables_in_round(players, seats)
    if seats > 1 and tables > 1:
        met = np.zeros((players, players), np.int32)
        for number in range(rounds):  # each round's seating depends on all those before it
            mixed = mix(met, seats, derive(seed, number, "tables"))
            for index, table in enumerate(mixed if number >= first else ()):
                yield Match(number, index, derive(seed, number, index), rotated(table, number))
    elif players:
        everyone = list(range(players))
        for number in range(first, rounds):
            common = derive(seed, number)
            if seats == 1:
                yield from (Match(number, player, common, (player,)) for player in everyone)
            else:
                yield Match(number, 0, common, rotated(everyone, number))


def rotated(table: list[int], turns: int) -> tuple[int, ...]:
    turns %= len(table)
    return (*table[turns:], *table[:turns])


def mix(met: np.ndarray, seats: int, seed: int) -> list[list[int]]:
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
