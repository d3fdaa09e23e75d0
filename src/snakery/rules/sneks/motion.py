"""How entities accelerate and travel."""

import math
from typing import Any

import numpy as np

from snakery.core.grid import neighbour
from snakery.core.jit import Words, kernel
from snakery.core.moves import DOWN, LEFT, MAINTAIN, RIGHT, UP
from snakery.rules.sneks.state import CELL, FOOD, NEXT, push_head, release_swept, sneks_of


@kernel
def thrust(state: Words, vx: int, vy: int, action: int) -> tuple[int, int]:
    """The velocity after one push, within the speed limits."""
    if action == MAINTAIN:
        return vx, vy
    game = sneks_of(state)
    vertical = action in (UP, DOWN)
    sign = 1 if action in (UP, RIGHT) else -1
    along, across = (vy * sign + 1, vx) if vertical else (vx * sign + 1, vy)
    if along > game.axis_limit:
        along = game.axis_limit
    if along > game.combined_limit:
        along = game.combined_limit
    while across and abs(along) + abs(across) > game.combined_limit:
        across += 1 if across < 0 else -1
    return (across, along * sign) if vertical else (along * sign, across)


@kernel
def accelerate(state: Words, vx: int, vy: int, action: int) -> tuple[int, int]:
    """A snek's velocity after an action. Where it may not idle, braking reverses it."""
    vx, vy = thrust(state, vx, vy, action)
    if vx == 0 and vy == 0 and not sneks_of(state).idle_allowed:
        return thrust(state, vx, vy, action)
    return vx, vy


@kernel
def next_stride(left_x: int, left_y: int) -> tuple[int, int, int]:
    """The move that most shortens the way left, vertical on a tie, and the way left after it."""
    if abs(left_x) > abs(left_y):
        return (RIGHT, left_x - 1, left_y) if left_x > 0 else (LEFT, left_x + 1, left_y)
    return (UP, left_x, left_y - 1) if left_y > 0 else (DOWN, left_x, left_y + 1)


@kernel
def slither(state: Words, entity: Any) -> None:
    """Move the head cell by cell, and cut the body to size."""
    left_x, left_y = np.int64(entity.vx), np.int64(entity.vy)
    entity.origin, entity.travelled = entity.head, abs(left_x) + abs(left_y)
    for _ in range(entity.travelled):
        entity.facing, left_x, left_y = next_stride(left_x, left_y)
        push_head(state, entity, neighbour(state, np.int64(entity.head), np.int64(entity.facing)))
    if entity.length > entity.size:
        entity.swept += entity.length - entity.size
        entity.length = entity.size
        if entity.travelled:  # the tail's own cell was left, not swept through
            release_swept(state, entity, np.int64(1))


@kernel
def drift(state: Words, entity: Any) -> None:
    """Move a rigid shape cell by cell."""
    left_x, left_y = np.int64(entity.vx), np.int64(entity.vy)
    cells, node = np.int64(entity.length), entity.last_node
    for stride in range(abs(left_x) + abs(left_y)):
        side, left_x, left_y = next_stride(left_x, left_y)
        for _ in range(cells):
            push_head(state, entity, neighbour(state, np.int64(state[node + CELL]), side))
            node = state[node + NEXT]
        entity.length -= cells
        entity.swept += cells
        if stride == 0 or entity.kind == FOOD:  # it claims no trail where it started
            release_swept(state, entity, cells)


@kernel
def log_tick(entity: Any) -> None:
    """Credit an entity with the tick that it has survived."""
    entity.steps += 1
    entity.distance += math.sqrt(entity.vx * entity.vx + entity.vy * entity.vy)
