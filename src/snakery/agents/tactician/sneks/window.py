"""A position of the search: a small Sneks game that holds the part of the map round the snek.

Its entities are the snek, the rivals' heads, the stops of the route and the rocks, in that order.
Whatever cannot move within the horizon is only a claim on the grid.
"""

from typing import Any

import numpy as np

from snakery.agents.tactician.sneks.sight import shifted
from snakery.agents.tactician.sneks.workspace import (
    MAX_RIVALS,
    MAX_ROCKS,
    MAX_STOPS,
    root_of,
    tables_of,
)
from snakery.core.compiler.jit import Words, inlined, kernel, wide
from snakery.core.compiler.records import layout, reader
from snakery.core.grid import GRID, NOWHERE, row_of
from snakery.rules.sneks.state import (
    CELL,
    CLAIM,
    ENTITY_SIZE,
    FOOD,
    NEXT,
    NODE_SIZE,
    SNEK,
    SNEKS,
    STATIC,
    entity_at,
    first_node,
    offset_of,
    push_head,
    sneks_of,
)

WINDOW = layout(SNEKS, gained=np.float32)
"""`ticks` counts from the root, and `gained` is the value of what the line has done since."""
window_of = reader(WINDOW)
ENDLESS = 1 << 20


def empty_window(state: Words, reach: int, rock_speed: int) -> Words:
    """A window with the game's rules, and space for all that can happen within the horizon."""
    game, side, travel = sneks_of(state), 2 * reach + 1, 2 * reach
    width, height = min(side, int(game["width"])), min(side, int(game["height"]))
    rocks = MAX_ROCKS if rock_speed else 0
    nodes = travel + (1 + MAX_RIVALS) * (travel + 1) + MAX_STOPS + rocks * (2 * rock_speed + 1)
    first = first_node(width * height)
    table = first + nodes * NODE_SIZE
    empty = np.zeros(table + (1 + MAX_RIVALS + MAX_STOPS + rocks) * ENTITY_SIZE, np.int32)
    window = sneks_of(empty)
    for rule in ("wrap", "axis_limit", "combined_limit", "idle_allowed", "growth"):
        window[rule] = game[rule]
    window.width, window.height, window.cells, window.vision = width, height, width * height, side
    window.fresh_node, window.entities = first, table
    return empty


@inlined
def entity_in(window: Words, index: int) -> Any:
    return entity_at(window, offset_of(window, index))


@inlined
def size_in_use(window: Words) -> int:
    return offset_of(window, sneks_of(window).count)


@kernel
def fill_window(window: Words, state: Words, own: Any, workspace: Words) -> None:
    root, model, game = root_of(workspace), tables_of(workspace), sneks_of(window)
    game.turn_limit = min(root.horizon, root.ticks_left)
    add_snek(window, state, own, workspace)
    for index in range(root.rival_count):
        rival = model.rivals[index]
        if in_window(window, workspace, rival.cell) != NOWHERE:
            entity = add_entity(window, workspace, SNEK, rival.vx, rival.vy)
            hand_over(window, workspace, entity, rival.cell)
            entity.size = ENDLESS if root.has_bodies else 1
    game.seats = game.count
    for stop in range(root.stop_count):
        hand_over(window, workspace, add_entity(window, workspace, FOOD, 0, 0), model.route[stop])
    for index in range(root.rock_count):
        rock = model.rocks[index]
        if rock.vx or rock.vy:
            hand_over(window, workspace, asteroid_for(window, workspace, rock), rock.cell)
    for cell in range(game.cells):
        is_blocked = model.map[on_board(window, workspace, cell)].free_at > root.ticks
        window[GRID + cell] = window[GRID + cell] or CLAIM * is_blocked


@kernel
def add_snek(window: Words, state: Words, own: Any, workspace: Words) -> None:
    """Add a snek's head, and as much of its tail as can move within the horizon."""
    root, node = root_of(workspace), own.last_node
    snek = add_entity(window, workspace, SNEK, own.vx, own.vy)
    tail = min(own.length - 1, 2 * root.speed * root.horizon)
    for _ in range(tail):
        hand_over(window, workspace, snek, state[node + CELL])
        node = state[node + NEXT]
    hand_over(window, workspace, snek, own.head)
    snek.size = tail + 1 + own.size - own.length


@kernel
def asteroid_for(window: Words, workspace: Words, rock: Any) -> Any:
    """Rocks of one velocity make one entity."""
    for index in range(sneks_of(window).count):
        entity = entity_in(window, index)
        if entity.kind == STATIC and entity.vx == rock.vx and entity.vy == rock.vy:
            return entity
    return add_entity(window, workspace, STATIC, rock.vx, rock.vy)


@kernel
def add_entity(window: Words, workspace: Words, kind: int, vx: int, vy: int) -> Any:
    """A custom mode may break the speed limit, but the window has no space for that."""
    entity, speed = entity_at(window, size_in_use(window)), root_of(workspace).speed
    sneks_of(window).count += 1
    entity.kind = kind
    entity.vx, entity.vy = max(-speed, min(speed, vx)), max(-speed, min(speed, vy))
    return entity


@kernel
def hand_over(window: Words, workspace: Words, entity: Any, board_cell: int) -> None:
    """Make a cell of the map an entity's head, if it is in the window."""
    cell = in_window(window, workspace, board_cell)
    if cell != NOWHERE:
        push_head(window, entity, cell)


@inlined
def on_board(window: Words, workspace: Words, cell: int) -> int:
    game, row = sneks_of(window), row_of(window, cell)
    right, down = cell - row * game.width - game.width // 2, row - game.height // 2
    return shifted(workspace, root_of(workspace).head, right, down)


@kernel
def in_window(window: Words, workspace: Words, board_cell: int) -> int:
    game, root = sneks_of(window), root_of(workspace)
    x = (board_cell - root.head + game.width // 2) % root.width
    down = row_of(workspace, board_cell) - row_of(workspace, root.head)
    y = (down + game.height // 2) % root.height
    return wide(y * game.width + x) if x < game.width and y < game.height else NOWHERE
