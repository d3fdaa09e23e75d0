"""An index of the food that a game deals, so that a tick costs the same with any amount of it.

Such food is one cell, and lies still. A tick passes over its entities: the grid holds each one's
number, and whatever comes to its cell uses it up. The index has three lists of 16-bit numbers:
each food's x, its y or USED, and the numbers of those that are used, in order.
"""

import math
from typing import Any

import numpy as np

from snakery.core.compiler.jit import Words, inlined, kernel, unsigned, wide
from snakery.core.compiler.memory_ops import view_as
from snakery.core.grid import GRID, NOWHERE, row_of, wrapped
from snakery.rules.sneks.state import entity_of, food_on, sneks_of

USED = -1
LAST = 2**31 - 1
DENSE = 3
"""Searching the grid is quicker than the list once the foods, squared, exceed DENSE x the cells."""
LIST_BITS, NUMBER_BITS = 11, 14
"""A food's number fits in LIST_BITS where the food is not dense, and always in NUMBER_BITS."""


@kernel
def index_food(state: Words) -> None:
    """A position that puts food on other food, or under a body, is played without the index."""
    game = sneks_of(state)
    for number in range(game.foods):
        food = entity_of(state, game.seats + number)
        if food.length and state[GRID + food.head] != -1:
            return
    game.has_food_index, game.indexed_foods = True, game.foods
    for number in range(game.foods):
        food = entity_of(state, game.seats + number)
        food.number = number
        if food.length:
            state[GRID + food.head] = -1 - number
            list_point(state, number, food.head)
        else:
            _list_as_used(state, number)


@inlined
def unindexed(state: Words) -> int:
    """How many entities a tick's phases visit. Asteroids that jump have a phase of their own."""
    game = sneks_of(state)
    return wide(game.seats if game.asteroids_jump else game.count - game.indexed_foods)


@inlined
def nth_unindexed(state: Words, nth: int) -> int:
    game = sneks_of(state)
    return wide(nth + game.indexed_foods * (nth >= game.seats))


@inlined
def lists_of(state: Words) -> tuple[Any, Any, Any]:
    """The index's three lists: each food's x, each food's y, and the numbers of the used ones."""
    start, foods = 2 * sneks_of(state).food_index, sneks_of(state).indexed_foods
    halves = view_as(state, np.int16)
    return halves[start:], halves[start + foods :], halves[start + 2 * foods :]


@inlined
def list_point(state: Words, number: int, cell: int) -> None:
    (xs, ys, _), row = lists_of(state), row_of(state, cell)
    xs[number], ys[number] = cell - row * sneks_of(state).width, row


@inlined
def use_food_on(state: Words, cell: int) -> None:
    if food_on(state, cell) and sneks_of(state).indexed_foods:
        _list_as_used(state, food_on(state, cell) - 1)


@kernel
def _list_as_used(state: Words, number: int) -> None:
    game, (_, ys, used) = sneks_of(state), lists_of(state)
    if ys[number] == USED:
        return
    ys[number], entity_of(state, game.seats + number).ended = USED, True
    place = game.used_foods
    while place and used[place - 1] > number:
        used[place], place = used[place - 1], place - 1
    used[place] = number
    game.used_foods += 1


@inlined
def nearest_indexed(state: Words, head: int) -> int:
    """The cell of the nearest food, or NOWHERE. A tie goes to the food with the lowest number."""
    game, y = sneks_of(state), row_of(state, head)
    x, foods = head - y * game.width, game.indexed_foods
    if game.used_foods == foods:
        return NOWHERE
    is_dense, (xs, ys, _) = foods * foods > DENSE * game.cells, lists_of(state)
    number = _search_grid(state, x, y) if is_dense else _search_list(state, x, y)
    return wide(ys[unsigned(number)] * game.width + xs[unsigned(number)])


@inlined
def _search_list(state: Words, x: int, y: int) -> int:
    """Find the nearest food's number, in arithmetic that is narrow enough to vectorise."""
    (xs, ys, _), least = lists_of(state), np.int32(LAST)
    for nth in range(sneks_of(state).indexed_foods):
        rank = _squared_gap(state, xs[nth] - x, ys[nth] - y) << LIST_BITS | nth
        least = min(least, np.int32((rank | ys[nth] >> 15) & LAST))  # Used food ranks last.
    return wide(least) & (1 << LIST_BITS) - 1


@kernel
def _search_grid(state: Words, x: int, y: int) -> int:
    """Search ever larger squares, until one holds the whole circle through its nearest food."""
    game, (xs, ys, _) = sneks_of(state), lists_of(state)
    reach, least = int(math.sqrt(game.cells / game.indexed_foods)) // 2 + 1, 1 << 62
    while True:
        for row in range(y - reach, y - reach + min(2 * reach + 1, game.height)):
            start = wrapped(row, game.height) * game.width
            for column in range(x - reach, x - reach + min(2 * reach + 1, game.width)):
                number = food_on(state, start + wrapped(column, game.width)) - 1
                if number >= 0 and ys[number] != USED:
                    gap = _squared_gap(state, xs[number] - x, ys[number] - y)
                    least = min(least, gap << NUMBER_BITS | number)
        if least >> NUMBER_BITS <= reach * reach:
            return least % (1 << NUMBER_BITS)
        reach *= 2


@inlined
def _squared_gap(state: Words, right: int, down: int) -> int:
    game, across, along = sneks_of(state), _size(right), _size(down)
    across = min(across, np.int16(game.width - across))
    along = min(along, np.int16(game.height - along))
    return wide(across * across + along * along)


@inlined
def _size(number: int) -> Any:
    return max(np.int16(number), np.int16(-number))
