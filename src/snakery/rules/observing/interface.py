"""How a learner meets a game: what it observes and how it acts, in training and in play."""

from dataclasses import asdict
from typing import Any

import numpy as np

from snakery.core.compiler.jit import Words, kernel
from snakery.core.grid import board_of
from snakery.core.moves import MAINTAIN
from snakery.errors import InputError, unknown
from snakery.rules.observing import tile_grid
from snakery.rules.observing.actions import choices_in
from snakery.rules.observing.observers import Observe, default_observers
from snakery.rules.observing.options import Options
from snakery.rules.observing.workspace import (
    RECIPROCAL_BITS,
    WorkspaceTables,
    options_of,
    tables,
    tables_of,
)

NO_LIMIT = 2**63 - 1


class Interface:
    """`names` are those of the planes or the features."""

    def __init__(self, game: Any, options: Options) -> None:
        self._game, self._options = game, options
        self._observers = game.spec.observers or default_observers(game.spec.kernels)
        self.names: tuple[str, ...] = ()
        self._relative = options.actions == "relative"
        self._grid_size = 0, 0
        # A snake of one cell shows no heading, and where that matters the wake does.
        self._wake = self._relative or self._observers.always_wake
        self.observe, self._box = getattr(self, f"_{options.observation}")()
        self.needs_zeros = options.observation != "window"
        self.choices = 3 if self._relative else choices_in(game)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._box[2])

    @property
    def dtype(self) -> Any:
        return self._box[3]

    @property
    def bounds(self) -> tuple[Any, Any]:
        """The lowest and highest values in an observation."""
        return self._box[0], self._box[1]

    def workspace(
        self, learners: int = 1, step_limit: int | None = None, opponents: Any = 0, **more: Any
    ) -> Words:
        """`opponents` and `more` are the tables of an environment's opponents."""
        game, observers, (rows, columns) = self._game, self._observers, self._grid_size
        is_window, wraps = self._options.observation == "window", board_of(game.state).wrap
        walled = is_window and not wraps
        empty = tile_grid.empty_windows(game.width, game.height, rows) if walled else (0, 0, 0)
        in_vision = observers.in_vision
        seen = in_vision(game.state, rows, columns) if in_vision and rows else True
        workspace = tables.pack(
            WorkspaceTables(
                moves=game.seats,
                outcomes=learners,
                opponents=opponents,
                blank=game.blank if more else 0,
                empty_windows=empty[0],
                empty_window_columns=empty[1],
                empty_window_rows=empty[2],
                turns=tile_grid.turns(rows) if is_window and self._relative else 0,
                seen=0 if np.all(seen) else seen,
                tiles=rows * columns,
                scratch=observers.scratch_size(game.state),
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
        options.reciprocal = (1 << RECIPROCAL_BITS) // game.width + 1
        row, column = rows // 2, columns // 2
        if wraps:
            row, column = row % game.height, column % game.width
        options.head_tile = row * columns + column
        if self._options.observation == "pixels":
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
        offered, name = self._observers.features, self._options.sensors
        if not offered:
            raise InputError(f"{self._game.spec.name} has no features: choose another observation.")
        name = next(iter(offered)) if name is None else name
        if name not in offered:
            raise unknown(f"{self._game.spec.name} sensors", name, offered)
        observe, self.names, bound = offered[name]
        return observe, (-bound, bound, (len(self.names),), np.float32)
