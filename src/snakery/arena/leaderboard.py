"""Adding the games of a contest up into its leaderboard, with totals and ratings."""

import dataclasses
import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from operator import attrgetter

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from snakery.arena.match import Outcome
from snakery.arena.results import FaultReport, Latency, PlayerResult
from snakery.bots.faults import Fault
from snakery.bots.output import both_ends
from snakery.players.handins import Student
from snakery.players.limits import LOADING, MOVING, STRIKES, CpuUse
from snakery.players.seats import Replies
from snakery.rules.standing import Bounds, Standing, with_failures_last
from snakery.sequential import SequentialComparison
from snakery.stats import (
    NOT_NEGATIVE,
    Comparison,
    FixedComparison,
    Interval,
    mean_interval,
    place_ranges,
    t_quantile,
)

MAX_FAULT_REPORTS = 20
CENTRE = 1000
POINTS = 400 / math.log(10)
BLOCKS = 10
MOST_FITTING_STEPS = 10_000

Shares = list[list[float | None]]


class Faults(Struct):
    games: int
    """How many games the player failed in, or missed a move in."""
    first: str
    """What went wrong the first time, and where."""


class Leaderboard:
    """Adds up a contest's matches, which it has to be given in the order of the schedule."""

    def __init__(
        self,
        names: Sequence[str],
        apart: bool,
        comparison: Comparison,
        bounds: Bounds,
        key: Callable[[Standing], float] = attrgetter("rank_key"),
    ) -> None:
        """Players are compared by the `key` of their standings.

        If they play `apart`, each alone on a board, those with the same seed count as rivals.
        """
        self.rounds, self.counted_failures_last = 0, False
        self.comparison, self._key = comparison, key
        self._names, self._apart, self._bounds = names, apart, bounds
        self._index = {name: index for index, name in enumerate(names)}
        self._totals = {name: Totals() for name in names}
        self._left_out: dict[str, Totals] = {}
        self._head_to_head = HeadToHead(len(names))
        self._rivals: dict[str, Standing] = {}
        self._round: dict[str, float] = {}

    @classmethod
    def of_contest(
        cls, names: Sequence[str], apart: bool, until_clear: bool, bounds: Bounds
    ) -> "Leaderboard":
        kind = SequentialComparison if until_clear else FixedComparison
        return cls(names, apart, kind(len(names)), bounds)

    def faults(self) -> dict[str, Faults]:
        """The faults of each player who has failed or missed a move."""
        return {
            name: Faults(totals.faulty_games, totals.first_fault)
            for name, totals in self._totals.items()
            if totals.faulty_games
        }

    def probation(self, name: str) -> frozenset[str]:
        return self._totals[name].probation

    def add(self, round_number: int, names: Sequence[str], outcomes: Sequence[Outcome]) -> None:
        for name, outcome in zip(names, outcomes, strict=True):
            self._rivals[name] = outcome.standing
            if outcome.faults or (outcome.replies and outcome.replies.missed):
                self._totals[name].add_faulty_game(outcome.faults)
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

    def leaderboard(
        self, students: Mapping[str, Sequence[Student]]
    ) -> tuple[list[PlayerResult], Shares]:
        """The players, the best first, and how often each finished ahead of each other."""
        names = sorted(self._names, key=lambda name: self._totals[name].order)
        ranking = np.array([self._index[name] for name in names], np.intp)
        # Only what agrees with the order is claimed: a quicker win does not outweigh a score.
        better = np.triu(self.comparison.better()[np.ix_(ranking, ranking)])
        tied = ~(better | better.T | np.eye(len(names), dtype=np.bool_))
        ratings = self._head_to_head.ratings()
        rows = []
        for rank, (name, places) in enumerate(zip(names, place_ranges(better), strict=True)):
            rows.append(row := self._totals[name].result(name, places, self._bounds))
            row.tied_with = [names[other] for other in np.flatnonzero(tied[rank]).tolist()]
            if ratings:
                row.rating, row.rating_interval = ratings[ranking[rank]]
        rows += self._rows_left_out(rows)
        for row in rows:
            row.name_students(students.get(row.name, ()))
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
        self._round.update(zip(names, map(self._key, standings), strict=True))
        if len(names) > 1:
            self._head_to_head.add(self.rounds, [self._index[name] for name in names], keys)
        self._rivals.clear()

    def _rows_left_out(self, played: Sequence[PlayerResult]) -> list[PlayerResult]:
        """The rows of those who could not play, with figures that any sort puts last.

        They get zeros, or a score below the lowest if that is negative.
        """
        rows, places = [], (len(played) + 1, len(played) + len(self._left_out))
        for name, totals in self._left_out.items():
            rows.append(row := totals.result(name, places, self._bounds))
            row.tied_with = [one for one in self._left_out if one != name]
            row.mean = dict.fromkeys(played[0].mean if played else ("score", "length", "ticks"), 0)
            if played:
                row.normalised = dict.fromkeys(played[0].normalised, 0)
                if (lowest := played[-1].mean["score"]) < 0:
                    row.mean["score"] = lowest - 1
        return rows


