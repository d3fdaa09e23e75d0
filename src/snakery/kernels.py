"""What a compiled game or agent of your own is built from. docs/extending.md explains it."""

from snakery.core.compiler.jit import Words, kernel, wide
from snakery.core.compiler.records import layout, reader, size_of
from snakery.core.end_reasons import (
    ENDS,
    FAULT,
    LIMIT,
    OBSTACLE,
    PLAYING,
    RIVAL,
    SELF,
    STARVED,
    WALL,
    WON,
)
from snakery.core.flood import room
from snakery.core.grid import (
    BOARD,
    GRID,
    NOWHERE,
    board_of,
    distance,
    draw_free_cell,
    is_open,
    neighbour,
    offset,
)
from snakery.core.moves import DOWN, FORFEIT, LEFT, MAINTAIN, RIGHT, UP
from snakery.core.rng import below, uniform
from snakery.rules.kernels import Kernels
from snakery.rules.observing.hints import Hints
