"""What Serpent tells the `general` sensors."""

from snakery.core.compiler.jit import Words, inlined, kernel, wide
from snakery.core.grid import NOWHERE, distance
from snakery.rules.observing.hints import Hints
from snakery.rules.serpent import state as serpent
from snakery.rules.serpent.body import cell_at, edge
from snakery.rules.serpent.settings import ABSENT, FOOD
from snakery.rules.serpent.state import ITEM_SIZE, details_at, item_at, kind_on, serpent_of


@inlined
def vacated_in(state: Words, notes: Words, cell: int) -> int:
    return serpent.vacated_in(state, cell)


@inlined
def hunger(state: Words, seat: int) -> float:
    game = serpent_of(state)
    return float(min(1.0, game.hunger / (game.starve_after or game.cells)))


@kernel
def effect(state: Words, seat: int, move: int) -> tuple[float, int]:
    game, points, segments = serpent_of(state), 0, 0
    details = details_at(state, game.details)
    x, y, along_x, along_y = edge(state, game.head, move)
    for index in range(game.thickness):
        kind = kind_on(state, cell_at(state, x + index * along_x, y + index * along_y))
        if kind != ABSENT:
            points, segments = points + details.points[kind], segments + details.segments[kind]
    return points / max(1, details.points[FOOD]), segments


@kernel
def nearest_item(state: Words, head: int, first_slot: int, end_slot: int) -> int:
    game, nearest, least = serpent_of(state), NOWHERE, 1 << 30
    for slot in range(first_slot, end_slot):
        cell = item_at(state, game.items + slot * ITEM_SIZE).cell
        steps = least if cell == NOWHERE else distance(state, head, cell)
        if steps < least:
            nearest, least = cell, steps
    return wide(nearest)


@inlined
def nearest_food(state: Words, head: int) -> int:
    return nearest_item(state, head, 1, 1 + details_at(state, serpent_of(state).details).foods)


@inlined
def items(state: Words, seat: int) -> tuple[int, int]:
    """The penalty is a wall or a hazard."""
    game = serpent_of(state)
    first_wall = 1 + details_at(state, game.details).foods
    bonus = wide(item_at(state, game.items).cell)
    return bonus, nearest_item(state, game.head, first_wall, game.item_count)


@inlined
def thickness(state: Words, seat: int) -> int:
    return wide(serpent_of(state).thickness)


HINTS = Hints(
    vacated_in,
    hunger=hunger,
    effect=effect,
    nearest_food=nearest_food,
    items=items,
    thickness=thickness,
)
