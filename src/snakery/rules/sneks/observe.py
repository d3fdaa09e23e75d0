"""What learners observe of the Sneks games. A snek is shown what a bot is, round its own head."""

import math

import numpy as np
from numpy.typing import NDArray

from snakery.core.compiler.jit import Words, inlined, kernel, unsigned, wide
from snakery.core.grid import GRID, row_of, shifted, sign, wrapped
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
from snakery.rules.observing.rays import APPROACH, LABELS, WALLS, note_wall, ray_bit, write_rays
from snakery.rules.observing.sensors import Sensors
from snakery.rules.observing.tile_grid import (
    BODY,
    FOOD,
    HEAD,
    OBSTACLE,
    TAIL,
    UNSEEN,
    Bytes,
    Floats,
    index_of,
    u8,
)
from snakery.rules.observing.workspace import options_of, tables_of
from snakery.rules.sneks import message_format
from snakery.rules.sneks.message_format import HEADER
from snakery.rules.sneks.state import CELL, CLAIM, NEXT, entity_of, sneks_of
from snakery.rules.sneks.vision import sense, unpack_spot

OBSTACLE_PLANE, OWN_FEATURES = len(PLANES), len(LABELS)
EVERYTHING = message_format.BODY | message_format.FOODS | message_format.OCCUPIED
BODY_END, FOOD_END, OCCUPIED_END = range(HEADER - 3, HEADER)


def scratch_size(state: Words) -> int:
    """The words that a sighting needs. It lists no more than the state's cells and nodes."""
    return HEADER + int(sneks_of(state)["entities"])


