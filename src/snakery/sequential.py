"""Is A better than B? These tests may be looked at after every game, and keep their risk.

They test by betting (Shafer, 2021). A gambler starts with 1, and before each round stakes part of
it on A's lead. If A is no better the bets are at best fair, and by Ville's inequality the chance
that the gambler ever reaches 1 / risk is at most that risk.

Any score may be an array, for as many tests at once.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from snakery.stats import RISK, Comparison, Interval, Pairs, step_down, t_quantile

Values = Any
"""A number, or an array of them."""

MOST_STAKED = 0.9
"""The share of its wealth that the gambler may lose in one round."""
PRIOR_ROUNDS = 40
"""The first guess at the spread has the weight of this many rounds."""
EARLY_SPREAD = 30
"""The spread that the first bet allows for, as a multiple of the margin."""
USUAL_MARGIN = 0.22
"""The default margin, in standard deviations of a score. Equals then need about 300 games each."""
LEAST_MARGIN = 0.02
"""The smallest margin, as a share of the scores' range, so that very steady players finish too."""
CAUTION = 0.7
"""A margin that is estimated may be too large, so its verdict gets only this share of the risk."""
WIDENING = 1.15
"""A test stops when its data are extreme, so even a usual 95% interval has to be widened."""
FEWEST_FOR_INTERVAL = 5
"""Fewer starts say too little of how much the scores vary."""
TINY = 1e-100


class Evidence:
    """The evidence that the mean lead is above zero, as the logarithm of the gambler's wealth."""

    def __init__(self) -> None:
        self.log_wealth: Values = 0.0
        self._rounds = 0
        self._sum: Values = 0.0
        self._squares: Values = 0.0
        self._shortfalls: Values = 0.0

    def add(self, lead: Values, aim: Values, spread: Values, reach: Values) -> None:
        """Settle the bet on one round, whose lead is at most `reach` from zero.

        The stake is Kelly's for a mean lead of `aim`, which makes this as quick as Wald's test. It
        is raised if the mean is clearly larger. `spread` is a guess at the size of a lead.
        """
        rounds = max(1, self._rounds)
        scatter = np.maximum(self._squares - self._sum**2 / rounds, 0)
        clear_lead = (self._sum - 2 * np.sqrt(scatter + spread**2)) / rounds
        # Shortfalls count for more than windfalls, so that it bets less where they are the larger.
        squares = self._squares / 2 + self._shortfalls
        square = (squares + PRIOR_ROUNDS * spread**2) / (self._rounds + PRIOR_ROUNDS)
        kelly = np.maximum(aim, clear_lead) / (square + TINY)
        stake = np.minimum(kelly, MOST_STAKED / (reach + TINY))
        self.log_wealth = self.log_wealth + np.log1p(stake * lead)
        self._sum, self._squares = self._sum + lead, self._squares + lead**2
        self._shortfalls = self._shortfalls + np.minimum(lead - aim, 0) ** 2
        self._rounds += 1


class SequentialComparison(Comparison):
    """Compares every pair of players with no margin, so any real lead is found in the end."""

    def __init__(self, players: int) -> None:
        self._evidence, self._rounds = Evidence(), 0
        self._squares, self._reach = np.zeros((2, players, players))

    def add_round(self, scores: Sequence[float]) -> None:
        leads = np.subtract.outer(scores, scores)
        self._rounds += 1
        self._squares += leads**2
        self._reach = np.maximum(self._reach, np.abs(leads))
        spread = np.sqrt(self._squares / self._rounds)
        # A lead that has not shown after many rounds must be small, so the aim falls.
        aim = spread * min(0.3, 2 / math.sqrt(self._rounds))
        self._evidence.add(leads, aim, spread, self._reach)

    def better(self) -> Pairs:
        chance = np.exp(-np.maximum(self._evidence.log_wealth, 0))
        # The risk of a pair covers both ways in which it could be told apart.
        return step_down(len(self._reach), lambda risks: chance <= risks / 2)


