"""The game as one snek sees it: all the food, its own body, and whatever else is within vision."""

from typing import Any

from snakery.core.compiler.jit import Words, kernel
from snakery.core.grid import GRID, NOWHERE, neighbour
from snakery.rules.sneks.food_index import index_food
from snakery.rules.sneks.state import (
    CELL,
    ENTITY_SIZE,
    FOOD,
    LARGEST_ASTEROID,
    NEXT,
    SNEK,
    UNSEEN,
    entity_at,
    first_node,
    offset_of,
    push_head,
    sneks_of,
)
from snakery.rules.sneks.vision import is_in_sight


@kernel
def as_seen(state: Words, seat: int, out: Words) -> None:
    """Overwrite `out`, an array of the size of `state`, with the game that a snek can know of.

    Every entity keeps its index. A rival that is dead, or whose head is out of sight, lies still
    with the end UNSEEN. The random stream is zeroed, so seed it before playing on.
    """
    for word in range(len(out)):
        out[word] = 0
    for word in range(GRID):
        out[word] = state[word]
    game, head = sneks_of(out), entity_at(state, offset_of(state, seat)).head
    game.rng, game.spare_node, game.nodes_used = 0, 0, 0
    game.fresh_node, game.asteroids_jump = first_node(game.cells), False
    game.has_food_index, game.indexed_foods, game.used_foods = False, 0, 0
    for part in range(LARGEST_ASTEROID):
        game.cluster[part] = 0
    for index in range(game.count):
        at = offset_of(state, index)
        real, seen = entity_at(state, at), entity_at(out, at)
        if index == seat:
            for word in range(at, at + ENTITY_SIZE):
                out[word] = state[word]
        seen.kind, seen.head, seen.length = real.kind, NOWHERE, 0
        node, last_in_sight = real.last_node, NOWHERE
        for _ in range(real.length):
            cell = state[node + CELL]
            if index == seat or real.kind == FOOD or is_in_sight(state, head, cell):
                last_in_sight = last_in_sight if seen.length else cell
                push_head(out, seen, cell)
            node = state[node + NEXT]
        if real.kind == FOOD:
            seen.size, seen.ended = seen.length, real.ended
        elif real.kind != SNEK and seen.length:
            seen.size, seen.vx, seen.vy = seen.length, real.vx, real.vy
        elif real.kind == SNEK and index != seat:
            _fill_in_rival(state, head, real, seen, last_in_sight)
    if sneks_of(state).has_food_index and not sneks_of(state).used_foods:
        index_food(out)


@kernel
def _fill_in_rival(state: Words, head: int, real: Any, seen: Any, last_in_sight: int) -> None:
    seen.size = seen.length
    if real.ended or not seen.length or not is_in_sight(state, head, real.head):
        seen.ended, seen.cause = True, UNSEEN
        return
    seen.vx, seen.vy, seen.facing = real.vx, real.vy, real.facing
    seen.steps, seen.lives = sneks_of(state).ticks, 1
    seen.size += real.size - real.length  # Its growth is known, since all see the food go.
    for move in range(4):
        if not is_in_sight(state, head, neighbour(state, last_in_sight, move)):
            # The body may go on out of sight, so its end must not move.
            seen.size += sneks_of(state).vision
            break
