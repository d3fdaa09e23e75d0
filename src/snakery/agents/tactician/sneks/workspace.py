"""The Sneks model's own memory. It starts like a state, so `neighbour` and `distance` take it."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from snakery.core.compiler.jit import Words
from snakery.core.compiler.packed_arrays import Tables
from snakery.core.compiler.records import layout, reader
from snakery.core.grid import BOARD
from snakery.core.moves import MAINTAIN

MAX_RIVALS, MAX_FOODS, MAX_STOPS, MAX_ROCKS = 3, 20, 7, 64
"""The search attends only to the nearest few of each kind. A rock is one cell of an asteroid."""
MAX_FLOOD = 8_000
FLOODS = 3
FROM_RIVALS, FROM_SNEK, FROM_FOOD = range(FLOODS)
FOREVER = 2**31 - 1

ROOT = layout(
    BOARD,
    # These are set once.
    sight=np.int32,
    has_extras=np.int32,
    has_asteroids=np.int32,
    has_momentum=np.int32,
    has_bodies=np.int32,  # whether sneks can grow
    speed=np.int32,  # the most along one axis
    horizon=np.int32,  # ticks before the snek could leave the window
    best_pace=np.float32,  # the most distance in a tick, or 0 if distance does not score
    wants_food=np.int32,
    fills_space=np.int32,
    flood_limit=np.int32,
    foresight=np.int32,  # stops on a route after the first, and sightings to compare
    # These are set at each root.
    seat=np.int32,
    head=np.int32,
    lives=np.int32,
    ticks_left=np.int32,
    rival_count=np.int32,
    food_count=np.int32,
    stop_count=np.int32,
    rock_count=np.int32,
    first_leg=np.int32,  # steps to the route's first stop
    flooded=(np.int32, FLOODS),  # how many cells each flood has reached
    room_lost=(np.float32, MAINTAIN + 1),  # by each first move, as a share of the most
)
MAP_CELL = layout(
    free_at=np.int32,  # the tick from which it is thought to be free
    looked_at=np.int32,
    seen=np.uint8,  # a bit for each tick back from `looked_at`
    filled=np.uint8,  # likewise, where it held something other than the snek
)
THING = layout(cell=np.int32, distance=np.int32, vx=np.int32, vy=np.int32, seat=np.int32)


class ModelTables(NamedTuple):
    map: Annotated[Any, MAP_CELL]
    rivals: Annotated[Any, THING]
    foods: Annotated[Any, THING]
    rocks: Annotated[Any, THING]
    route: Annotated[Any, np.int32]
    steps: Annotated[Any, (np.int16, FLOODS)]
    """For each cell and flood, 1 more than the steps to it, or 0 if it was not reached."""
    queues: Annotated[Any, (np.int32, MAX_FLOOD + 8)]
    chances: Annotated[Any, np.float32]
    """For each cell of the snek's flood, the chance that the way to it is really open."""
    legs: Annotated[Any, (np.int32, MAX_FOODS)]
    """The steps from each food, and then from the head, to each food."""
    velocities: Annotated[Any, (np.int32, 2)]
    evidence: Annotated[Any, (np.int32, MAX_ROCKS)]
    """For each velocity and rock, how well they fit."""
    empty_window: Annotated[Any, np.int32]
    moves: Annotated[Any, np.int32]


tables = Tables(ROOT, ModelTables)
root_of, tables_of = reader(ROOT), tables.reader(ModelTables)


def new_workspace(
    width: int, height: int, empty_window: Words, velocities: list[tuple[int, int]]
) -> Words:
    cells = width * height
    contents = ModelTables(
        map=cells,
        rivals=MAX_RIVALS,
        foods=MAX_FOODS,
        rocks=MAX_ROCKS,
        route=MAX_STOPS,
        steps=cells,
        queues=FLOODS,
        chances=cells,
        legs=MAX_FOODS + 1,
        velocities=velocities,
        evidence=len(velocities),
        empty_window=empty_window,
        moves=1 + MAX_RIVALS,
    )
    workspace = tables.pack(contents)
    root = root_of(workspace)
    root.width, root.height, root.cells, root.wrap = width, height, cells, True
    return workspace
