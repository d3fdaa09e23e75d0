"""95% confidence intervals, and the tests that tell players apart.

An interval is clipped to the values that its quantity can take.

The tests have a 5% risk of separating any two equal players. Every round gives each pair a
difference in score. If two players are equally good, its sign is a coin toss whatever its size. The
tests assume nothing more, so they hold for coarse scores too.
"""

import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

RISK = 0.05

Numbers = NDArray[np.float64]
Interval = tuple[float, float]
ANY: Interval = (-math.inf, math.inf)
NOT_NEGATIVE: Interval = (0.0, math.inf)


def t_quantile(samples: int) -> float:
    """The half-width of an interval, in standard errors."""
    from scipy.special import stdtrit

    return float(stdtrit(samples - 1, 1 - RISK / 2))


def t_interval(value: float, error: float, samples: int, possible: Interval = ANY) -> Interval:
    """Student's interval round an estimate with this standard error."""
    margin = t_quantile(samples) * error
    lowest, highest = possible if possible[0] <= value <= possible[1] else ANY
    return max(lowest, value - margin), min(highest, value + margin)


def mean_interval(mean: float, variance: float, samples: int, possible: Interval = ANY) -> Interval:
    """The interval of a mean, from the variance of its two or more samples."""
    lowest, highest = possible
    if variance > 0 or math.isinf(highest - lowest) or not lowest <= mean <= highest:
        return t_interval(mean, math.sqrt(variance / samples), samples, possible)
    # Samples that all agree do not prove that every other one would.
    _, unseen = share_interval(0, samples)
    return mean - unseen * (mean - lowest), mean + unseen * (highest - mean)


def ratio_interval(numerator: Numbers, denominator: Numbers, possible: Interval = ANY) -> Interval:
    """The interval of one sample's total divided by another's, by the delta method."""
    total = float(denominator.sum())
    ratio = float(numerator.sum()) / total
    spread = float(np.std(numerator - ratio * denominator, ddof=1))
    error = spread * math.sqrt(len(denominator)) / abs(total)
    return t_interval(ratio, error, int(np.count_nonzero(denominator)), possible)


def share_interval(count: int, total: int) -> Interval:
    """The exact interval of Clopper and Pearson, which has width even at none and at all."""
    from scipy.special import betaincinv

    low = betaincinv(count, total - count + 1, RISK / 2) if count else 0
    high = betaincinv(count + 1, total - count, 1 - RISK / 2) if count < total else 1
    return float(low), float(high)


FEWEST_ROUNDS = 6
"""With fewer, even winning every round is more than 5% likely by chance."""
MAX_BLOCKS = 1000
"""A longer contest sums its rounds into this many blocks, to bound its memory."""
SIZE_STEPS = 50
"""The exact test rounds each difference to one of this many sizes, to bound its cost."""
NORMAL_TAIL_FACTOR = 3.18
"""A sum with random signs exceeds a threshold at most this many times as often as a normal variable
does (Bentkus and Dzindzalieva, 2015)."""

Pairs = NDArray[np.bool_]


class Comparison(ABC):
    """Compares all pairs of players, in memory that does not grow with the number of rounds."""

    @abstractmethod
    def add_round(self, scores: Sequence[float]) -> None: ...

    @abstractmethod
    def better(self) -> Pairs:
        """`[a, b]` says that a is clearly better than b."""

    def settled(self, top: int) -> bool:
        """Whether each of the first `top` players is clearly better than all below it."""
        beaten = sorted(self.better().sum(axis=1).tolist(), reverse=True)
        return all(count == len(beaten) - 1 - place for place, count in enumerate(beaten[:top]))


