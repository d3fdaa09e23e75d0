"""A final as a room sees it: its places from the bottom up, and then its top games."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

from snakery.arena.results import PlayerResult
from snakery.arena.results_folder import StoredMatch
from snakery.league.ladder.standings import Row
from snakery.views.short_names import short_names

NAME_LENGTH = 16
ONE_BY_ONE, AT_ONCE = 10, 5
"""The top ONE_BY_ONE players are revealed singly, and the rest about AT_ONCE at a time."""
TOP_GAMES = 3


def steps(players: Sequence[PlayerResult]) -> list[list[dict[str, Any]]]:
    """The rows that each press reveals, given `players` with the best first.

    Players with the same range of places are revealed together, and so are all who may be first.
    Otherwise their order would name a winner that the games have not found.
    """
    names = short_names((one.name for one in players), NAME_LENGTH)
    groups: list[list[PlayerResult]] = []
    for _, tied in itertools.groupby(players, lambda one: one.places[0] == 1 or one.places):
        if groups and sum(map(len, groups[:-1])) >= ONE_BY_ONE and len(groups[-1]) < AT_ONCE:
            groups[-1] += tied
        else:
            groups.append(list(tied))
    return [[_row(one, names[one.name]) for one in group] for group in reversed(groups)]


def top_games(players: Sequence[PlayerResult], matches: Iterable[StoredMatch]) -> list[str]:
    """For each of the first few, their game against the strongest field, or else their best."""
    ranks = {one.played_as or one.name: rank for rank, one in enumerate(players)}
    leaders = list(ranks)[:TOP_GAMES]
    offers: dict[str, list[tuple[float, float, str]]] = {name: [] for name in leaders}
    for match in matches:
        field = sum(ranks[name] for name in match.players) / len(match.players)
        for name, outcome in zip(match.players, match.outcomes, strict=True):
            if name in offers:
                offers[name].append((field, -outcome.standing.rank_key, match.replay))
    chosen: list[str] = []
    for name in leaders:
        chosen += [replay for *_, replay in sorted(offers[name]) if replay not in chosen][:1]
    return chosen[::-1]


def _row(player: PlayerResult, short_name: str) -> dict[str, Any]:
    mean = player.mean["score"]
    interval = player.interval.get("score") or (mean, mean)
    return {
        "name": short_name,
        "wholeName": player.name,
        "place": player.place,
        "places": player.places,
        "score": Row(score=mean).figures[0],
        "mean": mean,
        "interval": interval,
    }
