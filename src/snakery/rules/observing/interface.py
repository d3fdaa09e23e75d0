"""How a learner meets a game: what it observes and how it acts, in training and in play."""

import math
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from snakery.core.compiler.jit import Words, inlined, kernel, wide
from snakery.core.compiler.memory_ops import clear, view_as
from snakery.core.grid import board_of
from snakery.core.moves import MAINTAIN
from snakery.rules.observing import tile_grid
from snakery.rules.observing.actions import choices_in
from snakery.rules.observing.observers import Observe, default_observers
from snakery.rules.observing.options import Options
from snakery.rules.observing.sensors import GENERAL, TURNS, Floats, sensors_named
from snakery.rules.observing.workspace import (
    RECIPROCAL_BITS,
    WorkspaceTables,
    options_of,
    tables,
    tables_of,
)

NO_LIMIT = 2**63 - 1


class Span(NamedTuple):
    """Where one part lies in a flat observation, and the shape that it has by itself."""

    columns: slice
    shape: tuple[int, ...]


class Interface:
    """An observation of several parts is one row of floats, which any kind of model can take.

    `names` are those of the planes and the features.
    """

    def __init__(self, game: Any, options: Options) -> None:
        usual = next(iter(game.spec.sensors), GENERAL) if "features" in options.kinds else None
        self._parts = parts = [
            _Part(game, options, kind, sensors)
            for kind in options.kinds
            for sensors in (options.sensor_sets or [usual] if kind == "features" else [None])
        ]
        first, starts = parts[0], np.cumsum([0, *(part.size for part in parts)]).tolist()
        self.choices, self.names = first.choices, tuple(n for part in parts for n in part.names)
        self.spans = {
            part.name: Span(slice(start, start + part.size), part.shape)
            for part, start in zip(parts, starts, strict=False)
        }
        self.observe: Observe = first.observe
        self.shape, self.dtype, self.bounds = first.shape, first.dtype, first.bounds
        self.needs_zeros = options.kinds != ("window",)
        if len(parts) > 1:
            self.observe = parts[-1].in_floats()
            for part in reversed(parts[:-1]):
                self.observe = _joined(part.in_floats(), self.observe)
            self.shape, self.dtype = (starts[-1],), np.float32
            bounds = np.array([part.bounds for part in parts], np.float32)
            self.bounds = tuple(np.repeat(bounds, np.diff(starts), axis=0).T)

    def workspace(self, learners: int = 1, step_limit: int | None = None, **more: Any) -> Words:
        """`more` are the tables of an environment's opponents, and its blank state."""
        rest: Any = 0
        for part in reversed(self._parts[1:]):
            rest = part.workspace(next_part=rest)
        return self._parts[0].workspace(learners, step_limit, next_part=rest, **more)


def _joined(first: Observe, rest: Observe) -> Observe:
    @kernel
    def joined(state: Words, workspace: Words, seat: int, out: Floats) -> None:
        size = options_of(workspace).size
        first(state, workspace, seat, out[:size])
        rest(state, tables_of(workspace).next_part, seat, out[size:])

    return joined


