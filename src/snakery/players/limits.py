"""The time and memory that a confined bot may use, and how much it did use."""

from dataclasses import dataclass, replace
from typing import Any

from msgspec import Struct

from snakery.bots.api import BotApi
from snakery.settings import setting, values

LOADING, MOVING = "loading", "moving"
STRIKES = 2
"""After this many timeouts in one phase, a bot is on probation, so it cannot stall a contest."""
PROBATION_SHARE = 0.05
SLOW_SECONDS = 0.025


@dataclass(frozen=True)
class Limits:
    """What a bot from a file may use in one game. Times are in seconds."""

    move: float = setting(0.05, "CPU seconds for each move", 0.001, 3600)
    bank: float = setting(3.0, "CPU seconds for the moves that take longer", 0, 86_400)
    load: float = setting(5.0, "CPU seconds for importing the bot", 0.1, 3600)
    idle: float = setting(5.0, "seconds spent sleeping or waiting", 0.1, 86_400)
    memory: int = setting(256, "megabytes", 32, 1 << 20)
    agents: bool = setting(False, "whether it may use the built-in agents")
    unconfined: bool = setting(
        False, "whether servers and a class may run where they cannot be confined"
    )

    def in_game(self, api: BotApi, settings: Any) -> "Limits":
        """These limits, with the game's own time for a move if its protocol has one."""
        return replace(self, move=timeout) if (timeout := api.timeout(settings)) else self

    def figures(self) -> dict[str, float]:
        return {name: limit for name, limit in values(self).items() if type(limit) is not bool}

    def identity(self) -> dict[str, Any]:
        """What a results folder or a league stores, to tell whether the limits have changed."""
        limits = self.figures() | ({"agents": True} if self.agents else {})
        return {f"limit {name}": limit for name, limit in limits.items()}

    def on_probation(self, phases: frozenset[str]) -> "Limits":
        """The tighter limits for a bot that keeps running out of time in these phases."""
        return replace(
            self,
            load=self.load * (PROBATION_SHARE if LOADING in phases else 1),
            bank=self.bank * (PROBATION_SHARE if MOVING in phases else 1),
            idle=self.idle * (PROBATION_SHARE if phases else 1),
        )


class TimedMove(Struct, frozen=True, array_like=True):
    seconds: float
    """The time that the move took, measured as its limit measures it."""
    tick: int
    """The tick of the position in which the bot was asked."""
    limit: float

    @property
    def is_slow(self) -> bool:
        return self.seconds > min(SLOW_SECONDS, self.limit / 2)


class SlowMove(Struct, frozen=True, kw_only=True):
    """A bot's slowest move in a contest, by its CPU time, or by its latency if it is at a URL."""

    ms: float
    game: int
    """Its round, counted from 1."""
    tick: int
    """The tick of the position in which the bot was asked."""
    is_slow: bool
    """Whether it took long enough to be worth a look."""
    command: str | None
    """A command that makes the move again, under the profiler. It is None if no replay was kept."""

    def __str__(self) -> str:
        return f"{self.ms:,.1f} ms, in game {self.game} at tick {self.tick}"


class CpuUse(Struct, frozen=True):
    """What a confined bot used, in seconds. It differs from run to run."""

    moves: int
    total: float
    """The CPU time of all its moves."""
    slowest: float
    bank: float | None
    """The most of its bank that one game took. It is None in a game that has no bank."""
    load: float
    """The longest that importing it took."""
    asleep: float = 0
    """Roughly how long it kept its games waiting without using the CPU."""
    slowest_move: SlowMove | None = None
    """Only a contest's results have it."""

    @property
    def mean(self) -> float:
        return self.total / max(1, self.moves)

    @property
    def seconds(self) -> float:
        """All the time that it took in one game."""
        return self.load + self.total + self.asleep

    def plus(self, other: "CpuUse | None") -> "CpuUse":
        if other is None:
            return self
        bank = None if self.bank is None else max(self.bank, other.bank or 0)
        slowest, load = max(self.slowest, other.slowest), max(self.load, other.load)
        moves, total = self.moves + other.moves, self.total + other.total
        return CpuUse(moves, total, slowest, bank, load, self.asleep + other.asleep)

    def against(self, limits: dict[str, float]) -> dict[str, str]:
        """Each figure beside its limit, as text, by its title."""
        move = f"of {1000 * limits['move']:,g} ms"
        bank = {} if self.bank is None else {"bank": f"{self.bank:.2f} of {limits['bank']:g} s"}
        # Only `slowest_move` counts a move that ended in an error.
        slowest = max(1000 * self.slowest, self.slowest_move.ms if self.slowest_move else 0)
        return {
            "mean move": f"{1000 * self.mean:,.2f} {move}",
            "slowest": f"{slowest:,.1f} {move}",
            **bank,
            "loading": f"{self.load:.2f} of {limits['load']:g} s",
        }