class FixedComparison(Comparison):
    """For a number of rounds that was chosen in advance: an exact sign-flip test of each pair."""

    def __init__(self, players: int) -> None:
        # The sum of several rounds has a random sign too, so long contests are kept in blocks.
        self._blocks = np.zeros((MAX_BLOCKS, players))
        self._block_size, self._rounds = 1, 0

    def add_round(self, scores: Sequence[float]) -> None:
        if self._rounds == MAX_BLOCKS * self._block_size:
            merged = self._blocks[::2] + self._blocks[1::2]
            self._blocks = np.concatenate([merged, np.zeros_like(merged)])
            self._block_size *= 2
        self._blocks[self._rounds // self._block_size] += scores
        self._rounds += 1

    def better(self) -> Pairs:
        return clearly_better(self._blocks[: math.ceil(self._rounds / self._block_size)].T)


def clearly_better(scores: Numbers) -> Pairs:
    """Test every pair of rows. Two players are compared in the columns where neither has NaN."""
    players, columns = scores.shape
    if columns < FEWEST_ROUNDS or players < 2:
        return np.zeros((players, players), np.bool_)
    from scipy.special import betainc, ndtr  # A short run is spared this slow import.

    present = (~np.isnan(scores)).astype(np.float64)
    scores, shared = np.nan_to_num(scores), (present @ present.T).clip(2)

    def differences(a: int, b: int | slice = slice(None)) -> Numbers:
        return np.asarray((scores[a] - scores[b]) * present[a] * present[b])

    rows = map(differences, range(players))
    totals, spread = np.stack([(row.sum(1), np.linalg.norm(row, axis=1)) for row in rows], axis=1)
    lead = totals.clip(0) / np.where(spread > 0, spread, np.inf)
    by_t_test = betainc((shared - 1) / 2, 0.5, (1 - lead**2 / shared).clip(0))
    at_most = 2 * NORMAL_TAIL_FACTOR * ndtr(-lead)
    exactly = functools.cache(lambda a, b: sign_flip_chance(differences(a, b)))

    def passing(risks: Numbers) -> Pairs:
        """The exact test is slow, so it is asked only where the quick ones leave a doubt."""
        passed = (by_t_test <= risks) & (risks >= 2.0 ** (1 - shared))
        for a, b in np.argwhere(passed & (at_most > risks)).tolist():
            passed[a, b] = exactly(a, b) <= risks[a, b]
        return np.asarray(passed)

    return step_down(players, passing)


def step_down(players: int, passing: Callable[[Numbers], Pairs]) -> Pairs:
    """Share the risk among the pairs as Ryan (1960) does, and return those that pass their test.

    A group of equal players gets a share of the risk in proportion to its size, and spreads it over
    its pairs. Two players' group can hold only those who are still tied with both, so each pair
    that is told apart leaves more of the risk for the closer ones.
    """
    better = np.zeros((players, players), np.bool_)
    while True:
        tied = (~(better | better.T)).astype(np.float32)
        group = np.maximum(tied @ tied, 2).astype(np.float64)
        found = passing(np.where(tied, 2 * RISK / (players * (group - 1)), -1.0))
        if not found.any():
            return better
        better |= found


def sign_flip_chance(differences: Numbers) -> float:
    """The chance that random signs would give these sizes a total as far from zero."""
    steps = np.rint(differences * (SIZE_STEPS / np.abs(differences).max())).astype(np.int64)
    losses = -int(steps[steps < 0].sum())
    ways = np.zeros(losses + 1)  # how many choices of signs lose each total, up to the one seen
    ways[0] = 1
    sizes = np.abs(steps[steps != 0]).tolist()
    for size in sizes:
        ways[size:] += ways[:-size]
    return float(ways.sum()) * 2.0 ** (1 - len(sizes))


def place_ranges(better: Pairs) -> list[tuple[int, int]]:
    """The best and the worst place that is open to each player, for players in ranked order."""
    # They are widened where need be, so that no range reads better than that of one ranked above.
    best = np.minimum.accumulate(1 + better.sum(axis=0)[::-1])[::-1]
    worst = np.maximum.accumulate(len(better) - better.sum(axis=1))
    return list(zip(best.tolist(), worst.tolist(), strict=True))
