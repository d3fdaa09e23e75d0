"""The order in which to eat. A meal is worth less the later it comes, so clusters attract."""

import math

from snakery.agents.tactician.sneks.room import NEIGHBOURHOOD, flood_from
from snakery.agents.tactician.sneks.workspace import (
    FROM_FOOD,
    FROM_RIVALS,
    FROM_SNEK,
    MAX_STOPS,
    root_of,
    tables_of,
)
from snakery.core.compiler.jit import Words, inlined, kernel, wide
from snakery.core.grid import NOWHERE, distance

PATIENCE = 20
"""The ticks in which a meal's worth falls by a factor of e."""
FIRST_CHOICES, FEWEST_CHOICES = 6, 2


@inlined
def worth(workspace: Words, ticks: int) -> float:
    """The worth of a meal this many ticks from the root. The first stop is always worth 1."""
    root = root_of(workspace)
    return math.exp((root.first_leg - ticks) / PATIENCE) if ticks <= root.ticks_left else 0.0


@kernel
def plan_route(workspace: Words) -> None:
    """Plan the order of meals, leaving out the food that a rival would get to first."""
    root, model = root_of(workspace), tables_of(workspace)
    root.stop_count, root.first_leg = 0, 0
    if root.food_count == 0:
        return
    flood_from(workspace, FROM_SNEK, root.head, 0, NEIGHBOURHOOD)
    start, left = wide(root.food_count), 0
    for food in range(root.food_count):
        cell = model.foods[food].cell
        model.legs[start, food] = steps_to(workspace, FROM_SNEK, cell)
        left |= (not 0 < model.steps[cell, FROM_RIVALS] <= model.legs[start, food] + 1) << food
        for other in range(root.food_count):
            model.legs[food, other] = distance(workspace, cell, model.foods[other].cell)
    stops = min(MAX_STOPS, 1 + 3 * root.foresight // 2)
    _, route = best_route(workspace, start, left, 0, stops, FIRST_CHOICES)
    if route:
        first = (route & 0xFF) - 1
        root.first_leg = model.legs[start, first]
        flood_from(workspace, FROM_FOOD, model.foods[first].cell, 0, NEIGHBOURHOOD)
    while route:
        model.route[root.stop_count] = model.foods[(route & 0xFF) - 1].cell
        root.stop_count, route = root.stop_count + 1, route >> 8


@kernel
def best_route(
    workspace: Words, start: int, left: int, ticks: int, stops: int, choices: int
) -> tuple[float, int]:
    """Try the nearest few of the food that is left. Returns a worth, and a byte for each stop."""
    if stops == 0:
        return 0.0, 0
    legs, untried, most, best = tables_of(workspace).legs[start], left, 0.0, 0
    for _ in range(choices):
        nearest, least = NOWHERE, 1 << 30
        for food in range(root_of(workspace).food_count):
            if untried >> food & 1 and legs[food] < least:
                nearest, least = food, legs[food]
        if nearest == NOWHERE:
            break
        untried, rest = untried & ~(1 << nearest), left & ~(1 << nearest)
        fewer = max(FEWEST_CHOICES, choices - 1)
        value, route = best_route(workspace, wide(nearest), rest, ticks + least, stops - 1, fewer)
        value += worth(workspace, ticks + least)
        if value > most:
            most, best = value, route << 8 | nearest + 1
    return most, best


@kernel
def steps_to(workspace: Words, flood: int, cell: int) -> int:
    """The steps from a flood's source.

    A cell that it did not reach is at least as far as any other.
    """
    steps, queue = tables_of(workspace).steps, tables_of(workspace).queues[flood]
    if steps[cell, flood]:
        return wide(steps[cell, flood] - 1)
    last = queue[root_of(workspace).flooded[flood] - 1]
    return max(distance(workspace, queue[0], cell), wide(steps[last, flood]))
