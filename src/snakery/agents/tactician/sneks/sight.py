"""What a bot is told in a tick, added to a map of what it saw before.

No other file reads more of the game than its settings, and the snek's own record and body.
"""

from typing import Any

from snakery.agents.tactician.sneks.workspace import FOREVER, root_of, tables_of
from snakery.core.compiler.jit import Words, inlined, kernel, wide
from snakery.core.grid import GRID, NOWHERE, distance
from snakery.rules.sneks.state import CELL, FOOD, NEXT, SNEK, entity_at, offset_of, sneks_of
from snakery.rules.sneks.vision import is_in_sight

REMEMBERED_TICKS = 8
UNKNOWN, EMPTY, FILLED = range(3)


@kernel
def look(state: Words, seat: int, workspace: Words) -> None:
    game, root, own = sneks_of(state), root_of(workspace), entity_at(state, offset_of(state, seat))
    if not follows_on(root, game.ticks, seat, own):
        for known in tables_of(workspace).map:
            known.free_at, known.looked_at, known.seen, known.filled = 0, 0, 0, 0
    root.ticks, root.seat, root.head, root.lives = game.ticks, seat, own.head, own.lives
    root.ticks_left = game.turn_limit - game.ticks
    root.rival_count, root.food_count, root.rock_count = 0, 0, 0
    map_surroundings(state, workspace)
    map_body(state, own, workspace)
    list_food_and_rivals(state, workspace)
    list_moving_cells(workspace)


@inlined
def follows_on(root: Any, tick: int, seat: int, own: Any) -> bool:
    """Whether this is the snek and the game that the map was made for."""
    if tick == root.ticks:
        return bool(tick > 0 and seat == root.seat and own.head == root.head)
    came_from = own.origin == root.head or own.lives == root.lives + 1
    return bool(tick == root.ticks + 1 and seat == root.seat and came_from)


@kernel
def map_surroundings(state: Words, workspace: Words) -> None:
    """An obstacle is taken to stay until it is seen to have gone, unless it may be an asteroid."""
    root, cells = root_of(workspace), tables_of(workspace).map
    for down in range(1 - root.sight, root.sight):
        for right in range(1 - root.sight, root.sight):
            if right * right + down * down < root.sight * root.sight:
                cell = shifted(workspace, root.head, right, down)
                known, is_filled = cells[cell], state[GRID + cell] > 0
                age = min(max(root.ticks - known.looked_at, 0), REMEMBERED_TICKS)
                known.seen = (known.seen << age | 1) & 0xFF
                known.filled = known.filled << age & 0xFE | is_filled
                known.looked_at = root.ticks
                known.free_at = is_filled * (root.ticks + 1 if root.has_asteroids else FOREVER)


@kernel
def map_body(state: Words, own: Any, workspace: Words) -> None:
    node, tail_waits = own.last_node, own.size - own.length
    for place in range(own.length):
        known = tables_of(workspace).map[state[node + CELL]]
        free_at = root_of(workspace).ticks + tail_waits + place + 1
        known.free_at = FOREVER if sneks_of(state).growth else free_at
        known.filled &= 0xFE
        node = state[node + NEXT]


@kernel
def list_food_and_rivals(state: Words, workspace: Words) -> None:
    root, model = root_of(workspace), tables_of(workspace)
    for index in range(sneks_of(state).count):
        other = entity_at(state, offset_of(state, index))
        if other.ended or other.length == 0 or index == root.seat:
            continue
        if other.kind == FOOD and root.wants_food:
            root.food_count = add(workspace, model.foods, root.food_count, other.head, 0, 0, index)
        elif other.kind == SNEK and root.has_extras and is_in_sight(state, root.head, other.head):
            root.rival_count = add(
                workspace, model.rivals, root.rival_count, other.head, other.vx, other.vy, index
            )
            model.map[other.head].filled &= 0xFE


@kernel
def list_moving_cells(workspace: Words) -> None:
    """List the rocks in sight. Without asteroids or extras, list newly filled cells as rivals."""
    root, model = root_of(workspace), tables_of(workspace)
    sight = root.sight if root.has_asteroids or not root.has_extras else 0
    rows, columns = min(2 * sight, root.height), min(2 * sight, root.width)
    for place in range(rows * columns):
        right, down = place % columns - columns // 2, place // columns - rows // 2
        cell = shifted(workspace, root.head, right, down)
        if recall(workspace, cell, 0) != FILLED:
            continue
        if root.has_asteroids:
            root.rock_count = add(workspace, model.rocks, root.rock_count, cell, 0, 0, NOWHERE)
        elif recall(workspace, cell, 1) == EMPTY:
            root.rival_count = add(workspace, model.rivals, root.rival_count, cell, 0, 0, NOWHERE)


@kernel
def recall(workspace: Words, cell: int, ticks_ago: int) -> int:
    known = tables_of(workspace).map[cell]
    bit = known.looked_at - (root_of(workspace).ticks - ticks_ago)
    if not 0 <= bit < REMEMBERED_TICKS or not known.seen >> bit & 1:
        return UNKNOWN
    return FILLED if known.filled >> bit & 1 else EMPTY


@kernel
def add(workspace: Words, things: Any, count: int, cell: int, vx: int, vy: int, seat: int) -> int:
    """Keep a list in order of distance, without its furthest if it is full. Returns its length."""
    steps, place = distance(workspace, root_of(workspace).head, cell), count
    while place and things[place - 1].distance > steps:
        if place < len(things):
            things[place] = things[place - 1]
        place -= 1
    if place < len(things):
        thing = things[place]
        thing.cell, thing.distance, thing.vx, thing.vy, thing.seat = cell, steps, vx, vy, seat
    return min(count + 1, len(things))


@inlined
def shifted(workspace: Words, cell: int, right: int, down: int) -> int:
    width, height = root_of(workspace).width, root_of(workspace).height
    return wide((cell // width + down) % height * width + (cell + right) % width)
