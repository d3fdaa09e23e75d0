"""From the values of a goal's games to a verdict, with as few games as are needed."""

import math
from statistics import fmean, stdev

from msgspec import Struct

from snakery.goals.course import RIGHT_MOVES, Goal, Target

CLEARLY_MET, CLEARLY_MISSED = 2.5, 3.0
"""A check stops early once its mean is this many standard errors past the threshold, or short."""
LUCKY_LEAD = 3
"""The most that the imaginary lucky game in `is_settled` leads by, in worst shortfalls."""
MOST_DOUBT = 0.1
"""The benefit of the doubt is one standard error, and at most this share of the threshold."""
HOPELESS_GAMES = 5
"""A bot that fails in this many games from the start is not asked to play more."""


class Verdict(Struct, frozen=True, kw_only=True):
    """Whether a bot met a goal. It holds no text from the bot, which could leak marking games."""

    met: bool
    value: float | None
    """The mean of the measure. It is None if a failed game left the mean without a value."""
    games: int
    failed: int = 0
    """The games in which the bot failed or missed a move. Each counts as the worst possible."""
    by_doubt: bool = False
    """Whether it fell short by so little that bad luck could be the cause, and so was passed."""

    def explain(self, target: Target) -> str:
        if not self.games:
            return "It could not play."
        unit = "position" if target.measure == RIGHT_MOVES else "game"
        played = f"{self.games:,} {unit}{'s' * (self.games != 1)}"
        if self.value is None or self.failed == self.games:
            return f"It failed in {self.failed:,} of {played}."
        span = "in" if self.games == 1 else "on average over"
        text = f"It got {target.shown(self.value)} {span} {played}"
        if self.failed:
            return f"{text}, and failed in {self.failed:,}."
        return f"{text}, which is within luck of the goal." if self.by_doubt else f"{text}."


class Tally:
    """The games of one check so far."""

    def __init__(self, goal: Goal) -> None:
        self._goal, self._target = goal, goal.target
        self._values: list[float] = []
        self._failed = 0

    def add(self, value: float | None) -> None:
        """None stands for a game in which the bot failed."""
        self._values.append(self._target.worst if value is None else value)
        self._failed += value is None

    @property
    def has_only_failed(self) -> bool:
        return self._failed == len(self._values)

    @property
    def is_settled(self) -> bool:
        """Whether more games would hardly change the verdict."""
        target, played = self._target, len(self._values)
        if played == self._goal.games or (self.has_only_failed and played >= HOPELESS_GAMES):
            return True
        if not played or target.measure == RIGHT_MOVES:
            return False
        leads = [target.lead(value) for value in self._values]
        if min(leads) == -math.inf or (target.threshold == target.best and min(leads) < 0):
            return True
        if played < len(self._goal.starts):
            return False
        # A few games that happen to be alike would look certain. So each test first adds an
        # imaginary game that speaks against it.
        unlucky = target.lead(target.worst)
        if unlucky == -math.inf:
            unlucky = -max(abs(target.threshold), *map(abs, leads), 1)
        lucky = target.lead(target.best)
        if not target.is_share:
            lucky = min(lucky, LUCKY_LEAD * max(-unlucky, 1))
        if fmean(leads) >= 0:
            return fmean([*leads, unlucky]) >= CLEARLY_MET * _error([*leads, unlucky])
        return fmean([*leads, lucky]) < -CLEARLY_MISSED * _error([*leads, lucky])

    def verdict(self) -> Verdict:
        mean, played = fmean(self._values), len(self._values)
        lead = self._target.lead(mean)
        by_doubt = lead < 0 and -lead < self._doubt()
        return Verdict(
            met=(lead >= 0 or by_doubt) and not self.has_only_failed,
            value=mean if math.isfinite(mean) else None,
            games=played,
            failed=self._failed,
            by_doubt=by_doubt,
        )

    def _doubt(self) -> float:
        """How far short the mean may fall and still pass.

        It is 0 where luck plays no part, and for a bot whose own failures widen its spread.
        """
        target = self._target
        is_exact = target.measure == RIGHT_MOVES or target.threshold == target.best
        if is_exact or self._failed or len(self._values) < 2:
            return 0
        return min(_error(self._values), MOST_DOUBT * abs(target.threshold))


def _error(values: list[float]) -> float:
    return stdev(values) / math.sqrt(len(values))
