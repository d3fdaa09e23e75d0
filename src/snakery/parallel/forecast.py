"""When a contest will end and who slows it down, and ending it in time with whole rounds."""

import math
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple, TypeVar

from snakery.errors import InputError
from snakery.parallel.pool import Pool
from snakery.safe_text import printable

T = TypeVar("T")

TELL_SECONDS = 0.25
SLOW_SECONDS = 2.0
"""A bot is named as slow if it works or sleeps for this long in a game."""
MOST_NAMED = 12
UNITS = {"h": 3600, "m": 60, "s": 1}
AMOUNT = r"(\d+(?:\.\d+)?)\s*(h(?:ours?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)\s*"


def seconds_in(duration: str | float) -> float:
    """Read a time such as "10m" or "1h30m". A number is in seconds, but text needs its unit."""
    seconds = duration
    if isinstance(duration, str) and re.fullmatch(
        f"(?:{AMOUNT})+", text := duration.strip().lower()
    ):
        seconds = sum(float(n) * UNITS[unit[0]] for n, unit in re.findall(AMOUNT, text))
    if not isinstance(seconds, int | float) or not 0 < seconds < math.inf:
        raise InputError(f"{duration!r} is no time to end within: give one such as 90s, 10m or 2h.")
    return seconds


def roughly(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.1f} hours"


class Forecast(NamedTuple):
    """How a contest is getting on. As text, it is a line for a person."""

    done: int
    total: int
    """The most games that the contest can have, on all boards together."""
    seconds_left: float | None
    """It is None until a round has been played."""
    slow: dict[str, float]
    """The seconds that each slow bot takes in a game, the slowest first."""

    def __str__(self) -> str:
        return f"{self.done:,} of {self.total:,} games. {self.outlook}".strip()

    @property
    def outlook(self) -> str:
        left = "" if self.seconds_left is None else f"About {roughly(self.seconds_left)} left."
        return f"{left} {self.who_is_slow}".strip()

    @property
    def who_is_slow(self) -> str:
        named = [f"{printable(name)} ({roughly(took)})" for name, took in self.slow.items()]
        more = f" and {len(named) - MOST_NAMED} more" * (len(named) > MOST_NAMED)
        return f"Slow in each game: {', '.join(named[:MOST_NAMED])}{more}." if named else ""


class _OutOfTime(Exception):
    pass


class Timekeeper:
    """Follows a contest's games on their way from a pool to the leaderboard."""

    def __init__(
        self,
        pool: Pool,
        games: range,
        per_round: int,
        tell: Callable[[Forecast], object] | None,
        ends_at: Callable[[], float] = lambda: math.inf,
        time_to_conclude: Callable[[int], float] = lambda games: 0,
    ) -> None:
        """`games` numbers those still to play. `ends_at` gives a time of `time.monotonic`."""
        self._pool, self._per_round, self._tell = pool, per_round, tell
        self._ends_at, self._time_to_conclude = ends_at, time_to_conclude
        self._done = self._passed = games.start
        self._total, self._told_at = games.stop, 0.0
        self._marks = [(time.monotonic(), games.start)]
        """When it began, and when the first round ended, with the games done by then."""
        self._seconds, self._games = Counter[str](), Counter[str]()
        self._was_cut_short = False

    def whole_rounds(
        self, games: Iterable[T], times: Callable[[T], Mapping[str, float]]
    ) -> Iterator[T]:
        """Pass on the games until time is up. `times` gives the seconds that each bot took.

        With an end to meet, a round is passed on only once it is complete. The first round, and
        one that an earlier run began, is played out however long it takes.
        """
        held: list[T] = []
        self._pool.while_waiting = self._check
        with suppress(_OutOfTime):
            for game in games:
                held.append(game)
                self._count(times(game))
                if self._ends_at() == math.inf or not self._done % self._per_round:
                    yield from held
                    held, self._passed = [], self._done
                self._check()

    def notes(self) -> list[str]:
        """What the time limit did to the contest."""
        each, said = self._passed // self._per_round, []
        if self._was_cut_short:
            said.append(f"To end in time, it stopped early. `--games {each}` plays the same games.")
        if len(self._marks) > 1 and self._marks[1][0] > self._ends_at():
            said.append("Not even one round fitted in the time, so it ran over to finish one.")
        return [*said, *filter(None, [self.forecast().who_is_slow])] if said else []

    def forecast(self) -> Forecast:
        means = {name: total / self._games[name] for name, total in self._seconds.items()}
        live = self._pool.bots_times()
        times = {name: max(means.get(name, 0), live.get(name, 0)) for name in means | live}
        slowest_first = sorted(times.items(), key=lambda pair: -pair[1])
        slow = {name: took for name, took in slowest_first if took > SLOW_SECONDS}
        return Forecast(self._done, self._total, self._seconds_left(), slow)

    def _seconds_left(self) -> float | None:
        if len(self._marks) < 2:
            return None
        # Where games overlap, the first round takes far longer than each later one adds.
        is_under_way = self._done >= self._marks[1][1] + self._per_round
        (since, before), now = self._marks[is_under_way], time.monotonic()
        playing = (now - since) * (self._total - self._done) / (self._done - before)
        return max(0, min(playing + self._time_to_conclude(self._total), self._ends_at() - now))

    def _count(self, times: Mapping[str, float]) -> None:
        self._done += 1
        if times:
            self._seconds.update(times)
            self._games.update(times.keys())
        if len(self._marks) == 1 and not self._done % self._per_round:
            self._marks.append((time.monotonic(), self._done))

    def _check(self) -> None:
        now = time.monotonic()
        if self._tell and now > self._told_at + TELL_SECONDS:
            self._told_at = now
            self._tell(self.forecast())
        may_stop = 0 < self._passed < self._total and not self._passed % self._per_round
        if may_stop and now + self._time_to_conclude(self._passed) > self._ends_at():
            self._was_cut_short = True
            raise _OutOfTime