def _shares(wins: np.ndarray) -> Shares:
    met = wins + wins.T
    shares = np.round(wins / np.where(met > 0, met, np.nan), 3).tolist()
    return [[None if math.isnan(share) else share for share in row] for row in shares]


class Totals:
    """One player's running totals, in memory that does not grow with the number of games."""

    def __init__(self) -> None:
        self.games = self.wins = self.faulty_games = 0
        self.first_fault = ""
        self.ends: Counter[str] = Counter()
        self.deaths: Counter[str] = Counter()
        self.faults: dict[object, FaultReport] = {}
        self.probation: frozenset[str] = frozenset()
        """The phases in which it has run out of time too often."""
        self.output = ""
        self.cpu: CpuUse | None = None
        self.replies: Replies | None = None
        self._sums: dict[str, float] = {}
        self._first: dict[str, float] = {}
        self._squares: dict[str, float] = {}
        """The summed squares of the gaps to the first value, so that equal values give 0."""
        self._normalised: dict[str, float] = {}
        self._ticks_to_win = 0.0
        self._timeouts: Counter[str] = Counter()

    def add(self, standing: Standing) -> None:
        self.games += 1
        self.wins += standing.won
        self.ends[standing.end or "limit"] += 1
        if standing.end == "won":
            self._ticks_to_win += standing.measures["ticks"]
        for cause, count in standing.deaths.items():
            self.deaths[cause] += count
        for name, value in standing.measures.items():
            self._sums[name] = self._sums.get(name, 0) + value
            distance = value - self._first.setdefault(name, value)
            self._squares[name] = self._squares.get(name, 0) + distance * distance
        for name, value in standing.normalised.items():
            self._normalised[name] = self._normalised.get(name, 0) + value

    def add_output(self, output: str, game: int) -> None:
        if self.output:
            output = "\n" * (self.output[-1] != "\n") + f"[game {game}]\n{output}"
        self.output = both_ends({0: self.output + output})[0]

    def add_replies(self, replies: Replies, game: int) -> None:
        self.replies = self.replies or Replies()
        self.replies.add(replies)
        for fault in replies.faults:
            self.add_fault(fault, game)

    def latency(self) -> Latency | None:
        if not (self.replies and (counts := self.replies.latencies)):
            return None
        times, moves = sorted(counts), sum(counts.values())
        so_far = list(accumulate(counts[time] for time in times))
        median, slow = (times[bisect_left(so_far, share * moves)] for share in (0.5, 0.95))
        return Latency(median, slow, times[-1])

    def add_faulty_game(self, faults: Sequence[Fault]) -> None:
        self.faulty_games += 1
        self.first_fault = self.first_fault or (faults[0].reason if faults else "no move")

    def add_fault(self, fault: Fault, game: int) -> None:
        key = fault.key
        if key in self.faults:
            self.faults[key].count += 1
        elif len(self.faults) < MAX_FAULT_REPORTS:
            self.faults[key] = FaultReport(**dataclasses.asdict(fault), game=game)
        if fault.kind == "timeout":
            self._timeouts[MOVING if fault.tick else LOADING] += 1
            self.probation = frozenset(p for p, n in self._timeouts.items() if n >= STRIKES)

    @property
    def order(self) -> tuple[float, float]:
        """A sort key with the best first: a higher mean score, then fewer moves to a full board."""
        full_boards = self.ends["won"]
        return -self._sums["score"], self._ticks_to_win / full_boards if full_boards else math.inf

    def result(self, name: str, places: tuple[int, int], bounds: Bounds) -> PlayerResult:
        return PlayerResult(
            name=name,
            places=places,
            tied_with=[],
            games=self.games,
            wins=self.wins,
            mean=self.means(),
            interval=self.intervals(bounds),
            normalised={part: total / self.games for part, total in self._normalised.items()},
            ends=dict(self.ends.most_common()),
            deaths=dict(self.deaths.most_common()),
            faults=list(self.faults.values()),
            moves=self.replies.moves if self.replies else None,
            missed_moves=self.replies.missed if self.replies else None,
            latency=self.latency(),
        )

    def means(self) -> dict[str, float]:
        return {name: total / self.games for name, total in self._sums.items()}

    def intervals(self, possible: Mapping[str, Interval]) -> dict[str, Interval]:
        if self.games < 2:
            return {}
        intervals = {}
        for name, mean in self.means().items():
            squares = self._squares[name]
            squares -= min(squares, self.games * (mean - self._first[name]) ** 2)
            bounds = possible.get(name, NOT_NEGATIVE)
            intervals[name] = mean_interval(mean, squares / (self.games - 1), self.games, bounds)
        return intervals


