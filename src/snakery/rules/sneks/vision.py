"""What a snek is shown. A spot is an offset from its head, y up, packed into one word."""

import numpy as np

from snakery.core.compiler.jit import Words, inlined, kernel, unsigned
from snakery.core.grid import GRID, NOWHERE, neighbour, offset, row_of, shortest
from snakery.rules.sneks import message_format
from snakery.rules.sneks.food_index import USED, lists_of, nearest_indexed
from snakery.rules.sneks.message_format import (
    BODY,
    FOODS,
    HEADER,
    NEAREST_FOOD,
    OCCUPIED,
    SPOT_BIAS,
    SPOT_ROW,
    SUMMARY,
)
from snakery.rules.sneks.state import (
    CELL,
    FOOD,
    NEXT,
    copy_cells,
    entity_of,
    sneks_of,
)

_cell_number, unpack_spot = kernel(message_format.cell_number), kernel(message_format.unpack_spot)


@kernel
def sense(state: Words, index: int, wanted: int, out: Words) -> int:
    """Write a sighting to `out`, and return its length in words."""
    snek = entity_of(state, index)
    head = snek.head
    out[0], out[1], out[2], out[3] = wanted, snek.lives, snek.vx, snek.vy
    body_end = HEADER
    if wanted & BODY:
        copy_cells(state, index, snek.length, out[HEADER:])
        body_end += snek.length
    for place in range(HEADER, body_end):
        out[place] = _spot(state, head, out[place])
    food_end = _list_food(state, head, out, body_end) if wanted & FOODS else body_end
    end = _list_occupied(state, head, out, food_end) if wanted & OCCUPIED else food_end
    out[4], out[5], out[6] = body_end, food_end, end
    return end


@kernel
def brief(state: Words, index: int, wanted: int, out: Words) -> int:
    """Write a briefing to `out`, and return its length in words."""
    head = entity_of(state, index).head
    end = sense(state, index, wanted, out)
    for place in range(HEADER, end):
        out[place] = _number_of(state, out[place])
    if wanted & FOODS:
        nearest = out[out[4]] if out[5] > out[4] else NOWHERE
    else:
        nearest = (
            _number_of(state, out[end]) if _list_food(state, head, out, end) > end else NOWHERE
        )
    for move in range(4):
        out[end + move] = _free_cells(state, head, move)
    out[end + NEAREST_FOOD] = nearest
    return end + SUMMARY


@inlined
def nearest_food(state: Words, head: int) -> int:
    game = sneks_of(state)
    if game.has_food_index:
        return nearest_indexed(state, head)
    nearest, least = NOWHERE, 1 << 62
    for index in range(game.count):
        food = entity_of(state, index)
        if food.kind == FOOD and food.length and not food.ended:
            gap = _squared_gap(state, head, food.head)
            if gap < least:
                nearest, least = food.head, gap
    return nearest


@inlined
def is_in_sight(state: Words, head: int, cell: int) -> bool:
    vision = sneks_of(state).vision
    return bool(_squared_gap(state, head, cell) < vision * vision)


@kernel
def number_from(state: Words, head: int, cell: int) -> int:
    """The number that a briefing gives to a cell."""
    return _number_of(state, _spot(state, head, cell))


@kernel
def _squared_gap(state: Words, head: int, cell: int) -> int:
    right, down = offset(state, head, cell)
    return right * right + down * down


@kernel
def _spot(state: Words, head: int, cell: int) -> int:
    right, down = offset(state, head, cell)
    return _pack_spot(right, down)


@kernel
def _pack_spot(right: int, down: int) -> int:
    return SPOT_BIAS - down * SPOT_ROW + right


@kernel
def _number_of(state: Words, spot: int) -> int:
    game = sneks_of(state)
    x, y = unpack_spot(spot)
    return _cell_number(x, y, game.width, game.height)


@kernel
def _free_cells(state: Words, head: int, move: int) -> int:
    """How many cells lie one way before the first obstacle that is in sight."""
    vision, cell = sneks_of(state).vision, head
    for count in range(vision):
        cell = neighbour(state, cell, move)
        if state[GRID + cell] > 0 and is_in_sight(state, head, cell):
            return count
    return int(vision)


@kernel
def _list_food(state: Words, head: int, out: Words, first: int) -> int:
    game, end, least = sneks_of(state), first, 1 << 62
    head_y = row_of(state, head)
    head_x, (xs, ys, _) = head - head_y * game.width, lists_of(state)
    for number in range(game.indexed_foods):
        x, y = xs[number], ys[number]
        if y != USED:
            right, down = shortest(x - head_x, game.width), shortest(y - head_y, game.height)
            end, least = end + 1, _add_food(out, first, end, right, down, least)
    for index in range(0 if game.has_food_index else game.count):
        food = entity_of(state, index)
        if food.kind == FOOD and not food.ended:
            node = food.last_node
            for _ in range(food.length):
                right, down = offset(state, head, state[node + CELL])
                end, least = end + 1, _add_food(out, first, end, right, down, least)
                node = state[node + NEXT]
    return end


@inlined
def _add_food(out: Words, first: int, end: int, right: int, down: int, least: int) -> int:
    """Keep the nearest food first in the list, and return its squared distance."""
    out[unsigned(end)], gap = _pack_spot(right, down), right * right + down * down
    if gap < least:
        out[first], out[end] = out[end], out[first]
    return min(gap, least)


@kernel
def _list_occupied(state: Words, head: int, out: Words, end: int) -> int:
    """Scan the square round the head, which on a small board is the whole board, once."""
    game = sneks_of(state)
    width, height, vision = game.width, game.height, game.vision
    x, y = head % width, head // width
    columns = 2 * vision - 1 if 2 * vision - 1 < width else width
    rows = 2 * vision - 1 if 2 * vision - 1 < height else height
    row, first = (y - rows // 2) % height, (x - columns // 2) % width
    before_edge = min(columns, width - first)
    for _ in range(rows):
        for column, count in ((first, before_edge), (0, columns - before_edge)):
            start = row * width + column
            for cell in range(start, start + count if _any_occupied(state, start, count) else 0):
                if state[GRID + cell] > 0 and is_in_sight(state, head, cell):
                    out[end] = _spot(state, head, cell)
                    end += 1
        row = row + 1 if row + 1 < height else 0
    return end


@inlined
def _any_occupied(state: Words, start: int, count: int) -> bool:
    """Most rows are empty, and this loop is simple enough to vectorise."""
    most = np.int32(0)
    for step in range(count):
        most = max(most, state[unsigned(GRID + start + step)])
    return bool(most > 0)
