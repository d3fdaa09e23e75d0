"""Who plays whom. A contest is a series of rounds, in each of which everyone plays once."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from snakery.core.seeds import derive

T = TypeVar("T")

ENDLESS = 10**18
"""The number of rounds to ask for when the caller will decide when to stop."""


class Match(NamedTuple):
    round: int
    table: int
    """Its number within the round."""
    seed: int
    players: tuple[int, ...]
    """The players' indices, in order of seat."""
    stand_in: int | None = None
    """The rival of a player who has the bye. This game counts only for that player."""
    opponents: tuple[int, ...] = ()
    """The opponents of a player in a comparison. The game does not count for them."""

    @property
    def uncounted(self) -> tuple[int, ...]:
        return self.opponents if self.stand_in is None else (self.stand_in,)

    @property
    def seated(self) -> tuple[int, ...]:
        others = self.uncounted
        return rotated([*self.players, *others], self.seed) if others else self.players


def has_bye(players: int, seats: int) -> bool:
    """Whether duels leave one player over. It duels a stand-in, so that all play equally often."""
    return seats == 2 < players and players % 2 == 1


def tables_in_round(players: int, seats: int) -> int:
    return math.ceil(players / seats)


def largest_table(players: int, seats: int) -> int:
    return math.ceil(players / tables_in_round(players, seats))


def schedule(
    players: int, seats: int, rounds: int, seed: int, first: int = 0, byes: bool = True
) -> Iterator[Match]:
    """The matches from round `first` on.

    With one seat, every player gets the same seeds. With fewer seats than players, they are mixed
    anew in each round. Without `byes`, as in older results folders, the odd player out of duels
    joins a board of three.
    """
    byes = byes and has_bye(players, seats)
    if 1 < seats < players and (byes or players > 3):
        met = np.zeros((players, players), np.int32)
        for number in range(rounds):  # Each round's seating depends on all those before it.
            matches = _mixed_round(met, seats, number, seed, number % players if byes else None)
            yield from matches if number >= first else ()
    elif players:
        everyone = list(range(players))
        for number in range(first, rounds):
            common = derive(seed, number)
            if seats == 1:
                yield from (Match(number, player, common, (player,)) for player in everyone)
            else:
                yield Match(number, 0, common, rotated(everyone, number))


def paired(is_duel: bool, opponents: int, seats: int, rounds: int, seed: int) -> Iterator[Match]:
    """The matches that compare players 0 and 1, so that neither has more luck than the other.

    They duel twice from each start. Or else each gets the same start, seat and opponents, who are
    drawn from the players after them.
    """
    for number in range(rounds):
        if is_duel:
            yield Match(number, 0, derive(seed, number // 2), rotated([0, 1], number))
            continue
        start = derive(seed, number)
        drawn = sorted(range(2, 2 + opponents), key=lambda one: derive(start, "opponent", one))
        for player in (0, 1):
            yield Match(number, player, start, (player,), opponents=tuple(drawn[: seats - 1]))


def position_for(seed: int, positions: Sequence[T]) -> T:
    return positions[derive(seed, "position") % len(positions)]


def _mixed_round(
    met: np.ndarray, seats: int, number: int, seed: int, bye: int | None
) -> list[Match]:
    others = [player for player in range(len(met)) if player != bye]
    among = met[np.ix_(others, others)]
    mixed = mix(among, seats, derive(seed, number, "tables"))
    met[np.ix_(others, others)] = among
    tables = [rotated([others[one] for one in table], number) for table in mixed]
    matches = [Match(number, n, derive(seed, number, n), table) for n, table in enumerate(tables)]
    if bye is not None:
        turn = others[number // len(met) % len(others)]
        matches.append(Match(number, len(tables), derive(seed, number, len(tables)), (bye,), turn))
    return matches


def rotated(table: list[int], turns: int) -> tuple[int, ...]:
    turns %= len(table)
    return (*table[turns:], *table[:turns])


def mix(met: np.ndarray, seats: int, seed: int) -> list[list[int]]:
    """Split the players into tables of nearly equal size, and count the meetings in `met`.

    In a drawn order, each player joins those whom it has met least.
    """
    players = len(met)
    count = players if seats == 1 else min(tables_in_round(players, seats), players // 2)
    room = np.array([players // count + (index < players % count) for index in range(count)])
    tables: list[list[int]] = [[] for _ in range(count)]
    familiarity = np.zeros((count, players))
    for player in sorted(range(players), key=lambda player: derive(seed, player)):
        # Meetings are measured against the player's average, or fuller tables would be avoided.
        size = np.array([len(table) for table in tables])
        excess = familiarity[:, player] - size * met[player].sum() / (players - 1)
        index = int(np.argmin(np.where(size < room, excess, np.inf)))
        tables[index].append(player)
        familiarity[index] += met[player]
    for table in tables:
        met[np.ix_(table, table)] += 1 - np.eye(len(table), dtype=np.int32)
    return tables
