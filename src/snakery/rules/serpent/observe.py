"""What learners observe of Serpent."""

from snakery.core.compiler.jit import Words, kernel, unsigned
from snakery.core.grid import GRID, NOWHERE, offset, sign, stride
from snakery.core.moves import DOWN, LEFT, RIGHT, UP
from snakery.rules.observing import tile_grid
from snakery.rules.observing.observers import (
    BODY_PLANE,
    FOOD_PLANE,
    HEAD_PLANE,
    ORDER_PLANE,
    PLANES,
    TAIL_PLANE,
    WAKE_PLANE,
    Observers,
)
from snakery.rules.observing.rays import (
    APPROACH,
    GROUPS,
    LABELS,
    WALLS,
    note_wall,
    ray_bit,
    write_rays,
)
from snakery.rules.observing.sensors import Sensors
from snakery.rules.observing.tile_grid import (
    BODY,
    FOOD,
    HEAD,
    TAIL,
    Bytes,
    Floats,
    index_of,
    point,
    share,
)
from snakery.rules.observing.tiles import Tile
from snakery.rules.observing.workspace import options_of
from snakery.rules.serpent import settings
from snakery.rules.serpent.body import cell_at, edge
from snakery.rules.serpent.state import (
    ITEM_SIZE,
    anchor,
    details_at,
    item_at,
    serpent_of,
    vacated_in,
)

OWN_FEATURES = len(LABELS)
PLANE_NAMES = (*PLANES, *settings.KINDS[settings.BONUS :], "hunger")
HUNGER_PLANE = len(PLANE_NAMES) - 1


@kernel
def tiles(state: Words, workspace: Words, seat: int, out: Bytes) -> None:
    game = serpent_of(state)
    left, top = tile_grid.corner(state, workspace, game.head)
    tile_grid.draw_empty_board(workspace, left, top, out)
    tile_grid.scan(state, workspace, left, top, BODY, out)
    for slot in range(game.item_count):
        item = item_at(state, game.items + slot * ITEM_SIZE)
        if item.cell != NOWHERE and state[unsigned(GRID + item.cell)] < 0:
            out[index_of(state, workspace, left, top, item.cell)] = FOOD + item.kind
    for end, tile in ((tail(state), TAIL), (anchor(state, 0), HEAD)):
        for part in range(game.thickness**2 - 1, -1, -1):
            if under(state, workspace, end, part) != NOWHERE:
                out[index_of(state, workspace, left, top, under(state, workspace, end, part))] = (
                    tile
                )
    if options_of(workspace).wake:
        tile_grid.mark_wake(state, workspace, left, top, wake(state), out)


@kernel
def planes(state: Words, workspace: Words, seat: int, out: Floats) -> None:
    game, cells = serpent_of(state), serpent_of(state).cells
    for cell in range(cells):
        if state[unsigned(GRID + cell)] > 0:
            out[BODY_PLANE * cells + cell] = 1
            out[ORDER_PLANE * cells + cell] = share(vacated_in(state, cell), game.length)
    for end, plane in ((tail(state), TAIL_PLANE), (anchor(state, 0), HEAD_PLANE)):
        for part in range(game.thickness**2):
            if under(state, workspace, end, part) != NOWHERE:
                out[plane * cells + under(state, workspace, end, part)] = 1
    if wake(state) != NOWHERE:
        out[WAKE_PLANE * cells + wake(state)] = 1
    for slot in range(game.item_count):
        item = item_at(state, game.items + slot * ITEM_SIZE)
        if item.cell != NOWHERE:
            plane = FOOD_PLANE if item.kind == settings.FOOD else WAKE_PLANE + item.kind
            life = details_at(state, game.details).bonus_ticks
            fresh = share(game.bonus_left if item.kind == settings.BONUS else life, life)
            out[plane * cells + item.cell] = fresh
    hungry = hunger(state)
    for cell in range(cells):
        out[unsigned(HUNGER_PLANE * cells + cell)] = hungry


@kernel
def hunger(state: Words) -> float:
    """The share of the hunger clock that has run out."""
    game = serpent_of(state)
    return float(game.hunger / game.starve_after) if game.starve_after else 0.0


@kernel
def tail(state: Words) -> int:
    game = serpent_of(state)
    return anchor(state, game.length - game.stacked - 1)


@kernel
def under(state: Words, workspace: Words, corner: int, part: int) -> int:
    """One of the cells of the square at `corner`, or NOWHERE if it hangs over the border."""
    x, y = point(state, workspace, corner)
    down, right = divmod(part, serpent_of(state).thickness)
    return cell_at(state, x + right, y + down)


@kernel
def wake(state: Words) -> int:
    game = serpent_of(state)
    x, y, _, _ = edge(state, game.head, game.heading ^ 2)
    return cell_at(state, x, y)


@kernel
def read_rays(state: Words, heading: int, out: Floats) -> None:
    """Rays are as wide as the head. Food includes the bonus, and walls include hazards."""
    game = serpent_of(state)
    y, x = divmod(game.head, game.width)
    out[APPROACH] = out[APPROACH + 1] = 0
    reach, width, height = game.thickness - 1, game.width, game.height
    out[WALLS + UP] = 1 if game.wrap else y / height
    out[WALLS + RIGHT] = 1 if game.wrap else max(0, width - 1 - x - reach) / width
    out[WALLS + DOWN] = 1 if game.wrap else max(0, height - 1 - y - reach) / height
    out[WALLS + LEFT] = 1 if game.wrap else x / width
    food, body, least = 0, 0, game.cells
    step_x, step_y = stride(heading)
    for slot in range(game.item_count):
        item = item_at(state, game.items + slot * ITEM_SIZE)
        if item.cell == NOWHERE:
            continue
        right, down = offset(state, game.head, item.cell)
        right, down = _beyond(right, 0, reach), _beyond(down, 0, reach)
        if item.kind > settings.BONUS:
            note_wall(right, down, width, height, out)
            continue
        food |= ray_bit(right, down)
        if abs(right) + abs(down) < least:
            least = abs(right) + abs(down)
            out[APPROACH], out[APPROACH + 1] = step_x * sign(right), step_y * sign(down)
    for index in range(1, game.length - game.stacked):
        right, down = offset(state, game.head, anchor(state, index))
        body |= ray_bit(_beyond(right, -reach, reach), _beyond(down, -reach, reach))
    write_rays(food, body, out)
    out[OWN_FEATURES], out[OWN_FEATURES + 1] = (
        game.thickness / details_at(state, game.details).max_thickness,
        hunger(state),
    )


@kernel
def _beyond(steps: int, low: int, high: int) -> int:
    return steps - min(max(steps, low), high)


_GROUPS = {**GROUPS, "self": ("thickness", "hunger")}
SENSORS = {"rays": Sensors(read_rays, _GROUPS, name="rays", game="serpent", bound=1)}
OBSERVERS = Observers(tiles, planes, PLANE_NAMES, Tile.WAKE)
