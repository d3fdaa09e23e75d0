"""The options of a ladder agent, and the named presets that combine them."""

from dataclasses import dataclass, fields, replace
from typing import Literal, NamedTuple

from snakery.errors import InputError
from snakery.settings import setting

Trimming = Literal["none", "shortest", "rule", "modes", "priced", "level"]
Bonuses = Literal["always", "hungry", "never"]
Holds = Literal["n", "nq", "nq2", "area"]


@dataclass(frozen=True)
class Strategy:
    # Target choice
    choice: Literal["nearest", "best"] = setting("nearest", "nearest that works, or best by value")
    meals: int = setting(1, "targets that it plans ahead", 1, 8)
    discount: float = setting(0.7, "weight of each later target", 0, 1)
    bonuses: Bonuses = setting("always", "when it takes one: always, hungry or never")
    hungry: int = setting(100, "ticks left at which the clock counts as low", 0, 10**9)
    # Path cost
    travel: float = setting(0.5, "points that a step is taken to cost", 0.01, 100)
    wall_weight: float | None = setting(None, "steps a point of wall costs; none: go round", 0, 100)
    # Safety
    tail: bool = setting(False, "go only where the tail stays in reach")
    risk: float = setting(0.0, "points for each step that it takes to reach the tail", 0, 100)
    spare: int = setting(0, "surprise meals that the way to the tail must allow for", 0, 20)
    # Trimming
    trimming: Trimming = setting("none", "none, shortest, rule, modes, priced or level")
    low: int = setting(200, "pressure that counts as low, and at which `price` holds", 1, 10**9)
    high: int = setting(200, "pressure above which it trims", 1, 10**9)
    price: float = setting(0.0, "lambda: points for a unit of pressure, rising with it", 0, 100)
    holds: Holds = setting("nq2", "what it takes as the pressure: n, nq, nq2 or area")

    def __repr__(self) -> str:
        """Results folders store this text, so it leaves out the default of a later option."""
        shown = (f"{one.name}={getattr(self, one.name)!r}" for one in fields(self))
        return f"Strategy({', '.join(shown)})".replace(", holds='nq2'", "")

    def check(self) -> None:
        if self.trimming in ("modes", "level") and self.low > self.high:
            raise InputError(f"low = {self.low} is above high = {self.high}: raise high too.")


class Preset(NamedTuple):
    summary: str
    strategy: Strategy
    plays_classic: bool = False


_LOOKAHEAD = Strategy(tail=True)
_TAILGUARD = replace(_LOOKAHEAD, choice="best")
_CAUTIOUS = replace(_TAILGUARD, spare=2)

PRESETS = {
    "astar": Preset("A* to the nearest reward, round body and obstacles.", Strategy(), True),
    "lookahead": Preset("Eats only if it can then reach its tail.", _LOOKAHEAD, True),
    "wallcost": Preset("Goes through walls at a cost.", replace(_LOOKAHEAD, wall_weight=0.3)),
    "nogrow": Preset("Leaves bonuses unless it is hungry.", replace(_TAILGUARD, bonuses="hungry")),
    "nogrow-strict": Preset("Never takes a bonus.", replace(_TAILGUARD, bonuses="never")),
    "tailguard": Preset("The best reward that leaves its tail in reach.", _TAILGUARD, True),
    "depth2": Preset("Plans two meals ahead.", replace(_TAILGUARD, meals=2), True),
    "minlength": Preset(
        "Trims on walls after each meal.", replace(_TAILGUARD, trimming="shortest", wall_weight=0.3)
    ),
    "pressure-rule": Preset(
        "Eats if hungry, trims if pressure is high, else takes what pays.",
        replace(_TAILGUARD, trimming="rule", wall_weight=0.3, travel=0.3),
    ),
    "pressure": Preset(
        "PressureControl-Profit: five modes, and a value that prices pressure.",
        replace(_CAUTIOUS, trimming="modes", travel=1.0, risk=0.02, low=280, high=320, price=1.4),
    ),
    "planner": Preset(
        "Searches several meals and trims ahead, with a tuned value.",
        replace(_CAUTIOUS, trimming="priced", meals=3, discount=0.8, high=360, price=0.8),
    ),
}