class HeadToHead:
    """Wins between pairs, a draw counting half, kept in blocks of rounds for a jackknife."""

    def __init__(self, players: int) -> None:
        self._blocks = np.zeros((BLOCKS, players, players), np.float32)
        self._rounds = 0

    def add(self, round_number: int, players: list[int], scores: list[float]) -> None:
        shares = (np.sign(np.subtract.outer(scores, scores)) + 1) / 2
        np.fill_diagonal(shares, 0)
        self._blocks[round_number % BLOCKS][np.ix_(players, players)] += shares
        self._rounds = round_number + 1

    def wins(self) -> NDArray[np.float64]:
        return np.asarray(self._blocks.sum(axis=0, dtype=np.float64))

    def ratings(self) -> list[tuple[float, Interval]] | None:
        """Each player's Bradley-Terry rating on the Elo scale, with its 95% interval."""
        wins, blocks = self.wins(), min(BLOCKS, self._rounds)
        if blocks < 2 or len(wins) < 2:
            return None
        strengths = _fit(wins, None)
        without = np.array([_fit(wins - block, strengths) for block in self._blocks[:blocks]])
        variances = (blocks - 1) * without.var(axis=0)
        # A player that always wins or loses varies little between blocks, yet is least well known.
        chance = 1 / (1 + np.exp(np.subtract.outer(strengths, strengths)))
        information = (_with_prior(wins + wins.T, 2) * chance * (1 - chance)).sum(axis=1)
        floor = (1 - 1 / len(wins)) ** 2 / information
        margins = POINTS * t_quantile(blocks) * np.sqrt(np.maximum(variances, floor))
        ratings = CENTRE + POINTS * strengths
        return [
            (round(rating, 1), (round(rating - margin, 1), round(rating + margin, 1)))
            for rating, margin in zip(ratings.tolist(), margins.tolist(), strict=True)
        ]


def _with_prior(counts: NDArray[np.float64], times: int = 1) -> NDArray[np.float64]:
    """One drawn game for each player, spread over the field, keeps every rating finite."""
    return counts + times * (1 - np.eye(len(counts))) / 2 / (len(counts) - 1)


def _fit(wins: NDArray[np.float64], start: NDArray[np.float64] | None) -> NDArray[np.float64]:
    """The most likely log-strengths, by the iterative spectral method of Maystre and Grossglauser.

    Each step finds the stationary distribution of a Markov chain that moves from losers to winners.
    Stored ratings depend on when the steps stop.
    """
    players, losses = len(wins), _with_prior(wins).T
    strengths = np.zeros(players) if start is None else start
    for step in range(MOST_FITTING_STEPS):
        weights = np.exp(strengths)
        rates = losses / np.add.outer(weights, weights)
        balance = (rates - np.diag(rates.sum(axis=1))).T
        # Only their ratios matter, so the last player's share is taken as 1.
        shares = np.log(np.append(np.linalg.solve(balance[:-1, :-1], -balance[:-1, -1]), 1))
        before, strengths = strengths, shares - shares.mean()
        if step and np.abs(strengths - before).sum() <= 1e-6 * players**2:
            break
    return strengths