class MarginTest:
    """Decides between "A's mean score is no higher than B's" and "it is higher by the margin".

    With `no_worse`, it decides between "it is lower by the margin" and "it is no lower".
    """

    def __init__(
        self, margin: float | None, risk: float = RISK, no_worse: bool = False, top: float = 0
    ) -> None:
        """With no `margin`, it follows the spread of the scores. `top` is the best one."""
        self._given_margin, self._no_worse = margin, no_worse
        plain, careful = -math.log(risk), -math.log(risk if margin else CAUTION * risk)
        self._to_pass, self._to_fail = (careful, plain) if no_worse else (plain, careful)
        self._for, self._against = Evidence(), Evidence()
        self._scores, self._leads = _Moments(), _Moments()
        self._lowest: Values = 0.0
        self._highest: Values = top
        self._top = top

    def add(self, a: Sequence[Values], b: Sequence[Values]) -> None:
        """Count the scores of the games that had one start, which are not independent."""
        lead = (sum(a) - sum(b)) / len(a)
        # A bet is placed before its scores are known. Only the first has nothing else to go by.
        if is_first := not self._leads.count:
            self._count(a, b)
        margin, deviation = self.margin, np.sqrt(self._scores.variance)
        # A few scores can look steadier than they are, and a bet on that would be too bold.
        doubt = (
            0 if self._top else (self._range**2 + (EARLY_SPREAD * margin) ** 2) / self._scores.count
        )
        spread = np.sqrt(2 * deviation**2 + margin**2 + doubt)
        # Even a player that has always scored well may die at once, and lose a whole usual score.
        usual = np.clip(np.abs(self._scores.mean) + 4 * deviation, self._top, self._range)
        reach, low = np.maximum(usual, np.abs(lead)), -margin if self._no_worse else 0
        self._for.add(lead - low, margin, spread, reach - low)
        self._against.add(low + margin - lead, margin, spread, reach + low + margin)
        self._leads.add(lead)
        if not is_first:
            self._count(a, b)

    @property
    def margin(self) -> Values:
        usual = USUAL_MARGIN * np.sqrt(self._scores.variance)
        return self._given_margin or np.maximum(usual, LEAST_MARGIN * self._range)

    @property
    def passed(self) -> Values:
        return self._for.log_wealth >= self._to_pass

    @property
    def failed(self) -> Values:
        return (self._against.log_wealth >= self._to_fail) & (self._for.log_wealth < self._to_pass)

    @property
    def leaning(self) -> float:
        """How far the evidence has come: at 1 the test is passed, and at -1 it is failed."""
        towards = np.clip(self._for.log_wealth / self._to_pass, 0, 1)
        away = np.clip(self._against.log_wealth / self._to_fail, 0, 1)
        return float(towards if towards >= away else -away)

    @property
    def difference(self) -> Values:
        return self._leads.mean

    @property
    def has_interval(self) -> bool:
        return self._leads.count >= FEWEST_FOR_INTERVAL

    @property
    def interval(self) -> Interval:
        """A 90% interval of the difference, which goes with a risk of 5% on each side.

        It allows for one extreme lead that has not come yet.
        """
        count = max(1, self._leads.count)
        error = np.sqrt(count * self._leads.variance + self._range**2) / count
        half = WIDENING * t_quantile(count) * error if self.has_interval else math.inf
        return self.difference - half, self.difference + half

    def _count(self, a: Sequence[Values], b: Sequence[Values]) -> None:
        for score in (*a, *b):
            self._scores.add(score)
            self._lowest = np.minimum(self._lowest, score)
            self._highest = np.maximum(self._highest, score)

    @property
    def _range(self) -> Values:
        """While every score has been zero, any scale will do."""
        return np.where(self._highest > self._lowest, self._highest - self._lowest, 1.0)


class _Moments:
    """A running mean and variance, by Welford's method."""

    def __init__(self) -> None:
        self.count = 0
        self.mean: Values = 0.0
        self.variance: Values = 0.0

    def add(self, value: Values) -> None:
        self.count += 1
        step = (value - self.mean) / self.count
        self.mean = self.mean + step
        self.variance = (self.count - 1) * (self.variance / self.count + step**2)
