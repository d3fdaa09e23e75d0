"""What the network is told of each snake. Areas are scaled to those of an 11 x 11 board."""

import functools
from collections.abc import Callable

from snakery.agents.tactician.battlesnake.territory import (
    EDGE,
    EVEN,
    FEWEST_STEPS,
    HAZARDS,
    NOT_LEFTMOST,
    OWNED,
    territory_for,
)
from snakery.agents.tactician.battlesnake.workspace import tables_of
from snakery.core.compiler.bitboards import Bitboards, count
from snakery.core.compiler.jit import Words, inlined, kernel, wide
from snakery.core.grid import distance, row_of
from snakery.rules.battlesnake.state import battlesnake_of, hazards_on, snake_at

USUAL_CELLS = 121
FAR, FAR_FROM_EDGE = 20, 5


@functools.cache
def describer_for(boards: Bitboards) -> Callable[[Words, Words], int]:
    """Its kernel fills in each living snake's own inputs, as network.FEATURES names them."""
    (mask, _, fill), only = territory_for(boards), boards.only

    @kernel
    def describe(position: Words, workspace: Words) -> int:
        game, tables = battlesnake_of(position), tables_of(workspace)
        steps, free, food = fill(position, workspace)
        scale = USUAL_CELLS / game.cells
        for index in range(game.living):
            front, x = tables.fronts[index], tables.inputs[index]
            snake, owned = snake_at(position, front.seat), mask(workspace, OWNED + index)
            longest_rival = tables.fronts[0 if index else min(1, game.living - 1)].length
            lead, (gap, nearest) = (
                snake.length - longest_rival,
                nearest_rival(position, workspace, index),
            )
            x[0], x[1], x[2] = min(snake.length * scale, 60), snake.length & 1, snake.health
            x[3], x[4], x[5] = lead > 0, min(max(lead, 0), 4), min(max(-lead, 0), 4)
            x[6], x[7], x[8] = gap, gap & 1, min(max(snake.length - nearest, -1), 1)
            x[9], x[10] = from_edges(position, snake.head)
            x[11], x[12] = x[9] == 0, min(game.living, 6)

            narrow = 0
            for step in range(FEWEST_STEPS):
                narrow += front.area[step + 1] - front.area[step] <= 1
            x[13], x[14], x[15] = front.area[1], front.area[2], front.area[4]
            x[16], x[17], x[18] = front.area[8] * min(scale, 1), front.area[steps] * scale, narrow
            x[19], x[20], x[21] = front.slack, front.slack < 0, front.to_rival
            x[22] = bool(owned & only(snake.tail))

            own_free, pairs = owned & free, owned & (owned & mask(workspace, NOT_LEFTMOST)) >> 1
            all_free, even = count(own_free), count(own_free & mask(workspace, EVEN))
            x[23], x[24] = all_free * scale, min(even, all_free - even) * scale
            x[25] = count(pairs & pairs >> (game.width & 31)) * scale
            x[26] = count(owned & mask(workspace, EDGE)) * scale
            x[27] = count(owned & ~mask(workspace, HAZARDS)) * scale

            step_cost = 1 + max(0, game.hazard_damage) * hazards_on(position, snake.head)
            x[28], x[29] = count(owned & food), front.to_food
            x[30] = min(max(front.to_food + 12 - snake.health, 0), 16)
            x[31] = max(0, 8 - snake.health // step_cost) * (step_cost > 1) + (step_cost > 1)
        return wide(game.living)

    return describe


@inlined
def nearest_rival(position: Words, workspace: Words, index: int) -> tuple[int, int]:
    """The steps to the nearest other head, and that snake's length."""
    fronts, gap, length = tables_of(workspace).fronts, FAR, 0
    head = snake_at(position, fronts[index].seat).head
    for other in range(battlesnake_of(position).living):
        steps = distance(position, head, snake_at(position, fronts[other].seat).head)
        if 0 < steps < gap:
            gap, length = steps, fronts[other].length
    return gap, length


@inlined
def from_edges(position: Words, cell: int) -> tuple[int, int]:
    """The steps to the nearest edge, and to the nearest one along the other axis."""
    game, y = battlesnake_of(position), row_of(position, cell)
    if game.wrap and not game.has_hazards:
        return FAR_FROM_EDGE, FAR_FROM_EDGE
    x = cell - y * game.width
    across, down = min(x, game.width - 1 - x), min(y, game.height - 1 - y)
    return min(across, down, FAR_FROM_EDGE), min(max(across, down), FAR_FROM_EDGE)