class _Part:
    """Planes, a window, a picture, or the readings of one set of sensors."""

    def __init__(self, game: Any, options: Options, kind: str, sensors: Any) -> None:
        self._game, self._options, self._kind, self.name = game, options, kind, kind
        self._observers = game.spec.observers or default_observers(game.spec.kernels)
        self._sensors, self._scratch = sensors, self._observers.scratch_size(game.state)
        self.names: tuple[str, ...] = ()
        self._relative = options.actions == "relative"
        self._grid_size = 0, 0
        # A snake of one cell shows no heading, so the cell that it came from is marked.
        self._wake = self._relative or self._observers.always_wake
        self.observe, (low, high, self.shape, self.dtype) = getattr(self, f"_{kind}")()
        self.bounds: tuple[Any, ...] = low, high
        self.size = math.prod(self.shape)
        self.choices = 3 if self._relative else choices_in(game)

    def in_floats(self) -> Observe:
        observe: Observe = self.observe

        @kernel
        def converted(state: Words, workspace: Words, seat: int, out: Floats) -> None:
            own = tables_of(workspace).unconverted
            clear(own, 0, len(own))
            observe(state, workspace, seat, own)
            for index in range(len(own)):
                out[index] = own[index]

        return converted if self.dtype is np.uint8 else observe

    def workspace(
        self,
        learners: int = 1,
        step_limit: int | None = None,
        opponents: Any = 0,
        blank: Any = 0,
        **more: Any,
    ) -> Words:
        game, observers, (rows, columns) = self._game, self._observers, self._grid_size
        is_window, wraps = self._kind == "window", board_of(game.state).wrap
        walled = is_window and not wraps
        empty = tile_grid.empty_windows(game.width, game.height, rows) if walled else (0, 0, 0)
        in_vision = observers.in_vision
        seen = in_vision(game.state, rows, columns) if in_vision and rows else True
        workspace = tables.pack(
            WorkspaceTables(
                moves=game.seats,
                outcomes=learners,
                opponents=opponents,
                blank=blank,
                empty_windows=empty[0],
                empty_window_columns=empty[1],
                empty_window_rows=empty[2],
                turns=tile_grid.turns(rows) if is_window and self._relative else 0,
                seen=0 if np.all(seen) else seen,
                tiles=rows * columns,
                scratch=self._scratch,
                unconverted=self.size * (self.dtype is np.uint8 and len(self._options.kinds) > 1),
                **more,
            )
        )
        options = options_of(workspace)
        for name, amount in asdict(self._options.rewards).items():
            options[name] = amount
        options.step_limit, options.highest_move = (
            step_limit or NO_LIMIT,
            max(game.spec.move_codes.values()),
        )
        options.choices, options.relative, options.wake = self.choices, self._relative, self._wake
        options.rows, options.columns, options.centred = rows, columns, is_window or bool(in_vision)
        options.size = self.size
        options.reciprocal = (1 << RECIPROCAL_BITS) // game.width + 1
        row, column = rows // 2, columns // 2
        if wraps:
            row, column = row % game.height, column % game.width
        options.head_tile = row * columns + column
        if self._kind == "pixels":
            options.cell_pixels = self.shape[0] // rows
        return workspace

    def _planes(self) -> tuple[Observe, Any]:
        self.names = self._observers.plane_names[: None if self._wake else -1]
        shape = len(self.names), self._game.height, self._game.width
        return self._observers.planes, (0, 1, shape, np.float32)

    def _window(self) -> tuple[Observe, Any]:
        game, size = self._game, self._options.window_size
        draw, snake = self._observers.tiles, game.spec.kernels.snake

        @kernel
        def turned_or_repeated(
            state: Words, workspace: Words, seat: int, out: tile_grid.Bytes
        ) -> None:
            tiles = tables_of(workspace).tiles if options_of(workspace).relative else out
            draw(state, workspace, seat, tiles)
            if board_of(state).wrap:
                tile_grid.repeat(state, workspace, tiles)
            if options_of(workspace).relative:
                tile_grid.turn_to_face(workspace, snake(state, seat)[1], out)

        # A window that turns with the snake shows its heading already, but not its speed.
        self._wake &= MAINTAIN in game.spec.move_codes or not self._relative
        self._grid_size = size, size
        repeats = board_of(game.state).wrap and size > min(game.width, game.height)
        box = 0, int(self._observers.highest_tile), self._grid_size, np.uint8
        return turned_or_repeated if self._relative or repeats else draw, box

    def _pixels(self) -> tuple[Observe, Any]:
        draw = self._observers.tiles

        @kernel
        def picture(state: Words, workspace: Words, seat: int, out: tile_grid.Bytes) -> None:
            draw(state, workspace, seat, tables_of(workspace).tiles)
            tile_grid.paint(workspace, out)

        rows, columns = self._grid_size = self._game.height, self._game.width
        pixels = self._options.pixels_a_cell(max(rows, columns))
        return picture, (0, 255, (rows * pixels, columns * pixels, 3), np.uint8)

    def _features(self) -> tuple[Observe, Any]:
        spec = self._game.spec
        sensors = sensors_named(self._sensors, spec)
        sensors.check_fits(spec, self._game.seats)
        sense = sensors.reader(spec.kernels, spec.hints)

        @inlined
        def features(state: Words, workspace: Words, seat: int, out: Floats) -> None:
            sense(state, seat, tables_of(workspace).scratch, out)

        @kernel
        def trial(state: Words, scratch: Words, seat: int) -> int:
            return wide(sense(state, seat, scratch, view_as(scratch, np.float32)))

        if not sensors.built_in:
            sensors.compile_in(trial)
        by_turn = (f"{turn}: {label}" for turn in TURNS for label in sensors.labels)
        self.names = tuple(by_turn if sensors.each_move else sensors.labels)
        self.name, self._scratch = sensors.name, sensors.scratch(self._game)
        return features, (-sensors.bound, sensors.bound, (len(self.names),), np.float32)
