"""How a learner meets a game: what it observes and how it acts, in training and in play."""

import functools
from dataclasses import asdict
from typing import Any

import numpy as np
from gymnasium import spaces

from snakery.core.grid import board_of
from snakery.core.jit import Words, variant
from snakery.core.moves import MAINTAIN
from snakery.envs import charts
from snakery.envs.desk import RECIPROCAL_BITS, Desk, desk_of, plan_of, tables
from snakery.envs.families import WAKE_PLANE, Family, Observe, Observer, sneks
from snakery.envs.features import features_for
from snakery.envs.options import Options
from snakery.envs.tiles import Tile
from snakery.lazy import load

HIGHEST_TILE = {"classic": Tile.FOOD, "serpent": Tile.WAKE, "sneks": Tile.UNSEEN}
NO_LIMIT = 2**63 - 1


class Interface:
    """`names` are those of the planes or the features."""

    def __init__(self, game: Any, options: Options) -> None:
        self._game, self._options = game, options
        self.family: Family = load(f"snakery.envs.families.{game.family}:FAMILY")
        self.names: tuple[str, ...] = ()
        self._relative = options.actions == "relative"
        self._chart = 0, 0
        # A snake of one cell shows no heading, and where that matters the wake does.
        self._wake = self._relative or game.family != "classic"
        observe, self._box = getattr(self, f"_{options.observation}")()
        name = f"{game.family} {observe.__qualname__}"
        self.observer = Observer(name, observe, options.observation != "window")
        snek = getattr(game.settings, "snek", None)
        coasts = snek and (snek.idle_allowed or snek.combined_speed_limit > 1)
        self.choices = 3 if self._relative else MAINTAIN + 1 if coasts else MAINTAIN

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._box[2])

    @property
    def dtype(self) -> Any:
        return self._box[3]

    def observation_space(self, *games: int) -> spaces.Box:
        """For one game, or for so many. Its bounds are views: in full they can take gigabytes."""
        space = spaces.Box(*self._box)
        for name in ("low", "high", "bounded_below", "bounded_above") if games else ():
            setattr(space, name, np.broadcast_to(getattr(space, name), games + self.shape))
        space._shape = games + self.shape
        return space

    def action_space(self) -> spaces.Discrete:
        return spaces.Discrete(self.choices)

    def desk(
        self, learners: int = 1, opponents: Any = 0, blank: Any = 0, step_limit: int | None = None
    ) -> Words:
        game, options, (rows, columns) = self._game, self._options, self._chart
        is_sneks, is_window = game.family == "sneks", options.observation == "window"
        wraps = board_of(game.state).wrap
        walled = is_window and not wraps
        backdrops = charts.backdrops(game.width, game.height, rows) if walled else (0, 0, 0)
        desk = tables.pack(
            Desk(
                moves=game.seats,
                outcomes=learners,
                opponents=opponents,
                blank=blank,
                backdrops=backdrops[0],
                backdrop_columns=backdrops[1],
                backdrop_rows=backdrops[2],
                turns=charts.turns(rows) if is_window and self._relative else 0,
                seen=sneks.in_vision(game.state, rows, columns) if is_sneks and rows else 0,
                chart=rows * columns,
                scratch=sneks.scratch_size(game.state) if is_sneks else 0,
            )
        )
        plan = plan_of(desk)
        for name, amount in asdict(options.rewards).items():
            plan[name] = amount
        plan.step_limit = step_limit or NO_LIMIT
        plan.choices, plan.relative, plan.wake = self.choices, self._relative, self._wake
        plan.rows, plan.columns, plan.centred = rows, columns, is_window or is_sneks
        plan.reciprocal = (1 << RECIPROCAL_BITS) // game.width + 1
        row, column = rows // 2, columns // 2
        if wraps:
            row, column = row % game.height, column % game.width
        plan.head_tile = row * columns + column
        if options.observation == "pixels":
            plan.cell_pixels = self.shape[0] // rows
        if is_sneks:
            world = game.settings.world
            plan.foods, plan.asteroids = world.food_count, getattr(world, "asteroid_count", 0)
            plan.criteria = game.criteria
        else:
            plan.start_length = game.settings.start_length
        return desk

    def _planes(self) -> tuple[Observe, Any]:
        self.names = self.family.plane_names[: None if self._wake else WAKE_PLANE]
        shape = len(self.names), self._game.height, self._game.width
        return self.family.planes, (0, 1, shape, np.float32)

    def _window(self) -> tuple[Observe, Any]:
        self._chart = self._options.window_size, self._options.window_size
        # A window that turns with the snake shows its heading already.
        self._wake &= self._game.family == "sneks" or not self._relative
        box = 0, int(HIGHEST_TILE[self._game.family]), self._chart, np.uint8
        game = self._game
        repeats = board_of(game.state).wrap and self._chart[0] > min(game.width, game.height)
        return _window_of(self.family) if self._relative or repeats else self.family.chart, box

    def _pixels(self) -> tuple[Observe, Any]:
        rows, columns = self._chart = self._game.height, self._game.width
        pixels = self._options.pixels_a_cell(max(rows, columns))
        box = 0, 255, (rows * pixels, columns * pixels, 3), np.uint8
        return _picture_of(self.family), box

    def _features(self) -> tuple[Observe, Any]:
        observe, self.names, bound = features_for(self._game.family, self._options.sensors)
        return observe, (-bound, bound, (len(self.names),), np.float32)


@functools.cache
def _window_of(family: Family) -> Observe:
    """For a window that is turned, or that repeats. Any other is just the chart."""
    chart, heading = family.chart, family.heading

    def window(state: Words, desk: Words, seat: int, out: charts.Bytes) -> None:
        tiles = desk_of(desk).chart if plan_of(desk).relative else out
        chart(state, desk, seat, tiles)
        if board_of(state).wrap:
            charts.repeat(state, desk, tiles)
        if plan_of(desk).relative:
            charts.face(desk, heading(state, seat), out)

    return variant(window, chart.__module__)


@functools.cache
def _picture_of(family: Family) -> Observe:
    chart = family.chart

    def picture(state: Words, desk: Words, seat: int, out: charts.Bytes) -> None:
        chart(state, desk, seat, desk_of(desk).chart)
        charts.paint(desk, out)

    return variant(picture, chart.__module__)
