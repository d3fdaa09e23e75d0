"""A course and its goals, checked and ready to play. They can be pickled for a pool."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from snakery.arena.match import MatchRunner
from snakery.players.player import Player
from snakery.rules.registry import fingerprint_of
from snakery.rules.spec import GameSpec
from snakery.settings import values

WON, RIGHT_MOVES = "won", "right moves"
"""The two measures that no game defines. Each is 1 or 0 in a game, so its mean is a share."""


class Start(NamedTuple):
    """One way in which a goal's games begin: its settings, perhaps with a position."""

    runner: MatchRunner
    seat: int | None = None
    """The seat that the position was saved for. With no position, the player takes each in turn."""
    right_moves: tuple[str, ...] = ()
    unturned_moves: tuple[str, ...] | None = None
    """If the position is turned or mirrored, these are the right moves as the goal has them."""


@dataclass(frozen=True, kw_only=True)
class Target:
    """A threshold for the mean of a measure."""

    measure: str
    threshold: float
    at_most: bool = False
    bounds: tuple[float, float]
    """The lowest and the highest value that one game can have."""

    @property
    def worst(self) -> float:
        return self.bounds[self.at_most]

    @property
    def best(self) -> float:
        return self.bounds[not self.at_most]

    @property
    def is_share(self) -> bool:
        return self.measure in (WON, RIGHT_MOVES)

    def lead(self, value: float) -> float:
        """How far a value is past the threshold. It is negative for one that falls short."""
        return round(self.threshold - value if self.at_most else value - self.threshold, 9)

    def shown(self, value: float) -> str:
        if self.is_share:
            return f"{value:.0%}"
        return f"{value:,.2f}".rstrip("0").rstrip(".")

    def __str__(self) -> str:
        limit = f"at {'most' if self.at_most else 'least'} {self.shown(self.threshold)}"
        is_always = self.threshold == self.best
        if self.is_share:
            task, each = (
                ("Win", "game") if self.measure == WON else ("Make a right move in", "position")
            )
            return (
                f"{task} every {each}" if is_always and self.best else f"{task} {limit} of {each}s"
            )
        how = "in every game" if is_always else "on average"
        if self.measure == "ticks":
            return f"Last {limit} ticks {how}"
        return f"End with a {self.measure} of {limit} {how}"


@dataclass(frozen=True, kw_only=True)
class Goal:
    name: str
    points: float
    hint: str
    """It is the teacher's text, and may have several lines and indented code."""
    due: datetime | None
    """It always has a time zone. Checking a goal takes no notice of it."""
    target: Target
    games: int
    """The most that a check plays."""
    starts: tuple[Start, ...]
    opponents: tuple[Player, ...]

    @property
    def seats(self) -> int:
        return 1 + len(self.opponents)

    @property
    def task(self) -> str:
        """A sentence that says what has to be done."""
        rivals = ", ".join(one.name for one in self.opponents)
        is_played = (
            rivals and self.starts[0].seat is None
        )  # In a position, they may be out already.
        return f"{self.target}, against {rivals}." if is_played else f"{self.target}."

    def fingerprint(self) -> str:
        """Text that changes whenever a verdict could. The name, points, hint and date are free."""
        starts = [(values(one.runner.settings), *one[1:]) for one in self.starts]
        opponents = [one.fingerprint() for one in self.opponents]
        parts = fingerprint_of(self.starts[0].runner.spec), self.target, self.games
        return hashlib.sha256(repr((*parts, starts, opponents)).encode()).hexdigest()


@dataclass(frozen=True)
class Course:
    goals: tuple[Goal, ...]
    starter: str
    """The source of the bot that a student begins with."""
    files: tuple[Path, ...]
    """The goals file, and then the positions and the starter that it names."""

    @property
    def spec(self) -> GameSpec:
        return self.goals[0].starts[0].runner.spec

    @property
    def points(self) -> float:
        return sum(goal.points for goal in self.goals)
