"""Which players the data can tell apart.

Every round gives each pair a difference in merit. If two players are equally good, its sign is a
coin toss. Both tests here need only the sum of the differences and the sum of their squares, and
share a 5% risk of any false claim among all pairs.
"""

import math

import numpy as np
from numpy.typing import NDArray

RISK = 0.05
FEWEST_ROUNDS = 6
"""With fewer, even winning every round is more than 5% likely by chance."""


def t_quantile(samples: int, risk: float = RISK) -> float:
    """The half-width of an interval, in standard errors."""
    from scipy.special import stdtrit

    return float(stdtrit(samples - 1, 1 - risk / 2))


class Evidence:
    def __init__(self, players: int, sequential: bool) -> None:
        """`sequential` picks a stricter test, which stays valid if checked after every round."""
        self._sequential, self._rounds = sequential, 0
        self._risk = RISK / max(1, math.comb(players, 2))
        self._sum, self._squares, self._scale = np.zeros((3, players, players))

    def add_round(self, merits: list[float]) -> None:
        differences = np.subtract.outer(merits, merits)
        squares = differences * differences
        self._rounds += 1
        self._sum += differences
        self._squares += squares
        if self._sequential:
            np.copyto(self._scale, squares, where=self._scale == 0)

    def better(self) -> NDArray[np.bool_]:
        """`[a, b]` says that a is clearly better than b."""
        if self._rounds < FEWEST_ROUNDS:
            return np.zeros(self._sum.shape, np.bool_)
        if self._sequential:
            # A normal mixture of the martingales exp(t * sum - t^2 * squares / 2), scaled by the
            # pair's first difference. By Ville's inequality it ever passes 1 / risk with that risk.
            scale = np.where(self._scale > 0, self._scale, 1.0)
            spread = self._squares + scale
            bar = np.sqrt(spread * (np.log(spread / scale) - 2 * math.log(self._risk)))
        else:
            bar = self._paired_t_bar() * np.sqrt(self._squares)
        return np.asarray(self._sum > bar)

    def _paired_t_bar(self) -> float:
        """The critical value of a paired t test, as one for sum / sqrt(squares)."""
        t = t_quantile(self._rounds, self._risk)
        return t * math.sqrt(self._rounds / (self._rounds - 1 + t * t))

    def settled(self, top: int) -> bool:
        """Whether each of the first `top` players is clearly better than all below it."""
        players = len(self._sum)
        beaten = sorted(self.better().sum(axis=1).tolist(), reverse=True)
        return all(beaten[place] == players - 1 - place for place in range(min(top, players)))
