"""An environment's options and scratch space, as the one array that its kernels take."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from snakery.core.compiler.packed_arrays import Tables
from snakery.core.compiler.records import layout, reader

RECIPROCAL_BITS = 40

OPTIONS = layout(
    food=np.float64,  # this and the next six are the rewards
    score=np.float64,
    tick=np.float64,
    death=np.float64,
    place=np.float64,
    win=np.float64,
    closer=np.float64,
    step_limit=np.int64,
    reciprocal=np.int64,  # of the width, since dividing is slow
    choices=np.int32,  # actions that a learner has
    relative=np.int32,
    rows=np.int32,  # of the tile grid
    columns=np.int32,
    head_tile=np.int32,  # the head's first place in a tile grid that is centred
    centred=np.int32,  # whether the tile grid is centred on the head, and is not the board
    wake=np.int32,  # whether to mark the cell that the head came from
    cell_pixels=np.int32,
    highest_move=np.int32,
    size=np.int32,  # of this part of the observation
    drops_seats=np.int32,  # whether the caller leaves out learners whose end it has reported
)
OUTCOME = layout(
    reward=np.float64,
    score=np.float64,
    end=np.int32,
    meals=np.int32,
    crashes=np.int32,
    head=np.int32,
    food=np.int32,
)
"""One learner's reward, score and end after a tick. The other fields are from before the tick."""


class WorkspaceTables(NamedTuple):
    moves: Annotated[Any, np.int32]
    outcomes: Annotated[Any, OUTCOME]
    """There is one for each learner. The learners have the first seats."""
    opponents: Annotated[Any, (np.int64, 3)]
    """For each opponent's seat: the range of `members` that may take it, and its memory's start."""
    blank: Annotated[Any, np.int32]
    """The state before the deal."""
    empty_windows: Annotated[Any, np.uint8]
    """How each window looks on an empty board that has a border."""
    empty_window_columns: Annotated[Any, np.uint32]
    empty_window_rows: Annotated[Any, np.uint32]
    turns: Annotated[Any, np.uint16]
    seen: Annotated[Any, np.uint8]
    """Which tiles are within a snake's vision, unless all are."""
    tiles: Annotated[Any, np.uint8]
    scratch: Annotated[Any, np.int32]
    unconverted: Annotated[Any, np.uint8] = 0
    """A window or a picture, on its way into an observation of floats."""
    next_part: Annotated[Any, np.int32] = 0
    """The workspace for the rest of an observation that has several parts."""
    members: Annotated[Any, (np.int64, 3)] = 0
    """For each opponent: its kernel's address, and where in `memories` its own starts and ends."""
    memories: Annotated[Any, np.int32] = 0
    odds: Annotated[Any, np.float64] = 0
    """Each member's cumulative chance of being drawn, within its range."""


tables = Tables(OPTIONS, WorkspaceTables)
options_of, tables_of = reader(OPTIONS), tables.reader(WorkspaceTables)
