"""The rules of the Sneks games, as a tick's phases: move, settle, clear trails, renew.

`advance` runs them all. A `World` with Python hooks calls the same phases one by one.
"""

from typing import Any

from snakery.core.compiler.jit import Words, inlined, kernel, unsigned
from snakery.core.compiler.memory_ops import prefetch
from snakery.core.grid import GRID, NOWHERE, draw_free_cell, neighbour, stride
from snakery.core.moves import FORFEIT, MAINTAIN
from snakery.rules.sneks.asteroids import fly_asteroids
from snakery.rules.sneks.food_index import list_point, lists_of, nth_unindexed, unindexed
from snakery.rules.sneks.motion import accelerate, credit_tick, drift, move_head, next_stride, walk
from snakery.rules.sneks.placing import place
from snakery.rules.sneks.state import (
    CELL,
    CLAIM,
    DYNAMIC,
    FAULT,
    FOOD,
    NEXT,
    OBSTACLE,
    OTHER_SNEK,
    SELF,
    SNEK,
    UNSEEN,
    claims,
    entity_of,
    food_on,
    release_swept,
    sneks_of,
)

LOOKAHEAD = 8
"""The grid cell of the snek this many seats ahead is prefetched from memory."""


@kernel
def advance(state: Words, moves: Words, first: int) -> int:
    """Play one tick. Returns whether the game is over."""
    game = sneks_of(state)
    if game.all_walk and game.has_food_index:
        walk_all(state, moves, first)
    else:
        move_all(state, moves, first)
        drifted = fly_asteroids(state)
        settle_all(state)
        clear_trails(state)
        for index in range(game.count - game.asteroids, game.count if drifted else 0):
            release_swept(state, entity_of(state, index), entity_of(state, index).swept)
    game.ticks += 1
    game.over = is_over(state)
    if not game.over:
        renew(state)
    return 1 if game.over else 0


@inlined
def walk_all(state: Words, moves: Words, first: int) -> None:
    """Run a tick's phases where only walking sneks move, with a shortcut for the usual tick."""
    seats, growth, width = sneks_of(state).seats, sneks_of(state).growth, sneks_of(state).width
    for seat in range(seats):
        if seat + LOOKAHEAD < seats:
            right, down = stride(moves[unsigned(first + seat + LOOKAHEAD)])
            prefetch(state, GRID + entity_of(state, seat + LOOKAHEAD).head + down * width + right)
        snek, action = entity_of(state, seat), moves[unsigned(first + seat)]
        if snek.ended or snek.length != snek.size or action == FORFEIT:
            move(state, seat, action)
        else:
            walk(state, snek, action)
    for seat in range(seats):
        snek = entity_of(state, seat)
        if snek.ended or state[unsigned(GRID + snek.head)] != CLAIM:
            settle(state, seat)
        else:
            snek.size += growth
            credit_tick(snek)


@kernel
def move_all(state: Words, moves: Words, first: int) -> None:
    for nth in range(unindexed(state)):
        index = nth_unindexed(state, nth)
        if not entity_of(state, index).moves_itself:
            has_seat = index < sneks_of(state).seats
            move(state, index, moves[unsigned(first + index)] if has_seat else MAINTAIN)


@inlined
def move(state: Words, index: int, action: int) -> None:
    entity = entity_of(state, index)
    entity.crashed, entity.travelled = False, 0
    if entity.swept:  # a hook has moved it once already
        release_swept(state, entity, entity.swept)
    if entity.length == 0:  # a hook has emptied it
        return
    if entity.kind != SNEK and entity.kind != DYNAMIC:
        if entity.vx or entity.vy:
            drift(state, entity)
    elif entity.ended:
        pass
    elif action == FORFEIT:
        stop(entity, FAULT)
    else:
        entity.vx, entity.vy = accelerate(state, entity.vx, entity.vy, action)
        move_head(state, entity)


@kernel
def settle_all(state: Words) -> None:
    for nth in range(unindexed(state)):
        if not entity_of(state, nth_unindexed(state, nth)).settles_itself:
            settle(state, nth_unindexed(state, nth))


@inlined
def settle(state: Words, index: int) -> None:
    """Settle an entity after all have moved: it may crash, eat, or be used up as food."""
    entity = entity_of(state, index)
    if entity.ended or entity.length == 0:
        return
    if entity.kind == SNEK:
        crash_or_eat(state, entity, index)
    elif entity.kind == FOOD:
        entity.ended = is_covered(state, entity)
    else:
        credit_tick(entity)


@kernel
def clear_trails(state: Words) -> None:
    for nth in range(unindexed(state)):
        entity = entity_of(state, nth_unindexed(state, nth))
        if entity.swept:
            release_swept(state, entity, entity.swept)


