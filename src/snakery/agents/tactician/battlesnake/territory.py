"""A flood fill from all heads at once, in which each cell goes to the snake that is there first.

A tie goes to the longer snake, or to both. Bodies give way from their tails as the steps go by. A
snake that has taken more steps than it owns cells had nowhere to wait: it is trapped, and stops.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

from snakery.agents.tactician.battlesnake.workspace import HORIZON, Mask, tables_of
from snakery.core.compiler.bitboards import Bitboards, Bits, count, keep
from snakery.core.compiler.jit import Words, inlined, kernel, unsigned
from snakery.core.end_reasons import NOT_DEATHS
from snakery.core.grid import GRID, NOWHERE
from snakery.rules.battlesnake.state import ahead_of, battlesnake_of, food_cell, snake_at

FEWEST_STEPS = 8
NOT_REACHED = 16
AMPLE_SLACK = 30
BOARD, PASSABLE, NOT_LEFTMOST, NOT_RIGHTMOST, EDGE, EVEN, HAZARDS, OWNED = map(int, Mask)


class Territory(NamedTuple):
    mask: Callable[[Words, int], Bits]
    spread: Callable[[Words, Words, Bits], Bits]
    """`spread(position, workspace, cells)` gives their neighbours."""
    fill: Callable[[Words, Words], tuple[int, Bits, Bits]]
    """`fill(position, workspace)` returns its steps, the cells that are free now, and the food."""


@functools.cache
def territory_for(boards: Bitboards) -> Territory:
    size, only, load, store, where_positive = boards
    words = size // 32

    @inlined
    def mask(workspace: Words, index: int) -> Bits:
        return load(tables_of(workspace).masks, index * words)

    @inlined
    def spread(position: Words, workspace: Words, cells: Bits) -> Bits:
        game = battlesnake_of(position)
        width = game.width & 31  # The compiler then knows that the shifts are short.
        going_left, going_right = mask(workspace, NOT_LEFTMOST), mask(workspace, NOT_RIGHTMOST)
        near = (cells & going_left) >> 1 | (cells & going_right) << 1
        near |= cells >> width | cells << width
        if game.wrap:
            across, down = width - 1 & 31, game.cells - width
            near |= (cells & ~going_left) << across | (cells & ~going_right) >> across
            near |= cells >> down | cells << down
        return near

    @inlined
    def fill(position: Words, workspace: Words) -> tuple[int, Bits, Bits]:
        game, tables, passable = (
            battlesnake_of(position),
            tables_of(workspace),
            mask(workspace, PASSABLE),
        )
        snakes, nothing = line_up(position, workspace), keep(passable, False)
        free, food = passable & ~where_positive(position, GRID), nothing
        for index in range(game.food_count):
            food |= only(food_cell(position, index))
        for index in range(snakes):
            head = snake_at(position, tables.fronts[index].seat).head
            store(tables.masks, (OWNED + index) * words, only(head))

        unclaimed, step, goes_on = free, 0, True
        while goes_on and step < HORIZON:
            step, goes_on = step + 1, step < FEWEST_STEPS
            for index in range(0 if game.constricts else snakes):
                front = tables.fronts[unsigned(index)]
                if front.stacked:
                    front.stacked -= 1
                elif front.tail != NOWHERE:
                    unclaimed |= only(front.tail)
                    front.tail, goes_on = ahead_of(position, front.tail), True
            reached, length = nothing, 0
            for index in range(snakes):
                front, owned = tables.fronts[unsigned(index)], mask(workspace, OWNED + index)
                unclaimed &= ~keep(reached, front.length < length)
                near = keep(spread(position, workspace, owned), front.slack >= 0)
                gained = near & unclaimed
                store(tables.masks, (OWNED + index) * words, owned | gained)
                area = front.area[unsigned(step)] = front.area[unsigned(step - 1)] + count(gained)
                front.slack = min(front.slack, AMPLE_SLACK if gained else area - step)
                front.to_food = min(front.to_food, step if gained & food else NOT_REACHED)
                front.to_rival = min(front.to_rival, step if near & reached else NOT_REACHED)
                reached, length = reached | gained, front.length
            unclaimed &= ~reached
            goes_on |= bool(reached)
        return step, free, food

    return Territory(mask, spread, fill)


@kernel
def line_up(position: Words, workspace: Words) -> int:
    """Give each living snake a front, the longest first, and return how many there are."""
    fronts, snakes = tables_of(workspace).fronts, 0
    for seat in range(battlesnake_of(position).seats):
        if snake_at(position, seat).end in NOT_DEATHS:
            place, length = snakes, snake_at(position, seat).length
            while place and snake_at(position, fronts[place - 1].seat).length < length:
                fronts[place].seat, place = fronts[place - 1].seat, place - 1
            fronts[place].seat, snakes = seat, snakes + 1
    for place in range(snakes):
        front = fronts[place]
        snake = snake_at(position, front.seat)
        front.length, front.tail, front.stacked = snake.length, snake.tail, snake.stacked
        front.slack, front.to_food, front.to_rival = AMPLE_SLACK, NOT_REACHED, NOT_REACHED
    return snakes
