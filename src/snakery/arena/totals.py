"""One player's running totals, in memory that does not grow with the number of games."""

import dataclasses
import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from itertools import accumulate

from snakery.arena.results import FaultReport, Latency
from snakery.bots.faults import Fault
from snakery.bots.output import both_ends
from snakery.players.limits import LOADING, MOVING, STRIKES, CpuUse
from snakery.players.seats import Replies
from snakery.rules.standing import Standing
from snakery.stats.intervals import NOT_NEGATIVE, Interval, mean_interval

MAX_FAULT_REPORTS = 20


class Totals:
    def __init__(self) -> None:
        self.games = self.wins = 0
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
        """Of the distances from the first value, so that equal values give exactly zero."""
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
        """The best sorts first: the higher mean score, and then the fewer moves to a full board."""
        full_boards = self.ends["won"]
        return -self._sums["score"], self._ticks_to_win / full_boards if full_boards else math.inf

    def means(self) -> dict[str, float]:
        return {name: total / self.games for name, total in self._sums.items()}

    def normalised(self) -> dict[str, float]:
        return {name: total / self.games for name, total in self._normalised.items()}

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
