"""What a snek is shown. A spot is an offset from its head, y up, packed into one word."""

import numpy as np

from snakery.core.grid import GRID, NOWHERE, at, offset
from snakery.core.jit import Words, inlined, kernel
from snakery.rules.sneks.sight import BODY, FOODS, HEADER, OCCUPIED, SPOT_BIAS, SPOT_ROW
from snakery.rules.sneks.state import (
    CELL,
    ENTITY_SIZE,
    FOOD,
    NEXT,
    copy_cells,
    entity_at,
    sneks_of,
)


@kernel
def sense(state: Words, index: int, wanted: int, out: Words) -> int:
    """Write a sighting to `out`, and return its length in words. See `sight.py` for the form."""
    snek = entity_at(state, sneks_of(state).entities + index * ENTITY_SIZE)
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
def nearest_food(state: Words, head: int) -> int:
    game = sneks_of(state)
    nearest, least = NOWHERE, 1 << 62
    for index in range(game.count):
        food = entity_at(state, game.entities + index * ENTITY_SIZE)
        if food.kind == FOOD and food.length and not food.ended:
            gap = _squared_gap(state, head, food.head)
            if gap < least:
                nearest, least = food.head, gap
    return nearest


@kernel
def _squared_gap(state: Words, head: int, cell: int) -> int:
    right, down = offset(state, head, cell)
    return right * right + down * down


@kernel
def _spot(state: Words, head: int, cell: int) -> int:
    right, down = offset(state, head, cell)
    return SPOT_BIAS - down * SPOT_ROW + right


@kernel
def _list_food(state: Words, head: int, out: Words, first: int) -> int:
    game, end, least = sneks_of(state), first, 1 << 62
    for index in range(game.count):
        food = entity_at(state, game.entities + index * ENTITY_SIZE)
        if food.kind == FOOD and not food.ended:
            node = food.last_node
            for _ in range(food.length):
                out[end] = _spot(state, head, state[node + CELL])
                gap = _squared_gap(state, head, state[node + CELL])
                if gap < least:
                    least, out[first], out[end] = gap, out[end], out[first]
                end += 1
                node = state[node + NEXT]
    return end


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
                if state[GRID + cell] > 0 and _squared_gap(state, head, cell) < vision * vision:
                    out[end] = _spot(state, head, cell)
                    end += 1
        row = row + 1 if row + 1 < height else 0
    return end


@inlined
def _any_occupied(state: Words, start: int, count: int) -> bool:
    """Most rows are empty, and this loop is simple enough to vectorise."""
    most = np.int32(0)
    for step in range(count):
        most = max(most, state[at(GRID + start + step)])
    return bool(most > 0)
