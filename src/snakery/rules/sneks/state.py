"""The state of a Sneks game: a header, the grid, a pool of nodes, two indexes, the entities.

A grid word is CLAIM times the claims on the cell, less the food on it. Each entity's cells are a
chain of nodes from tail to head, so a step costs the same at any length, and long sneks need no
memory set aside. Cells that an entity left in this tick stay claimed until it ends: they are
the `swept` nodes at the start of its chain.

A deal sets up shortcuts that only the stock rules allow: see `food_index`, `asteroids` and
`walk_all`. Where their fields are zero, as in a world with Python hooks, all are treated alike.

As in every state, row 0 is the top. Only `vy` follows the Sneks API, where y points up.
"""

from typing import Any

import numpy as np

from snakery.core.compiler.jit import Words, inlined, kernel, unsigned, wide
from snakery.core.compiler.memory_ops import view_as
from snakery.core.compiler.records import layout, reader, record_in, size_of
from snakery.core.grid import BOARD, GRID, NOWHERE
from snakery.rules.observing.tiles import Tile
from snakery.rules.sneks.settings import Config

CLAIM = 1 << 15
CELL, NEXT, NODE_SIZE = 0, 1, 2
SMALLEST_ASTEROID, LARGEST_ASTEROID = 3, 12
CLAIMED_TILE, FOOD_TILE = Tile.OBSTACLE.value, Tile.FOOD.value

VACANT, SNEK, DYNAMIC, STATIC, FOOD = range(5)
SELF, OTHER_SNEK, OBSTACLE, FAULT, RULE, UNSEEN = range(6)
CAUSES = ("self", "snek", "obstacle", "fault", "rule", "unseen")
"""Only the game as one snek sees it has rivals that are unseen."""

SNEKS = layout(
    BOARD,
    reciprocal=np.int64,  # of the width, for `asteroids`, since dividing is slow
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
    foods=np.int32,  # how many to deal
    asteroids=np.int32,
    shown_measure=np.int32,
    only_sneks=np.int8,  # whether nothing else can claim a cell
    all_walk=np.int8,  # whether each snek also goes one cell a tick
    asteroids_jump=np.int8,
    has_food_index=np.int8,
    tile_map=np.int32,  # where a `Tile` for each cell starts, in bytes, if they are kept
    food_index=np.int32,  # where it starts
    indexed_foods=np.int32,  # the entities after the seats
    used_foods=np.int32,  # of those, the ones that have ended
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
    moves_itself=np.int16,  # a Python hook runs this phase for it
    settles_itself=np.int16,
    number=np.int32,  # of an indexed food
    zone_start=np.int32,  # how many cells before an asteroid's head its zone starts
    zone_columns=np.int16,
    zone_rows=np.int16,
    deaths=(np.int32, len(CAUSES)),
)
sneks_of, entity_at = reader(SNEKS), reader(ENTITY)
ENTITY_SIZE = size_of(ENTITY)


def blank(config: Config, entities: int, nodes: int, foods: int = 0, mapped: bool = False) -> Words:
    """An empty board with space for these numbers of entities, nodes and indexed foods.

    One that is `mapped` also keeps its grid as tiles, which pays when many sneks have windows.
    """
    cells = config.world.columns * config.world.rows
    index = _first_node(cells) + nodes * NODE_SIZE
    tile_map = index + 2 * foods
    table = tile_map + (cells + 7) // 8 * 2 * mapped
    state = np.zeros(table + entities * ENTITY_SIZE, np.int32)
    game, snek = sneks_of(state), config.snek
    game.width, game.height = config.world.columns, config.world.rows
    game.cells, game.wrap = cells, True
    game.turn_limit, game.vision = config.turn_limit, snek.vision_range
    game.axis_limit, game.combined_limit = snek.directional_speed_limit, snek.combined_speed_limit
    game.idle_allowed, game.respawn = snek.idle_allowed, snek.respawn
    game.start_vx, game.start_vy = snek.initial_bearing.x, snek.initial_bearing.y
    game.entities, game.food_index, game.fresh_node = table, index, _first_node(cells)
    game.tile_map = 4 * tile_map * mapped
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


@inlined
def entity_of(state: Words, index: int) -> Any:
    return entity_at(state, offset_of(state, index))


@inlined
def claims(state: Words, cell: int) -> int:
    return int((state[unsigned(GRID + cell)] + CLAIM - 1) // CLAIM)


@inlined
def is_claimed(state: Words, cell: int) -> bool:
    """A tile map is a quarter of the grid's size, so it is more likely to be in the cache."""
    if sneks_of(state).tile_map:
        tile = view_as(state, np.uint8)[unsigned(sneks_of(state).tile_map + cell)]
        return bool(tile == CLAIMED_TILE)
    return bool(state[unsigned(GRID + cell)] > 0)


@inlined
def food_on(state: Words, cell: int) -> int:
    """Zero if a cell has no food. For an indexed food, it is one more than the food's number."""
    return wide(-state[unsigned(GRID + cell)] & CLAIM - 1)


@inlined
def weight(entity: Any) -> int:
    """What each of an entity's cells adds to the grid."""
    return wide(-1 - entity.number if entity.kind == FOOD else CLAIM)


@inlined
def add_to_grid(state: Words, cell: int, amount: int) -> None:
    word, tile_map = state[unsigned(GRID + cell)] + amount, sneks_of(state).tile_map
    state[unsigned(GRID + cell)] = word
    if tile_map:
        tile = CLAIMED_TILE * (word > 0) + FOOD_TILE * (word < 0)
        view_as(state, np.uint8)[unsigned(tile_map + cell)] = tile


@inlined
def push_head(state: Words, entity: Any, cell: int) -> None:
    game = sneks_of(state)
    node = game.spare_node
    if node:
        game.spare_node = state[unsigned(node + NEXT)]
    else:
        node = game.fresh_node
        game.fresh_node += NODE_SIZE
    game.nodes_used += 1
    if entity.length + entity.swept:
        state[unsigned(entity.head_node + NEXT)] = node
    else:
        entity.last_node = node
    state[unsigned(node + CELL)] = entity.head = cell
    entity.head_node = node
    entity.length += 1
    add_to_grid(state, cell, weight(entity))


@inlined
def release_swept(state: Words, entity: Any, count: int) -> None:
    """Give up the oldest `count` of the cells that the entity has left."""
    game, each = sneks_of(state), weight(entity)
    node, spare = wide(entity.last_node), wide(game.spare_node)
    for _ in range(count):
        add_to_grid(state, state[unsigned(node + CELL)], -each)
        after = wide(state[unsigned(node + NEXT)])
        state[unsigned(node + NEXT)], spare, node = spare, node, after
    entity.last_node, game.spare_node = node, spare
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
    entity = entity_of(state, index)
    node = entity.last_node
    for place in range(entity.length + entity.swept - 1, -1, -1):
        if place < count:
            out[place] = state[node + CELL]
        node = state[node + NEXT]


def cells_of(state: Words, index: int, count: int) -> list[int]:
    out = np.empty(count, np.int32)
    copy_cells(state, index, len(out), out)
    return list(out.tolist())
