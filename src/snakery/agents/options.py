"""The options of built-in agents, which are kept apart so that they import without Numba."""

from dataclasses import dataclass
from typing import Literal

from snakery.errors import InputError
from snakery.settings import setting

MAX_DEPTH = 16
MOST_THREADS = 8
LEVELS = 5


@dataclass(frozen=True)
class PerfectOptions:
    effort: Literal["fast", "best", "patient"] = setting(
        "best", "best: fewest moves; fast: a tenth the time; patient: best on large boards too"
    )


@dataclass(frozen=True)
class FsmOptions:
    depth: int = setting(12, "moves that it looks ahead", 1, MAX_DEPTH)
    state: Literal["path", "final"] = setting(
        "path", "what it keeps varied; path: sequences of lengths; final: last lengths"
    )
    safe: bool = setting(False, "true: a future that ends trapped counts as dead")


@dataclass(frozen=True)
class TacticianOptions:
    level: int | None = setting(None, "evenly spaced strengths; none: 5", 1, LEVELS)
    nodes: int | None = setting(None, "how much it searches for a move; repeats exactly", 1, 10**10)
    ms: float | None = setting(None, "milliseconds for a move; does not repeat", 0.01, 3_600_000)
    threads: int | None = setting(None, "in battlesnake; more do not repeat", 1, MOST_THREADS)

    @property
    def is_default(self) -> bool:
        return not (self.level or self.nodes or self.ms)

    @property
    def repeats(self) -> bool:
        return not self.ms and (self.threads or 1) == 1

    def check(self) -> None:
        if self.level and (self.nodes or self.ms):
            raise InputError("A level is a number of nodes: give it without nodes and ms.")
