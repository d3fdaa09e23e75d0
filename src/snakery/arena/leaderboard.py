"""Adding the games of a contest up into its leaderboard."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from snakery.arena.match import Outcome
from snakery.arena.ratings import HeadToHead
from snakery.arena.results import PlayerResult
from snakery.arena.totals import Totals
from snakery.bots.faults import Fault
from snakery.players.limits import CpuUse
from snakery.rules.standing import Bounds, Standing, with_failures_last
from snakery.stats.intervals import Interval
from snakery.stats.significance import FixedComparison, SequentialComparison, place_ranges

Shares = list[list[float | None]]


class Leaderboard:
    """It has to be given the matches in the order of the schedule."""

    def __init__(self, names: Sequence[str], apart: bool, sequential: bool, bounds: Bounds) -> None:
        """Players who play `apart` meet by playing the same seed."""
        self.rounds, self.counted_failures_last = 0, False
        self.comparison = (SequentialComparison if sequential else FixedComparison)(len(names))
        self._names, self._apart, self._bounds = names, apart, bounds
        self._index = {name: index for index, name in enumerate(names)}
        self._totals = {name: Totals() for name in names}
        self._left_out: dict[str, Totals] = {}
        self._head_to_head = HeadToHead(len(names))
        self._rivals: dict[str, Standing] = {}
        self._round: dict[str, float] = {}

    def probation(self, name: str) -> frozenset[str]:
        return self._totals[name].probation

    def add(self, round_number: int, names: Sequence[str], outcomes: Sequence[Outcome]) -> None:
        for name, outcome in zip(names, outcomes, strict=True):
            self._rivals[name] = outcome.standing
            if outcome.output:
                self._totals[name].add_output(outcome.output, round_number + 1)
            if outcome.cpu:
                self._totals[name].cpu = outcome.cpu.plus(self._totals[name].cpu)
            if outcome.replies:
                self._totals[name].add_replies(outcome.replies, round_number + 1)
            if outcome.fault:
                self._totals[name].add_fault(outcome.fault, round_number + 1)
        if not self._apart or len(self._rivals) == len(self._names):
            self._score_rivals()
        if len(self._round) == len(self._names):
            self.comparison.add_round([self._round[name] for name in self._names])
            self._round.clear()
            self.rounds += 1

    def leave_out(self, name: str, fault: Fault, output: str) -> None:
        """List a player who could not play, below all those who did."""
        totals = self._left_out[name] = Totals()
        totals.add_fault(fault, game=0)
        totals.add_output(output, game=0)

    def output(self) -> dict[str, str]:
        everyone = self._totals | self._left_out
        return {name: totals.output for name, totals in everyone.items() if totals.output}

    def cpu(self) -> dict[str, CpuUse]:
        return {name: totals.cpu for name, totals in self._totals.items() if totals.cpu}

    def leaderboard(self, ids: Mapping[str, str | None]) -> tuple[list[PlayerResult], Shares]:
        """The players, the best first, and how often each finished ahead of each other."""
        names = sorted(self._names, key=lambda name: self._totals[name].order)
        ranking = np.array([self._index[name] for name in names], np.intp)
        # Only what agrees with the order is claimed: a quicker win does not outweigh a score.
        better = np.triu(self.comparison.better()[np.ix_(ranking, ranking)])
        tied = ~(better | better.T | np.eye(len(names), dtype=np.bool_))
        ratings = self._head_to_head.ratings()
        rows = []
        for rank, (name, places) in enumerate(zip(names, place_ranges(better), strict=True)):
            tied_with = [names[other] for other in np.flatnonzero(tied[rank]).tolist()]
            rating = ratings[ranking[rank]] if ratings else (None, None)
            rows.append(self._row(name, self._totals[name], places, tied_with, rating))
        rows += self._rows_left_out(rows)
        for row in rows:
            row.id = ids.get(row.name)
        wins = self._head_to_head.wins()[np.ix_(ranking, ranking)]
        return rows, _shares(np.pad(wins, (0, len(self._left_out))))

    def _score_rivals(self) -> None:
        """Count the games of one board, or of everyone who played one seed."""
        names, standings = list(self._rivals), list(self._rivals.values())
        if any(standing.counts_last for standing in standings):
            self.counted_failures_last = True
            standings = with_failures_last(standings)
        keys = [standing.rank_key for standing in standings]
        for name, standing in zip(names, standings, strict=True):
            self._totals[name].add(standing)
        self._round.update(zip(names, keys, strict=True))
        if len(names) > 1:
            self._head_to_head.add(self.rounds, [self._index[name] for name in names], keys)
        self._rivals.clear()

    def _row(
        self,
        name: str,
        totals: Totals,
        places: tuple[int, int],
        tied_with: list[str],
        rating: tuple[float | None, Interval | None] = (None, None),
    ) -> PlayerResult:
        return PlayerResult(
            name=name,
            places=places,
            tied_with=tied_with,
            games=totals.games,
            wins=totals.wins,
            mean=totals.means(),
            interval=totals.intervals(self._bounds),
            normalised=totals.normalised(),
            rating=rating[0],
            rating_interval=rating[1],
            ends=dict(totals.ends.most_common()),
            deaths=dict(totals.deaths.most_common()),
            faults=list(totals.faults.values()),
            moves=totals.replies.moves if totals.replies else None,
            missed_moves=totals.replies.missed if totals.replies else None,
            latency=totals.latency(),
        )

    def _rows_left_out(self, played: Sequence[PlayerResult]) -> list[PlayerResult]:
        """They get zeros, or where scores are negative less, so that any sort puts them last."""
        rows, places = [], (len(played) + 1, len(played) + len(self._left_out))
        for name, totals in self._left_out.items():
            row = self._row(name, totals, places, [one for one in self._left_out if one != name])
            row.mean = dict.fromkeys(played[0].mean if played else ("score", "length", "ticks"), 0)
            if played:
                row.normalised = dict.fromkeys(played[0].normalised, 0)
                if (lowest := played[-1].mean["score"]) < 0:
                    row.mean["score"] = lowest - 1
            rows.append(row)
        return rows


def _shares(wins: np.ndarray) -> Shares:
    met = wins + wins.T
    shares = np.round(wins / np.where(met > 0, met, np.nan), 3).tolist()
    return [[None if math.isnan(share) else share for share in row] for row in shares]
