"""The memory that one thread of the search has to itself."""

from enum import IntEnum
from typing import Annotated, Any, NamedTuple

import numpy as np

from snakery.agents.tactician.battlesnake.network import POLICY, VALUE
from snakery.core.compiler.packed_arrays import Tables
from snakery.core.compiler.records import layout, reader
from snakery.rules.battlesnake.settings import MAX_SNAKES

HORIZON = 24
"""The most steps of a flood fill."""
MAX_DEPTH = 48
"""The most turns of a line."""

ROOT = layout(
    rng=np.uint64,
    own_turn=np.int64,  # the address of a variant's `play_turn`, or 0
    lines=np.int64,  # how many this thread has played from the root
    turns=np.int64,  # and their turns in all
    confidence=np.float32,  # the share of the network's log-odds that is believed
    networks=np.int32,  # the first row of this mode's
    ticks=np.int32,
    least_chance=np.float32,  # what it is worth just to be alive
    lone_score=np.float32,  # what a lone snake's scores are compared with
)
SEAT = layout(
    route=np.uint64,  # a hash of its moves in this line
    chance=np.float32,  # of winning, at the end of the line
    is_careless=np.int32,  # in this line
    choices=(np.float32, 4),  # how often it has chosen each first move, errors aside
)
STEP = layout(situation=np.int32, move=np.int32)
"""What one snake did in one turn of a line."""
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
    position: Annotated[Any, np.int32]
    seats: Annotated[Any, SEAT]
    moves: Annotated[Any, np.int32]
    steps: Annotated[Any, (STEP, MAX_SNAKES)]
    masks: Annotated[Any, np.int32]
    fronts: Annotated[Any, FRONT]
    """The living snakes, the longest first. `inputs` has the same order."""
    inputs: Annotated[Any, (np.float32, VALUE.inputs)]
    move_inputs: Annotated[Any, (np.float32, POLICY.inputs)]
    activity: Annotated[Any, np.float32]
    values: Annotated[Any, (np.float32, VALUE.size)]
    policies: Annotated[Any, (np.float32, POLICY.size)]


tables = Tables(ROOT, ModelTables)
root_of, tables_of = reader(ROOT), tables.reader(ModelTables)
