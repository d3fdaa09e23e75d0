"""The JSON of Battlesnake's API, with its fields in the official order.

What a request may leave out has a default, so that a position can be written by hand.
"""

from typing import Annotated

from msgspec import Meta, Struct, field

from snakery.rules.battlesnake.settings import (
    MAX_HEALTH,
    MAX_SIDE,
    MAX_SNAKES,
    MAX_TURNS,
    MIN_SIDE,
    BattlesnakeSettings,
)

MAX_SEGMENTS = 4 * MAX_SIDE**2
MAX_TEXT = 1000
DEFAULTS = BattlesnakeSettings()

Text = Annotated[str, Meta(max_length=MAX_TEXT)]
Side = Annotated[int, Meta(ge=MIN_SIDE, le=MAX_SIDE)]


class Point(Struct, frozen=True, gc=False):
    x: int
    y: int


class Customizations(Struct, frozen=True):
    color: Text = ""
    head: Text = ""
    tail: Text = ""


class Snake(Struct, kw_only=True):
    id: Text
    name: Text = ""
    latency: Text | int | float = "0"
    health: int = MAX_HEALTH
    body: Annotated[list[Point], Meta(min_length=1, max_length=MAX_SEGMENTS)]
    head: Point | None = None
    length: int | None = None
    shout: Text = ""
    squad: Text = ""
    customizations: Customizations = Customizations()


class Board(Struct, kw_only=True):
    height: Side
    width: Side
    snakes: Annotated[list[Snake], Meta(max_length=MAX_SNAKES)] = []
    food: list[Point] = []
    hazards: list[Point] = []

    def holds(self, point: Point) -> bool:
        return 0 <= point.x < self.width and 0 <= point.y < self.height


class Royale(Struct, frozen=True, rename="camel"):
    shrink_every_n_turns: int = DEFAULTS.shrink_every


class Squad(Struct, frozen=True, rename="camel"):
    allow_body_collisions: bool = False
    shared_elimination: bool = False
    shared_health: bool = False
    shared_length: bool = False


class RulesetSettings(Struct, frozen=True, rename="camel"):
    food_spawn_chance: int = DEFAULTS.food_spawn_chance
    minimum_food: int = DEFAULTS.minimum_food
    hazard_damage_per_turn: int = DEFAULTS.hazard_damage
    hazard_map: Text = ""
    hazard_map_author: Text = ""
    royale: Royale = Royale()
    squad: Squad = Squad()


class Ruleset(Struct, frozen=True):
    name: Text = DEFAULTS.ruleset
    version: Text = "cli"
    settings: RulesetSettings = RulesetSettings()


class GameInfo(Struct, frozen=True):
    id: Text = ""
    ruleset: Ruleset = Ruleset()
    map: Text = DEFAULTS.map
    timeout: int = DEFAULTS.timeout
    source: Text = ""


class Request(Struct, kw_only=True):
    game: GameInfo = GameInfo()
    turn: Annotated[int, Meta(ge=0, le=MAX_TURNS)] = 0
    board: Board
    you: Snake | None = None


class FileTurn(Request, kw_only=True):
    """A line of a file of the official tool."""

    last_moves: dict[Text, Text] = field(default={}, name="lastMoves")
    """Snakery adds this: by id, the move of each snake that has just gone out, or "" if none."""


class Result(Struct):
    """The last line of a file of the official tool."""

    winner_id: Text = field(name="winnerId")
    winner_name: Text = field(name="winnerName")
    is_draw: bool = field(name="isDraw")
