"""The memory of `perfect`: a header, and then a group of tables for each part of the planner."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from snakery.agents.perfect.weights import NAMES
from snakery.core.compiler.jit import Words, inlined
from snakery.core.compiler.packed_arrays import Tables
from snakery.core.compiler.records import layout, reader

NEVER = 1 << 30
"""This is later than any time, and higher than any cost."""

HEADER = layout(
    rng=np.uint64,
    # The board.
    slots=np.int32,  # cells on the lanes: all but the twin
    twin=np.int32,  # on an odd x odd board, the cell that shares the last cell's slot
    side=np.float32,  # of a square board with as many cells
    set_size=np.int32,  # the words in a bit set over cells and faces
    # The `Effort`.
    **dict.fromkeys(("beam_width", "per_node", "extra_steps", "max_nodes"), np.int32),
    **dict.fromkeys(("detour_tries", "opening_walks"), np.int32),
    reach_margin=np.float32,
    # The plan being followed.
    planned_at=np.int64,  # the tick of its first move
    plan_steps=np.int32,
    mode=np.int32,
    # The search under way.
    length=np.int32,
    best_steps=np.int32,
    best_score=np.float32,
    best_reach=np.float32,  # the part of that score that takes a search to find
    too_far=np.int32,  # an apple this many steps away would overflow the graph again
    mean_steps=np.float32,  # running mean of the steps to a new apple
    luck=np.float64,  # steps saved so far by where the apples fell; tuning subtracts it
)
WEIGHTS = layout(**dict.fromkeys(NAMES, np.float32))

SEGMENT = layout(
    cell=np.uint32,
    loop=np.int32,  # when the loop that this segment closed opens again
    passed=np.int32,  # when the exit that it passed by opens
    cell_was=np.int32,  # the three opening times that it overwrote
    tile_was=np.int32,
    gap_was=np.int32,
)
PLACE = layout(
    x=np.float32,  # from the middle of the board
    y=np.float32,
    rim=np.float32,  # the squared distance from the middle, divided by its mean
    walls=np.float32,
)
AGE = layout(edge=np.float32, wall=np.float32, soon=np.float32, late=np.float32)
NODE = layout(
    cell=np.uint32,
    after=(np.uint32, 2),  # the node behind each exit
    to_go=np.float32,
    meal=np.int32,  # when the cheapest path from here reaches an apple
    candidates=np.int32,  # how many of the beam's candidates are here
)
CANDIDATE = layout(
    node=np.uint32,
    parent=np.uint32,  # its place in the layer before
    link=np.int32,  # the end of its path so far, in `links`
    behind=np.int32,  # the next child in its bucket
    cost=np.float32,
    estimate=np.float32,  # cost plus cost to go
)
LINK = layout(cell=np.uint32, link=np.int32)
ROUTE_STEP = layout(
    cell=np.int32,
    move=np.int32,  # the move that led here
    tried=np.int32,  # how many ways on have been tried
    was=np.int32,  # the cell's number before this step
    length=np.int32,
    streak=np.int32,  # how many lane moves in a row end here
)

Cells = Annotated[Any, np.uint32]
CellPairs = Annotated[Any, (np.uint32, 2)]
Integers = Annotated[Any, np.int32]
Reals = Annotated[Any, np.float32]
Flags = Annotated[Any, np.bool_]


class Lanes(NamedTuple):
    exits: CellPairs  # on round the tile, and out of it; the same twice where a wall is in the way
    rival: Cells  # the other cell with these exits, or itself
    faces: CellPairs  # its tile, and the gap between tiles that it borders
    new_face: CellPairs  # for each exit, the face that taking it first touches
    beside: Annotated[Any, (np.uint32, 4)]  # from `neighbour_table`
    places: Annotated[Any, PLACE]


class Tuning(NamedTuple):
    trends: Annotated[Any, (np.float32, 2)]  # each weight on a half-full board, and its slope
    now: Integers  # the current weights, as a WEIGHTS record


class Times(NamedTuple):
    trail: Annotated[Any, SEGMENT]  # the tail at 1, the head at `length`, then a trial path
    opens: Integers  # each cell's latest place in the trail, which is when it can be entered
    face_opens: Integers  # the latest of those round each face
    ready: Integers  # `opens` for the body alone, with the exceptions that the rules make
    apples: Flags
    arrival: Integers  # about when the head could reach each cell
    buckets: Integers  # for each time, a linked list in `queue`
    queue: Annotated[Any, LINK]


class Graph(NamedTuple):
    hug_value: Reals  # how much it is worth to pass beside each cell
    entry_cost: Reals
    nodes: Annotated[Any, NODE]
    latest_node: Cells  # for each cell


class Beam(NamedTuple):
    candidates: Annotated[Any, CANDIDATE]
    children: Annotated[Any, CANDIDATE]
    buckets: Integers
    visited: Annotated[Any, np.uint64]  # two layers of bit sets, over cells and then faces
    links: Annotated[Any, LINK]  # each step of each candidate, and the step before it


class Scoring(NamedTuple):
    ages: Annotated[Any, AGE]  # what a segment counts for, by the ticks that it will stay
    body_sums: Annotated[Any, (np.float32, 9)]  # by the steps in the path
    summed: Flags  # which rows of `body_sums` are filled


class Paths(NamedTuple):
    draft: Cells  # the cells of the path being scored
    best: Cells
    step_on_best: Integers  # for each cell: which step of `best` enters it, or 0
    detour_mark: Integers  # for each cell: the last attempt that entered it
    tried: Integers  # hashes of detours
    successor: Cells  # the next cell of the tour
    joined: Flags  # whether a cell's loop is part of the tour yet


class Plan(NamedTuple):
    moves: Integers
    heads: Integers  # where the head is before each move, and after the last
    expected: Integers  # the game as last seen


class OffLane(NamedTuple):
    scratch: Integers  # a copy of the game to try moves on
    numbers: Integers  # as `number_cells` writes them
    route: Annotated[Any, ROUTE_STEP]
    walk: Integers  # the moves played on `scratch`
    retreat: Integers  # the moves back onto the lanes
    ways_back: Annotated[Any, (np.int32, 2)]  # the moves of two, side by side
    frontier: Integers


TABLES = Tables(HEADER, Lanes, Tuning, Times, Graph, Beam, Scoring, Paths, Plan, OffLane)
header_of, weights_in = reader(HEADER), reader(WEIGHTS)
lanes_of, tuning_of = TABLES.reader(Lanes), TABLES.reader(Tuning)
times_of, graph_of, beam_of = TABLES.reader(Times), TABLES.reader(Graph), TABLES.reader(Beam)
scoring_of, paths_of = TABLES.reader(Scoring), TABLES.reader(Paths)
plan_of, off_lane_of = TABLES.reader(Plan), TABLES.reader(OffLane)


@inlined
def weights_of(memory: Words) -> Any:
    """The weights for the board as full as it is now."""
    return weights_in(tuning_of(memory).now)
