"""The settings of Serpent, and its kinds of item."""

import math
from dataclasses import dataclass, field

from snakery.core.moves import MAX_SIDE
from snakery.errors import InputError
from snakery.settings import MAX_TICKS, setting

FOOD, BONUS, FRAGILE, BRICK, IRON, HAZARD = range(6)
KINDS = ("food", "bonus", "fragile", "brick", "iron", "hazard")
ABSENT = -1

MAX_ITEMS = 10_000


@dataclass(frozen=True)
class Reward:
    points: int = setting(10, "added to the score", 0, 1000)
    segments: int = setting(1, "added to the length", 0, 10)


@dataclass(frozen=True)
class Trim:
    points: int = setting(-20, "added to the score", -1000, 0)
    segments: int = setting(-2, "added to the length", -100, 0)


@dataclass(frozen=True)
class Wall(Trim):
    odds: float = setting(0.0, "share of new walls", 0, 1)


@dataclass(frozen=True)
class SerpentSettings:
    width: int = setting(40, "columns", 4, MAX_SIDE)
    height: int = setting(30, "rows", 4, MAX_SIDE)
    wrap: bool = setting(True, "false: the border kills")
    start_length: int = setting(3, "it starts at the centre, heading right", 1, MAX_SIDE)
    start_thickness: int = setting(1, "at most max_thickness", 1, 16)
    max_thickness: int = setting(3, "a bonus thickens the snake up to this", 1, 16)
    foods: int = setting(3, "on the board", 1, MAX_ITEMS)
    walls: int = setting(24, "on the board, of all kinds", 0, MAX_ITEMS)
    hazards: int = setting(3, "on the board", 0, MAX_ITEMS)
    clearance: int = setting(6, "walls and hazards appear further from the head", 0, 2 * MAX_SIDE)
    bonus_chance: float = setting(0.01, "of a bonus in each tick while none is out", 0, 1)
    bonus_ticks: int = setting(80, "how long a bonus lasts", 1, 10**9)
    starve_after: int = setting(300, "ticks without food or bonus that kill; 0: never", 0, 10**9)
    max_ticks: int | None = setting(18_000, "cuts the game off; none: no limit", 1, MAX_TICKS)
    tick_seconds: float = setting(0.1, "game time in a tick", 0.001, 60)
    food: Reward = field(default=Reward(10, 1))
    bonus: Reward = field(default=Reward(50, 1))
    fragile: Wall = field(default=Wall(-5, -1, 0.55))
    brick: Wall = field(default=Wall(-10, -1, 0.30))
    iron: Wall = field(default=Wall(-15, -2, 0.15))
    hazard: Trim = field(default=Trim(-20, -2))
    position: str = setting("", "a saved position to start from; brings its own settings")

    @property
    def effects(self) -> list[Reward | Trim]:
        """What hitting each kind of item does, in the order of KINDS."""
        return [getattr(self, kind) for kind in KINDS]

    def check(self) -> None:
        odds = self.fragile.odds + self.brick.odds + self.iron.odds
        if not math.isclose(odds, 1):
            raise InputError(f"fragile.odds, brick.odds and iron.odds add up to {odds:g}, not 1.")
        if self.start_thickness > self.max_thickness:
            raise InputError(
                f"start_thickness = {self.start_thickness} is above max_thickness = "
                f"{self.max_thickness}: raise that too."
            )
        board, side = f"A {self.width} x {self.height} board is too small", 2 * self.max_thickness
        if min(self.width, self.height) < side:
            raise InputError(
                f"{board} for max_thickness = {self.max_thickness}: a U-turn needs {side} cells."
            )
        if self.start_length > self.width // 2 + 1:
            raise InputError(f"{board} for start_length = {self.start_length}: widen it.")
        # Counted from the centre, where the snake starts.
        far = sum(
            abs(x - self.width // 2) + abs(y - self.height // 2) > self.clearance
            for x in range(self.width)
            for y in range(self.height)
        )
        body = self.start_thickness * (self.start_length + self.start_thickness - 1)
        obstacles, others = self.walls + self.hazards, body + self.foods + 1
        if obstacles + others > self.width * self.height or obstacles > far:
            raise InputError(
                f"{board} for {self.foods} foods, with {obstacles} walls and hazards "
                f"more than {self.clearance} steps from the head: enlarge it, or lower those."
            )
