"""A saved position of a Sneks game. Points are [x, y] from the bottom left."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct, field

from snakery.core.compiler.jit import Words
from snakery.core.moves import MOVE_CODES, MOVES, Point
from snakery.rules.position_file import (
    Count,
    SavedPosition,
    cells_at,
    read_position,
    require,
    require_joined,
    write_position,
)
from snakery.rules.sneks.editing import lay
from snakery.rules.sneks.settings import Config
from snakery.rules.sneks.state import (
    CAUSES,
    FOOD,
    LARGEST_ASTEROID,
    SNEK,
    STATIC,
    entity_table,
    sneks_of,
)
from snakery.rules.sneks.step import is_over
from snakery.rules.symmetry import Symmetry
from snakery.settings import flatten

Cause = Literal["self", "snek", "obstacle", "fault", "rule", "unseen"]


class SavedSnek(Struct, forbid_unknown_fields=True, omit_defaults=True):
    body: Annotated[list[Point], Meta(min_length=1)]
    """The head first."""
    bearing: Point
    facing: Literal["up", "right", "down", "left"] = "up"
    growing: Count = 0
    """The cells that it has earned, and has yet to grow."""
    end: Cause | None = None
    age: Count = 0
    distance: Annotated[float, Meta(ge=0, le=1e15)] = 0
    meals: Count = 0
    crashes: Count = 0
    deaths: dict[Cause, Count] = {}


class SavedAsteroid(Struct, forbid_unknown_fields=True):
    cells: Annotated[list[Point], Meta(min_length=1, max_length=LARGEST_ASTEROID)]
    bearing: Point


class SneksPosition(SavedPosition, kw_only=True, forbid_unknown_fields=True):
    sneks: Annotated[list[SavedSnek], Meta(min_length=1)]
    food: list[Point] = field(default_factory=list)
    asteroids: list[SavedAsteroid] = field(default_factory=list)

    @property
    def segments(self) -> int:
        return sum(len(snek.body) for snek in self.sneks)


def read(config: Config) -> SneksPosition:
    return read_position(config.position, SneksPosition)


def position_of(game: Any, seat: int) -> str:
    rows = entity_table(game.state)
    sneks = [_saved(rows[index], body) for index, body in enumerate(game.bodies)]
    asteroids = [
        SavedAsteroid(game.points_of(index), (int(row["vx"]), int(row["vy"])))
        for index, row in enumerate(rows)
        if row["kind"] == STATIC
    ]
    return write_position(game, seat, sneks=sneks, food=game.food, asteroids=asteroids)


def _saved(row: Any, body: list[Point]) -> SavedSnek:
    deaths = dict(zip(CAUSES, row["deaths"].tolist(), strict=True))
    words: Any = {
        "facing": str(MOVES[row["facing"]]),
        "end": CAUSES[row["cause"]] if row["ended"] else None,
        "deaths": {cause: count for cause, count in deaths.items() if count},
    }
    return SavedSnek(
        body,
        (int(row["vx"]), int(row["vy"])),
        growing=int(row["size"] - row["length"]),
        age=int(row["steps"]),
        distance=float(row["distance"]),
        meals=int(row["meals"]),
        crashes=int(row["crashes"]),
        **words,
    )


def lay_out(state: Words, saved: SneksPosition, config: Config) -> None:
    """Check a position, and put it on a blank board that has room for its segments."""
    game, rows, seats = sneks_of(state), entity_table(state), len(saved.sneks)
    width, height = config.world.columns, config.world.rows
    require(game.seats == seats, f"it has {seats} sneks, and there are {game.seats} players")
    require(saved.you < seats, "`you` is not one of its sneks")
    require(saved.tick <= config.turn_limit, "its tick is past turn_limit")
    require(len(saved.food) <= game.foods, "it has more food than world.food_count")
    require(len(saved.asteroids) == game.asteroids, "its asteroids are not world.asteroid_count")
    require(saved.segments <= 2 * width * height + seats, "its sneks do not fit on the board")

    def put(index: int, kind: int, points: Sequence[Point], bearing: Point = (0, 0)) -> None:
        speed = abs(bearing[0]) + abs(bearing[1])
        require(speed <= config.snek.top_speed, f"the bearing {list(bearing)} is too fast")
        cells_at(points, width, height)
        row = rows[index]
        row["kind"], row["size"], row["lives"] = kind, len(points), 1
        row["vx"], row["vy"], row["ended"] = *bearing, not points
        lay(state, index, np.array([(height - 1 - y) * width + x for x, y in points], np.int32))

    for seat, snek in enumerate(saved.sneks):
        require_joined(snek.body, width, height, wrap=True)
        put(seat, SNEK, snek.body, snek.bearing)
        _restore(rows[seat], snek)
    for number in range(game.foods):
        put(seats + number, FOOD, saved.food[number : number + 1])
    for number, asteroid in enumerate(saved.asteroids):
        put(seats + game.foods + number, STATIC, asteroid.cells, asteroid.bearing)
    game.ticks = saved.tick
    game.over = is_over(state)


def _restore(row: Any, snek: SavedSnek) -> None:
    row["size"] += snek.growing
    row["facing"], row["steps"], row["distance"] = MOVE_CODES[snek.facing], snek.age, snek.distance
    row["meals"], row["crashes"] = snek.meals, snek.crashes
    for cause, count in snek.deaths.items():
        row["deaths"][CAUSES.index(cause)] = count
    if snek.end:
        row["ended"], row["cause"] = True, CAUSES.index(snek.end)


def turned(config: Config, symmetry: Symmetry) -> str:
    saved, size = read(config), (config.world.columns, config.world.rows)

    def moved(points: list[Point]) -> list[Point]:
        return [symmetry.point(point, size, y_is_up=True) for point in points]

    saved.food = moved(saved.food)
    for snek in saved.sneks:
        snek.body, snek.bearing = moved(snek.body), symmetry.step(snek.bearing, y_is_up=True)
        snek.facing = symmetry.move(snek.facing)  # type: ignore[assignment]
    for rock in saved.asteroids:
        rock.cells, rock.bearing = moved(rock.cells), symmetry.step(rock.bearing, y_is_up=True)
    columns, rows = symmetry.size(size)
    saved.settings = flatten(saved.settings) | {"world.columns": columns, "world.rows": rows}
    return msgspec.json.encode(saved).decode()
