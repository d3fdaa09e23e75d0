"""The Battlesnake model's own memory."""

from enum import IntEnum
from typing import Annotated, Any, NamedTuple

import numpy as np

from snakery.agents.tactician.battlesnake.network import INPUTS, SIZE, UNITS
from snakery.core.compiler.packed_arrays import Tables
from snakery.core.compiler.records import layout, reader

HORIZON = 24
"""The most steps of a flood fill."""

ROOT = layout(
    own_turn=np.int64,  # the address of a variant's `play_turn`, or 0
    seat=np.int32,
    networks=np.int32,
    is_bold=np.int32,
    ticks=np.int32,
    length=np.int32,
)
FRONT = layout(
    seat=np.int32,
    length=np.int32,
    tail=np.int32,  # the next cell of its body to be freed
    stacked=np.int32,  # steps until then
    slack=np.int32,  # the fewest spare moves that it had at a step in which it gained no cell
    to_food=np.int32,
    to_rival=np.int32,
    area=(np.int32, HORIZON + 1),  # after each step
)
"""One snake in a flood fill."""


class Mask(IntEnum):
    """The sets of cells in `masks`. The last is followed by one for each further front."""

    BOARD = 0
    PASSABLE = 1
    NOT_LEFTMOST = 2
    NOT_RIGHTMOST = 3
    EDGE = 4
    EVEN = 5
    HAZARDS = 6
    OWNED = 7


class ModelTables(NamedTuple):
    masks: Annotated[Any, np.int32]
    fronts: Annotated[Any, FRONT]
    """The living snakes, the longest first. `inputs` has the same order."""
    inputs: Annotated[Any, (np.float32, INPUTS)]
    activity: Annotated[Any, (np.float32, UNITS)]
    networks: Annotated[Any, (np.float32, SIZE)]
    moves: Annotated[Any, np.int32]


tables = Tables(ROOT, ModelTables)
root_of, tables_of = reader(ROOT), tables.reader(ModelTables)
