"""The state of a Sneks game: a header, the grid, a pool of nodes, a table of entities.

A grid word is CLAIM times the claims on the cell, less the food on it. Each entity's cells are a
chain of nodes from tail to head, so a step costs the same at any length, and long sneks need no
memory set aside. Cells that an entity left in this tick stay claimed until it ends: they are
the `swept` nodes at the start of its chain.

As in every state, row 0 is the top. Only `vy` follows the Sneks API, where y points up.
"""

from typing import Any

import numpy as np

from snakery.core.compiler.jit import Words, inlined, kernel
from snakery.core.compiler.records import layout, reader, record_in, size_of
from snakery.core.grid import BOARD, GRID, NOWHERE
from snakery.rules.sneks.settings import Config

CLAIM = 1 << 15
CELL, NEXT, NODE_SIZE = 0, 1, 2
SMALLEST_ASTEROID, LARGEST_ASTEROID = 3, 12

VACANT, SNEK, DYNAMIC, STATIC, FOOD = range(5)
SELF, OTHER_SNEK, OBSTACLE, FAULT, RULE, UNSEEN = range(6)
CAUSES = ("self", "snek", "obstacle", "fault", "rule", "unseen")
"""Only the game as one snek sees it has rivals that are unseen."""

SNEKS = layout(
    BOARD,
    turn_limit=np.int32,
    vision=np.int32,
    axis_limit=np.int32,
    combined_limit=np.int32,
    idle_allowed=np.int32,
    respawn=np.int32,
    start_vx=np.int32,
    start_vy=np.int32,
    growth=np.int32,  # size that a living snek gains every tick
    entities=np.int32,  # where the table starts
    count=np.int32,
    seats=np.int32,  # the first entities, whose moves come from players
    spare_node=np.int32,  # the first of a chain of released nodes, or 0
    fresh_node=np.int32,  # the first node that was never used
    nodes_used=np.int32,
    over=np.int32,
    foods=np.int32,  # to deal
    asteroids=np.int32,
    shown_measure=np.int32,
    cluster=(np.int32, LARGEST_ASTEROID),  # scratch space for dealing an asteroid
)
ENTITY = layout(
    distance=np.float64,
    kind=np.int32,
    size=np.int32,  # the length that it is growing to
    length=np.int32,
    head=np.int32,
    head_node=np.int32,
    last_node=np.int32,
    swept=np.int32,
    vx=np.int32,
    vy=np.int32,
    facing=np.int32,
    travelled=np.int32,  # cells in this tick
    origin=np.int32,  # where the head was before them
    steps=np.int32,
    ended=np.int32,
    cause=np.int32,
    crashed=np.int32,  # in this tick, at `crash_cell`
    crash_cell=np.int32,
    crashes=np.int32,
    meals=np.int32,
    lives=np.int32,  # times that it has been put on the board
    moves_itself=np.int32,  # a Python hook runs this phase for it
    settles_itself=np.int32,
    deaths=(np.int32, len(CAUSES)),
)
sneks_of, entity_at = reader(SNEKS), reader(ENTITY)
ENTITY_SIZE = size_of(ENTITY)


def blank(config: Config, entities: int, nodes: int) -> Words:
    """An empty board with space for that many entities and nodes."""
    cells = config.world.columns * config.world.rows
    table = _first_node(cells) + nodes * NODE_SIZE
    state = np.zeros(table + entities * ENTITY_SIZE, np.int32)
    game, snek = sneks_of(state), config.snek
    game.width, game.height = config.world.columns, config.world.rows
    game.cells, game.wrap = cells, True
    game.turn_limit, game.vision = config.turn_limit, snek.vision_range
    game.axis_limit, game.combined_limit = snek.directional_speed_limit, snek.combined_speed_limit
    game.idle_allowed, game.respawn = snek.idle_allowed, snek.respawn
    game.start_vx, game.start_vy = snek.initial_bearing.x, snek.initial_bearing.y
    game.entities, game.fresh_node = table, _first_node(cells)
    return state


def _first_node(cells: int) -> int:
    return GRID + cells + cells % 2


first_node = kernel(_first_node)


def with_space_for(state: Words, entities: int, nodes: int) -> Words:
    """`state`, or a larger copy if it cannot take that many more entities and nodes."""
    game = sneks_of(state)
    table, used = int(game["entities"]), int(game["nodes_used"])
    node_slots = (table - GRID - int(game["cells"])) // NODE_SIZE
    entity_slots = (len(state) - table) // ENTITY_SIZE
    more_nodes = used + nodes if used + nodes > node_slots else 0
    more_entities = entity_slots + entities if game["count"] + entities > entity_slots else 0
    if not more_nodes and not more_entities:
        return state
    gap, end = (
        np.zeros(n, np.int32) for n in (more_nodes * NODE_SIZE, more_entities * ENTITY_SIZE)
    )
    larger = np.concatenate([state[:table], gap, state[table:], end])
    sneks_of(larger)["entities"] += len(gap)
    return larger


def entity_table(state: Words) -> Any:
    """All entities as one NumPy record array, for Python to read."""
    game = record_in(state, SNEKS)
    return state[game["entities"] :][: game["count"] * ENTITY_SIZE].view(ENTITY)


@inlined
def offset_of(state: Words, index: int) -> int:
    """Where an entity's record starts."""
    return int(sneks_of(state).entities + index * ENTITY_SIZE)


@kernel
def claims(state: Words, cell: int) -> int:
    return int((state[GRID + cell] + CLAIM - 1) // CLAIM)


@kernel
def has_food(state: Words, cell: int) -> bool:
    return bool(state[GRID + cell] % CLAIM)


@kernel
def weight(entity: Any) -> int:
    """What each of an entity's cells adds to the grid."""
    return -1 if entity.kind == FOOD else CLAIM


@kernel
def push_head(state: Words, entity: Any, cell: int) -> None:
    game = sneks_of(state)
    node = game.spare_node
    if node:
        game.spare_node = state[node + NEXT]
    else:
        node = game.fresh_node
        game.fresh_node += NODE_SIZE
    game.nodes_used += 1
    if entity.length + entity.swept:
        state[entity.head_node + NEXT] = node
    else:
        entity.last_node = node
    state[node + CELL] = entity.head = cell
    entity.head_node = node
    entity.length += 1
    state[GRID + cell] += weight(entity)


@kernel
def release_swept(state: Words, entity: Any, count: int) -> None:
    """Give up the oldest `count` of the cells that the entity has left."""
    game = sneks_of(state)
    for _ in range(count):
        node = entity.last_node
        state[GRID + state[node + CELL]] -= weight(entity)
        entity.last_node = state[node + NEXT]
        state[node + NEXT], game.spare_node = game.spare_node, node
    game.nodes_used -= count
    entity.swept -= count


@kernel
def take_off_board(state: Words, entity: Any) -> None:
    """Take an entity's cells off the board."""
    entity.swept += entity.length
    entity.length, entity.head = 0, NOWHERE
    release_swept(state, entity, entity.swept)


@kernel
def copy_cells(state: Words, index: int, count: int, out: Words) -> None:
    """Write `count` of an entity's cells to `out`: from the head back, then those that it swept."""
    entity = entity_at(state, offset_of(state, index))
    node = entity.last_node
    for place in range(entity.length + entity.swept - 1, -1, -1):
        if place < count:
            out[place] = state[node + CELL]
        node = state[node + NEXT]


def cells_of(state: Words, index: int, count: int) -> list[int]:
    out = np.empty(count, np.int32)
    copy_cells(state, index, len(out), out)
    return list(out.tolist())
