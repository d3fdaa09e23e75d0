"""The settings of Battlesnake."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from snakery.errors import InputError
from snakery.lazy import load
from snakery.settings import setting

if TYPE_CHECKING:
    from snakery.rules.battlesnake.api_json import Request

MIN_SIDE, MAX_SIDE, MAX_SNAKES = 3, 25, 16
MAX_HEALTH = 100
MAX_TIMEOUT = 3_600_000
MAX_TURNS = 10**9

Ruleset = Literal["standard", "wrapped", "constrictor", "wrapped_constrictor", "royale", "solo"]
Map = Literal["standard", "empty", "royale", "snail_mode"]


@dataclass(frozen=True)
class BattlesnakeSettings:
    ruleset: Ruleset = setting(
        "standard", "standard, wrapped, constrictor, wrapped_constrictor, royale or solo"
    )
    map: Map = setting(
        "standard", "standard; empty: no food; royale: hazards close in; snail_mode: trails"
    )
    width: int = setting(11, "columns", MIN_SIDE, MAX_SIDE)
    height: int = setting(11, "rows", MIN_SIDE, MAX_SIDE)
    food_spawn_chance: int = setting(15, "percent a turn, less one as in the official game", 0, 100)
    minimum_food: int = setting(1, "food is topped up to this", 0, MAX_SIDE**2)
    hazard_damage: int = setting(14, "health lost in a hazard; below 0 it heals", -1000, 1000)
    shrink_every: int = setting(25, "turns between the steps of royale's hazards", 1, MAX_TURNS)
    timeout: int = setting(500, "milliseconds that a bot has for a move", 1, MAX_TIMEOUT)
    max_ticks: int = setting(100_000, "cuts the game off, as a draw", 1, MAX_TURNS)
    position: str = setting("", "a request of the API to start from; sets the size and the snakes")

    @property
    def wraps(self) -> bool:
        return self.ruleset.startswith("wrapped")

    @property
    def constricts(self) -> bool:
        return self.ruleset.endswith("constrictor")

    @property
    def shrinks(self) -> bool:
        return "royale" in (self.ruleset, self.map)

    @property
    def has_trails(self) -> bool:
        return self.map == "snail_mode"

    def check(self) -> None:
        if self.shrinks and self.has_trails:
            raise InputError("The ruleset royale has its own map: use another with snail_mode.")

    def start(self) -> "Request | None":
        if not self.position:
            return None
        request: Request = load(f"{__package__}.reading:read_position")(self.position)
        return request