@inlined
def crash_or_eat(state: Words, snek: Any, index: int) -> None:
    """Crash or feed a snek. It passes over the first cell of its way, unless it stops there."""
    cell, jumps = snek.head, snek.travelled > 1
    left_x, left_y = snek.vx, snek.vy
    snek.size += sneks_of(state).growth
    if jumps:
        side, left_x, left_y = next_stride(left_x, left_y)
        cell = neighbour(state, snek.origin, side)
    meals = 0
    for _ in range(snek.travelled - 1 if jumps else 1):
        if jumps:
            side, left_x, left_y = next_stride(left_x, left_y)
            cell = neighbour(state, cell, side)
        if claims(state, cell) > 1 and is_contested(state, snek, cell):
            snek.crashed, snek.crash_cell = True, cell
            snek.crashes += 1
            stop(snek, what_was_hit(state, cell, index))
            return
        meals += food_on(state, cell) > 0
    snek.size += meals
    snek.meals += meals
    credit_tick(snek)


@kernel
def is_contested(state: Words, snek: Any, cell: int) -> bool:
    """Whether a cell is claimed twice, given that a snek cannot run into its own trail."""
    in_trail, in_body, node = 0, False, snek.last_node
    for age in range(snek.swept + snek.length if snek.swept else 0):
        if state[node + CELL] == cell:
            in_trail += age < snek.swept
            in_body = age >= snek.swept
        node = state[node + NEXT]
    return bool(claims(state, cell) - in_trail + (in_trail > 0 and not in_body) > 1)


@kernel
def stop(entity: Any, cause: int) -> None:
    entity.ended, entity.cause, entity.vx, entity.vy = True, cause, 0, 0
    entity.deaths[cause] += 1


@kernel
def what_was_hit(state: Words, cell: int, victim: int) -> int:
    """What a snek hit on `cell`."""
    if _times_on(state, entity_of(state, victim), cell) == claims(state, cell):
        return SELF
    if sneks_of(state).only_sneks:
        return OTHER_SNEK
    for nth in range(sneks_of(state).count - sneks_of(state).indexed_foods):
        index = nth_unindexed(state, nth)
        entity = entity_of(state, index)
        if index != victim and entity.kind != FOOD and _times_on(state, entity, cell):
            return OTHER_SNEK if entity.kind == SNEK else OBSTACLE
    return SELF


@inlined
def _times_on(state: Words, entity: Any, cell: int) -> int:
    node, times = entity.last_node, 0
    for _ in range(entity.length + entity.swept):
        times += state[unsigned(node + CELL)] == cell
        node = state[unsigned(node + NEXT)]
    return times


@kernel
def is_covered(state: Words, food: Any) -> bool:
    node = food.last_node
    for _ in range(food.length):
        if state[GRID + state[node + CELL]] > 0:
            return True
        node = state[node + NEXT]
    return False


@inlined
def comes_back(state: Words, entity: Any) -> bool:
    """Whether an entity that has ended starts again."""
    if entity.kind == SNEK:
        return bool(sneks_of(state).respawn and entity.cause not in (FAULT, UNSEEN))
    return bool(entity.kind == FOOD)


@kernel
def is_over(state: Words) -> bool:
    game = sneks_of(state)
    return bool(game.ticks >= game.turn_limit or not anyone_left(state))


@kernel
def anyone_left(state: Words) -> bool:
    for nth in range(unindexed(state)):
        entity = entity_of(state, nth_unindexed(state, nth))
        if entity.kind == SNEK and (not entity.ended or comes_back(state, entity)):
            return True
    return False


@inlined
def next_to_renew(state: Words, start: int) -> int:
    """The first respawning snek, or used food that has no index, from `start` on; or NOWHERE."""
    game = sneks_of(state)
    for index in range(start, game.seats if game.has_food_index else game.count):
        entity = entity_of(state, index)
        if entity.ended and comes_back(state, entity):
            return index
    return NOWHERE


@kernel
def renew(state: Words) -> None:
    """Put what comes back on free cells, in the order of the table. With none free, it waits."""
    game, index = sneks_of(state), next_to_renew(state, 0)
    while index != NOWHERE:
        _place_anywhere(state, index)
        index = next_to_renew(state, index + 1)
    used, waiting = lists_of(state)[2], 0
    for nth in range(game.used_foods):
        number = used[nth]
        cell = _place_anywhere(state, game.seats + number)
        if cell == NOWHERE:
            used[waiting], waiting = number, waiting + 1
        else:
            list_point(state, number, cell)
    game.used_foods = waiting


@kernel
def _place_anywhere(state: Words, index: int) -> int:
    cell = draw_free_cell(state)
    if cell != NOWHERE:
        place(state, entity_of(state, index), cell)
    return cell
