"""The desk: an environment's settings and scratch space, as the one array that its kernels take."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from snakery.core.jit import Words, kernel
from snakery.core.records import layout, reader
from snakery.core.tables import Tables
from snakery.rules.classic import state as classic

ENDS = (*classic.ENDS, "snek", "obstacle")
"""What `info["end"]` stands for."""
GONE = -1
"""The end of a snek that was already out before this tick."""
RECIPROCAL_BITS = 40

PLAN = layout(
    food=np.float64,  # this and the next five are the rewards
    score=np.float64,
    tick=np.float64,
    death=np.float64,
    win=np.float64,
    closer=np.float64,
    step_limit=np.int64,
    reciprocal=np.int64,  # of the width, since dividing is slow
    choices=np.int32,  # actions that a learner has
    relative=np.int32,
    rows=np.int32,  # of the chart
    columns=np.int32,
    head_tile=np.int32,  # if it is centred; of its repeats, the first
    centred=np.int32,  # on the head; or else the chart is the board
    wake=np.int32,  # whether to mark the cell that the head came from
    cell_pixels=np.int32,
    start_length=np.int32,
    foods=np.int32,
    asteroids=np.int32,
    criteria=np.int32,
)
OUTCOME = layout(reward=np.float64, score=np.float64, size=np.int32, end=np.int32)
"""Of one learner's tick. `score` and `size` are as they stood before it."""


class Desk(NamedTuple):
    moves: Annotated[Any, np.int32]
    outcomes: Annotated[Any, OUTCOME]
    """One for each learner. They have the first seats."""
    opponents: Annotated[Any, (np.int64, 3)]
    """For each: its kernel's address, then where its memory starts and ends in a game's row."""
    blank: Annotated[Any, np.int32]
    """A row before the deal."""
    backdrops: Annotated[Any, np.uint8]
    """For windows on a board with a border."""
    backdrop_columns: Annotated[Any, np.uint32]
    backdrop_rows: Annotated[Any, np.uint32]
    turns: Annotated[Any, np.uint16]
    seen: Annotated[Any, np.uint8]
    """Which tiles of a snek's chart are within its vision."""
    chart: Annotated[Any, np.uint8]
    scratch: Annotated[Any, np.int32]


tables = Tables(PLAN, Desk)
plan_of, desk_of = reader(PLAN), tables.reader(Desk)


@kernel
def reward(desk: Words, meals: int, points: float, died: bool) -> float:
    plan = plan_of(desk)
    return float(plan.food * meals + plan.score * points + (plan.death if died else plan.tick))


@kernel
def move_for(desk: Words, heading: int, action: int) -> int:
    return (heading + action - 1) & 3 if plan_of(desk).relative else action


@kernel
def allowed(desk: Words, heading: int, safe_moves: int) -> int:
    """The safe actions, as bits. Where none is safe, all are allowed: a sampler needs one."""
    if plan_of(desk).relative:
        safe_moves = (safe_moves | safe_moves << 4) >> ((heading - 1) & 3) & 7
    return safe_moves or -1
