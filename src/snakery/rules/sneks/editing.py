"""Changes to a board that only a world with Python hooks makes."""

from snakery.core.jit import Words, kernel
from snakery.rules.sneks.state import (
    DYNAMIC,
    ENTITY_SIZE,
    SNEK,
    entity_at,
    lift,
    push_head,
    sneks_of,
)


@kernel
def lay(state: Words, index: int, cells: Words) -> None:
    """Give an entity these cells, the head first, in place of its own."""
    entity = entity_at(state, sneks_of(state).entities + index * ENTITY_SIZE)
    lift(state, entity)
    entity.travelled = 0
    for place in range(len(cells) - 1, -1, -1):
        push_head(state, entity, cells[place])


@kernel
def nodes_for_a_tick(state: Words) -> int:
    """At most how many more nodes one move of every entity takes."""
    game, nodes = sneks_of(state), 0
    for index in range(game.count):
        entity = entity_at(state, game.entities + index * ENTITY_SIZE)
        speed = abs(entity.vx) + abs(entity.vy)
        nodes += speed + 2 if entity.kind in (SNEK, DYNAMIC) else speed * entity.length
    return nodes
