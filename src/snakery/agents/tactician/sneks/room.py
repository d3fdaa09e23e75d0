"""Flood fills over the map: where rivals get first, and how much room each first move leaves."""

from typing import Any

from snakery.agents.tactician.sneks.sight import shifted
from snakery.agents.tactician.sneks.workspace import (
    FROM_FOOD,
    FROM_RIVALS,
    FROM_SNEK,
    root_of,
    tables_of,
)
from snakery.core.compiler.jit import Words, inlined, kernel, unsigned, wide
from snakery.core.grid import neighbour
from snakery.core.moves import MAINTAIN
from snakery.rules.sneks.motion import accelerate

NEIGHBOURHOOD = 1_500
"""A flood of this many cells covers all that is in sight."""
SPARE_ROOM = 8
DOUBT_A_TICK, MOST_DOUBT = 0.002, 0.5
"""The chance that a cell has been blocked, for each tick since it was seen, and at most."""


@kernel
def measure_room(window: Words, own: Any, workspace: Words) -> None:
    """A snek needs room to wait for its tail. One that never stops growing needs all there is."""
    root, model = root_of(workspace), tables_of(workspace)
    start_flood(workspace, FROM_RIVALS)
    for index in range(root.rival_count):
        reach(workspace, FROM_RIVALS, model.rivals[index].cell, 0)
    spread(workspace, FROM_RIVALS, root.cells if root.fills_space else NEIGHBOURHOOD)

    needed = min(root.ticks_left, root.cells if root.fills_space else 2 * own.size + SPARE_ROOM)
    most = 1.0
    for move in range(MAINTAIN + 1):
        vx, vy = accelerate(window, own.vx, own.vy, move)
        cell, room = shifted(workspace, root.head, vx, -vy), 1.0
        is_step = move != MAINTAIN and model.map[cell].free_at <= root.ticks + 1
        if own.size > 1 and (is_step or root.has_momentum):
            cells = flood_from(workspace, FROM_SNEK, cell, 1, needed)
            room = likely_room(workspace, cells) if root.fills_space else cells
        root.room_lost[move], most = room, max(most, room)
    for move in range(MAINTAIN + 1):
        root.room_lost[move] = 1 - root.room_lost[move] / most


@kernel
def likely_room(workspace: Words, cells: int) -> float:
    """Rivals build walls out of sight, so a cell counts for the chance that its way is open."""
    root, model, total = root_of(workspace), tables_of(workspace), 0.0
    for index in range(cells):
        cell, chance = unsigned(model.queues[FROM_SNEK, index]), 0.0 if index else 1.0
        for move in range(4):
            beside = unsigned(neighbour(workspace, wide(cell), move))
            if 0 < model.steps[beside, FROM_SNEK] < model.steps[cell, FROM_SNEK]:
                chance = max(chance, model.chances[beside])
        doubt = min(MOST_DOUBT, DOUBT_A_TICK * (root.ticks - model.map[cell].looked_at))
        model.chances[cell] = chance * (1 - doubt)
        total += model.chances[cell]
    return total


@kernel
def flood_from(workspace: Words, flood: int, cell: int, steps: int, limit: int) -> int:
    start_flood(workspace, flood)
    reach(workspace, flood, cell, steps)
    return spread(workspace, flood, limit)


@kernel
def start_flood(workspace: Words, flood: int) -> None:
    """Start a flood.

    It clears only the cells that the last reached, so board size costs nothing.
    """
    root, model = root_of(workspace), tables_of(workspace)
    for index in range(root.flooded[flood]):
        model.steps[model.queues[flood, index], flood] = 0
    root.flooded[flood] = 0


@inlined
def reach(workspace: Words, flood: int, cell: int, steps: int) -> None:
    root, model = root_of(workspace), tables_of(workspace)
    model.steps[unsigned(cell), flood] = steps + 1
    model.queues[flood, unsigned(root.flooded[flood])] = cell
    root.flooded[flood] += 1


@kernel
def spread(workspace: Words, flood: int, limit: int) -> int:
    """Go on from the cells reached so far, and return how many there are, up to the limit.

    The snek's body gives way as the steps go by. The snek takes only cells that it gets to first.
    """
    root, model = root_of(workspace), tables_of(workspace)
    limit, done = min(limit, root.flood_limit), 0
    while done < root.flooded[flood] < limit:
        cell, done = model.queues[flood, unsigned(done)], done + 1
        steps = model.steps[unsigned(cell), flood]
        tick = root.ticks + (1 if flood == FROM_FOOD else steps)
        for move in range(4):
            beside = unsigned(neighbour(workspace, cell, move))
            if model.steps[beside, flood] or model.map[beside].free_at > tick:
                continue
            if flood != FROM_SNEK or not 0 < model.steps[beside, FROM_RIVALS] <= steps + 1:
                reach(workspace, flood, wide(beside), steps)
    return min(wide(root.flooded[flood]), limit)
