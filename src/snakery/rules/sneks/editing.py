"""Changes to a board that only a world with Python hooks makes."""

from snakery.core.compiler.jit import Words, kernel
from snakery.rules.sneks.state import (
    DYNAMIC,
    SNEK,
    entity_of,
    push_head,
    sneks_of,
    take_off_board,
)


@kernel
def lay(state: Words, index: int, cells: Words) -> None:
    """Give an entity these cells, the head first, in place of its own."""
    entity = entity_of(state, index)
    take_off_board(state, entity)
    entity.travelled = 0
    for place in range(len(cells) - 1, -1, -1):
        push_head(state, entity, cells[place])


@kernel
def nodes_for_a_tick(state: Words) -> int:
    """The most new nodes that one move of every entity can need."""
    game, nodes = sneks_of(state), 0
    for index in range(game.count):
        entity = entity_of(state, index)
        speed = abs(entity.vx) + abs(entity.vy)
        nodes += speed + 2 if entity.kind in (SNEK, DYNAMIC) else speed * entity.length
    return nodes
