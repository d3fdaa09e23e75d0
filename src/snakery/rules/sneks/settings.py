"""The settings of the Sneks games. Their names are those of sneks-engine."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Self

from snakery.core.moves import MAX_SIDE
from snakery.rules.sneks.scoring import ScoreWeights
from snakery.settings import setting
from snakery.style import Style

MAX_SPEED = 32
MAX_ENTITIES = 20_000


@dataclass(frozen=True)
class Bearing:
    """A velocity in cells a tick. y points up."""

    x: int = setting(0, "starting speed to the right", -MAX_SPEED, MAX_SPEED)
    y: int = setting(0, "starting speed upward", -MAX_SPEED, MAX_SPEED)

    def __eq__(self, other: object) -> bool:
        """It also equals its pair of numbers, and the direction in which it points straight."""
        x, y = self.x, self.y
        if isinstance(other, Bearing):
            return x == other.x and y == other.y
        if isinstance(other, str):
            across, along = "right" if x > 0 else "left", "up" if y > 0 else "down"
            return bool(x) != bool(y) and other == (across if x else along)
        return (x, y) == other if isinstance(other, tuple) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.x, self.y))


@dataclass(frozen=True)
class WorldConfig:
    rows: int = setting(60, "height of the board", 2, MAX_SIDE)
    columns: int = setting(90, "width of the board", 2, MAX_SIDE)
    food_count: int = setting(40, "food on the board", 0, MAX_ENTITIES // 2)


@dataclass(frozen=True)
class EntityConfig:
    """It has no fields. A custom mode may subclass it for settings of its own."""


@dataclass(frozen=True)
class SnekConfig:
    vision_range: int = setting(20, "a snek sees obstacles nearer than this", 0, 2 * MAX_SIDE)
    directional_speed_limit: int = setting(1, "top speed along one axis", 1, MAX_SPEED)
    combined_speed_limit: int = setting(1, "top speed of both axes together", 1, 2 * MAX_SPEED)
    idle_allowed: bool = setting(False, "false: braking to a halt reverses instead")
    initial_bearing: Bearing = field(default=Bearing(0, 1))
    respawn: bool = setting(False, "a crashed snek starts again")
    _: KW_ONLY  # A mode's own fields keep the places that they have in sneks-engine.
    extras: bool = setting(True, "false: bots get only what sneks-engine gives them")

    @property
    def top_speed(self) -> int:
        """Nothing covers more cells than this in a tick."""
        start = self.initial_bearing
        return self.combined_speed_limit + abs(start.x) + abs(start.y)

    @property
    def has_momentum(self) -> bool:
        return self.idle_allowed or self.combined_speed_limit > 1


@dataclass(frozen=True)
class GraphicsConfig(Style):
    record: bool = False
    record_prefix: str = "./output"


class _InForce:
    """The config that cells and `Config()` refer to."""

    running: "Config | None" = None
    last_built: "Config | None" = None
    columns = WorldConfig.columns
    rows = WorldConfig.rows

    def update(self) -> None:
        config = self.running or self.last_built
        world = config.world if config else WorldConfig()
        self.columns, self.rows = world.columns, world.rows


in_force = _InForce()


@contextmanager
def running(config: "Config") -> Iterator[None]:
    """Put `config` in force, as its world does while it plays."""
    outer, in_force.running = in_force.running, config
    in_force.update()
    try:
        yield
    finally:
        in_force.running = outer
        in_force.update()


class _ConfigType(type):
    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
        if not arguments and not keywords:
            if in_force.running is not None:
                return in_force.running
            if isinstance(in_force.last_built, cls):
                return in_force.last_built
        in_force.last_built = super().__call__(*arguments, **keywords)
        in_force.update()
        return in_force.last_built


@dataclass(frozen=True)
class Config(metaclass=_ConfigType):
    """With no arguments, this gives the running world's config, or else the last one built."""

    title: str = "Sneks"
    world: WorldConfig = field(default_factory=WorldConfig)
    entity: EntityConfig = field(default_factory=EntityConfig)
    snek: SnekConfig = field(default_factory=SnekConfig)
    graphics: GraphicsConfig = field(default_factory=GraphicsConfig)
    runs: int = 1
    turn_limit: int = setting(1000, "ticks in a game", 1, 10**9)
    registrar_prefix: str = "src"
    registrar_submission_sneks: int = 1
    profile: bool = False
    debug: bool = True
    _: KW_ONLY
    position: str = setting("", "a saved position to start from; brings its own settings")
    score_weights: ScoreWeights = field(default_factory=ScoreWeights)

    @classmethod
    def defaults(cls) -> Self:
        """A new config with every default, which leaves the one in force alone."""
        built: Self = type.__call__(cls)
        return built

    def check(self) -> None:
        self.graphics.check()