def in_vision(state: Words, rows: int, columns: int) -> NDArray[np.bool_]:
    """Which places of a tile grid a snek can see, found by asking the rules about a full board."""
    game, crowded = sneks_of(state), state.copy()
    crowded[GRID : GRID + game.cells] = CLAIM
    sighting = np.empty(scratch_size(state), np.int32)
    spots = sighting[HEADER : sense(crowded, 0, message_format.OCCUPIED, sighting)]
    seen = np.zeros((game.height, game.width), np.bool_)
    right, up = message_format.unpack_spot(spots)  # type: ignore[arg-type]
    seen[-up, right] = True
    down, across = np.ogrid[:rows, :columns]
    return np.ravel(seen[(down - rows // 2) % game.height, (across - columns // 2) % game.width])


@inlined
def tiles(state: Words, workspace: Words, seat: int, out: Bytes) -> None:
    game, snek, options = sneks_of(state), entity_of(state, seat), options_of(workspace)
    left, top = tile_grid.corner(state, workspace, snek.head)
    tail = index_of(state, workspace, left, top, state[unsigned(snek.last_node + CELL)])
    if not (
        game.tile_map and tile_grid.copy_from_map(state, workspace, left, top, game.tile_map, out)
    ):
        tile_grid.scan(state, workspace, left, top, OBSTACLE, out)
    seen = tables_of(workspace).seen
    for tile in range(len(seen)):
        out[tile] = out[tile] if seen[tile] | (out[tile] == FOOD) else u8(UNSEEN)
    out[tail], node = TAIL, snek.last_node
    for _ in range(snek.length - 2):
        node = state[unsigned(node + NEXT)]
        out[index_of(state, workspace, left, top, state[unsigned(node + CELL)])] = BODY
    out[unsigned(options.head_tile)] = HEAD
    if options.wake and snek.vx | snek.vy:
        column, row = (options.columns >> 1) - snek.vx, (options.rows >> 1) + snek.vy
        if unsigned(column) >= unsigned(game.width) or unsigned(row) >= unsigned(game.height):
            column, row = column % game.width, row % game.height
        if column < options.columns and row < options.rows:
            place = unsigned(row * options.columns + column)
            out[place] += u8(tile_grid.WAKE * (out[place] == tile_grid.EMPTY))


@kernel
def planes(state: Words, workspace: Words, seat: int, out: Floats) -> None:
    game, sighting = sneks_of(state), tables_of(workspace).scratch
    snek, cells = entity_of(state, seat), game.cells
    sense(state, seat, EVERYTHING, sighting)
    for index in range(sighting[BODY_END], sighting[OCCUPIED_END]):
        plane = FOOD_PLANE if index < sighting[FOOD_END] else OBSTACLE_PLANE
        out[plane * cells + _place(state, *unpack_spot(sighting[index]))] = 1
    for index in range(snek.length - 1, -1, -1):
        place = _place(state, *unpack_spot(sighting[HEADER + index]))
        out[BODY_PLANE * cells + place], out[OBSTACLE_PLANE * cells + place] = 1, 0
        out[ORDER_PLANE * cells + place] = tile_grid.share(snek.length - index, snek.length)
        if index == snek.length - 1:
            out[TAIL_PLANE * cells + place] = 1
    out[HEAD_PLANE * cells + _place(state, 0, 0)] = 1
    out[WAKE_PLANE * cells + _place(state, -snek.vx, -snek.vy)] = 1


@inlined
def _place(state: Words, right: int, up: int) -> int:
    """The cell at an offset from the head, on a board that has the head in its middle."""
    width, height = sneks_of(state).width, sneks_of(state).height
    return wrapped(height // 2 - up, height) * int(width) + wrapped(width // 2 + right, width)


@kernel
def read_rays(state: Words, seat: int, heading: int, sighting: Words, out: Floats) -> None:
    """Read the rays from what a bot sees.

    Room is the free cells in sight, divided by its vision.
    """
    game, snek = sneks_of(state), entity_of(state, seat)
    out[APPROACH] = out[APPROACH + 1] = 0
    sense(state, seat, message_format.BODY | message_format.FOODS, sighting)
    for side in range(4):
        out[WALLS + side] = 1
    food, obstacles, vision = 0, 0, max(1, game.vision)
    for index in range(sighting[BODY_END], sighting[FOOD_END]):
        right, up = unpack_spot(sighting[unsigned(index)])
        food |= ray_bit(right, -up)
    for index in range(HEADER, sighting[BODY_END]):  # It knows its own body, even out of sight.
        right, up = unpack_spot(sighting[index])
        obstacles |= ray_bit(right, -up)
        note_wall(right, -up, vision, vision, out)
    for down in range(-1, 2):
        for right in range(-1, 2):
            steps = _steps_to_obstacle(state, snek.head, right, down) if right or down else 0
            obstacles |= ray_bit(steps * right, steps * down)
            note_wall(steps * right, steps * down, vision, vision, out)
    write_rays(food, obstacles, out)
    if sighting[BODY_END] < sighting[FOOD_END]:
        right, up = unpack_spot(sighting[sighting[BODY_END]])
        out[APPROACH], out[APPROACH + 1] = sign(snek.vx * right), sign(snek.vy * up)
    fastest = max(game.axis_limit, abs(game.start_vx), abs(game.start_vy))
    out[OWN_FEATURES], out[OWN_FEATURES + 1] = snek.vx / fastest, snek.vy / fastest


@inlined
def _steps_to_obstacle(state: Words, head: int, right: int, down: int) -> int:
    """The steps along a ray to the first obstacle in sight, the shorter way round, or 0 if none."""
    game, y = sneks_of(state), row_of(state, head)
    width, cells, x, row = game.width, game.cells, head - y * game.width, y * game.width
    reach = int(math.sqrt(max(0, game.vision**2 - 1) / (right * right + down * down)))
    for place, step, side in ((x, right, wide(width)), (y, down, wide(game.height))):
        ahead = (side - (2 * place >= side)) // 2
        reach = min(reach, ahead if step > 0 else side - 1 - ahead) if step else reach
    across, along = wrapped(right, width), wrapped(down * width, cells)
    for steps in range(1, reach + 1):
        x, row = x + across, row + along
        x, row = x - width * (x >= width), row - cells * (row >= cells)
        if state[unsigned(GRID + row + x)] > 0:
            return steps
    return 0


@kernel
def whole_board(state: Words, workspace: Words, seat: int, out: Floats) -> None:
    snek, cells = entity_of(state, seat), sneks_of(state).cells
    node, own = snek.last_node, tile_grid.share(seat + 1, sneks_of(state).seats)
    for place in range(snek.length):
        cell, node = state[node + CELL], state[node + NEXT]
        out[cell], out[cells + cell] = own, tile_grid.share(place + 1, snek.length)
    if not snek.ended:
        out[2 * cells + shifted(state, snek.head, -snek.vx, snek.vy)] = own


_LABELS = (label.replace("body", "obstacle").replace("wall", "room") for label in LABELS)
SENSORS = {
    "rays": Sensors(
        read_rays,
        (*_LABELS, "speed right", "speed up"),
        name="rays",
        game="sneks",
        bound=1,
        scratch_size=scratch_size,
    )
}
OBSERVERS = Observers(
    tiles,
    planes,
    (*PLANES, "obstacles"),
    in_vision=in_vision,
    scratch_size=scratch_size,
    whole_board=whole_board,
    whole_board_names=("bodies", "order", "wakes"),
)
