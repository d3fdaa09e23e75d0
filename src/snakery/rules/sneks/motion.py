"""How entities accelerate and travel."""

import math
from typing import Any

from snakery.core.compiler.jit import Words, inlined, kernel, unsigned
from snakery.core.grid import neighbour, stride
from snakery.core.moves import DOWN, LEFT, MAINTAIN, RIGHT, UP
from snakery.rules.sneks.food_index import use_food_on
from snakery.rules.sneks.state import (
    CELL,
    CLAIM,
    FOOD,
    NEXT,
    add_to_grid,
    push_head,
    release_swept,
    sneks_of,
)


@inlined
def thrust(vx: int, vy: int, action: int, axis_limit: int, combined_limit: int) -> tuple[int, int]:
    """The velocity after one push, within the speed limits."""
    if action == MAINTAIN:
        return vx, vy
    # A branch on the action would often be mispredicted, so it is a unit vector.
    right, down = stride(action)
    along = min(vx * right - vy * down + 1, axis_limit, combined_limit)
    spare = max(0, combined_limit - abs(along))
    across = max(-spare, min(spare, vy if right else vx))
    return along * right + across * abs(down), across * abs(right) - along * down


@inlined
def accelerate(state: Words, vx: int, vy: int, action: int) -> tuple[int, int]:
    """A snek's velocity after an action. Where it may not idle, braking reverses it."""
    game = sneks_of(state)
    if action == MAINTAIN:
        return vx, vy
    right, down = stride(action)
    vx, vy = thrust(vx, vy, action, game.axis_limit, game.combined_limit)
    return (right, -down) if vx | vy | game.idle_allowed == 0 else (vx, vy)


@inlined
def is_walking(state: Words, vx: int, vy: int) -> bool:
    """Whether each action is one step that way, as it is without momentum."""
    game = sneks_of(state)
    return bool((game.combined_limit == 1) & (game.idle_allowed == 0) & (abs(vx) + abs(vy) == 1))


@inlined
def next_stride(left_x: int, left_y: int) -> tuple[int, int, int]:
    """The move that most shortens the way left, vertical on a tie, and the way left after it."""
    sideways, upright = RIGHT if left_x > 0 else LEFT, UP if left_y > 0 else DOWN
    move = upright + (sideways - upright) * (abs(left_x) > abs(left_y))
    right, down = stride(move)
    return move, left_x - right, left_y + down


@inlined
def move_head(state: Words, entity: Any) -> None:
    """Move the head cell by cell, and cut the body to size."""
    left_x, left_y = entity.vx, entity.vy
    entity.origin, entity.travelled = entity.head, abs(left_x) + abs(left_y)
    for _ in range(entity.travelled):
        entity.facing, left_x, left_y = next_stride(left_x, left_y)
        push_head(state, entity, neighbour(state, entity.head, entity.facing))
        use_food_on(state, entity.head)
    if entity.length > entity.size:
        entity.swept += entity.length - entity.size
        entity.length = entity.size
        if entity.travelled:  # the tail's own cell was left, not swept through
            release_swept(state, entity, 1)


@inlined
def walk(state: Words, snek: Any, action: int) -> None:
    """`move_head` for a snek that is walking and not growing: its tail's node becomes its head."""
    side = next_stride(snek.vx, snek.vy)[0] if action == MAINTAIN else action
    (right, down), cell, node = stride(side), neighbour(state, snek.head, side), snek.last_node
    snek.vx, snek.vy, snek.facing, snek.crashed = right, -down, side, False
    snek.origin, snek.travelled, snek.head = snek.head, 1, cell
    state[unsigned(snek.head_node + NEXT)] = node
    snek.head_node, snek.last_node = node, state[unsigned(node + NEXT)]
    left, state[unsigned(node + CELL)] = state[unsigned(node + CELL)], cell
    use_food_on(state, cell)
    add_to_grid(state, cell, CLAIM)
    add_to_grid(state, left, -CLAIM)


@kernel
def drift(state: Words, entity: Any) -> None:
    """Move a rigid shape cell by cell."""
    left_x, left_y = entity.vx, entity.vy
    cells, node = entity.length, entity.last_node
    for count in range(abs(left_x) + abs(left_y)):
        side, left_x, left_y = next_stride(left_x, left_y)
        for _ in range(cells):
            push_head(state, entity, neighbour(state, state[unsigned(node + CELL)], side))
            use_food_on(state, entity.head)
            node = state[unsigned(node + NEXT)]
        entity.length -= cells
        entity.swept += cells
        if count == 0 or entity.kind == FOOD:  # it claims no trail where it started
            release_swept(state, entity, cells)


@inlined
def credit_tick(entity: Any) -> None:
    """Credit an entity with the tick that it has survived."""
    entity.steps += 1
    entity.distance += math.sqrt(entity.vx * entity.vx + entity.vy * entity.vy)
