"""The rules of the Sneks games, as a tick's phases: move, settle, clear trails, renew.

`advance` runs them all. A `World` with Python hooks calls the same phases one by one.
"""

from typing import Any

from snakery.core.compiler.jit import Words, kernel
from snakery.core.grid import GRID, NOWHERE, draw_free_cell, neighbour
from snakery.core.moves import FORFEIT, MAINTAIN
from snakery.rules.sneks.motion import accelerate, credit_tick, drift, move_head, next_stride
from snakery.rules.sneks.placing import place
from snakery.rules.sneks.state import (
    CELL,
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
    entity_at,
    has_food,
    offset_of,
    release_swept,
    sneks_of,
)


@kernel
def advance(state: Words, moves: Words, first: int) -> int:
    """Play one tick. Returns whether the game is over."""
    game = sneks_of(state)
    move_all(state, moves, first)
    settle_all(state)
    clear_trails(state)
    game.ticks += 1
    game.over = is_over(state)
    if not game.over:
        renew(state)
    return 1 if game.over else 0


@kernel
def move_all(state: Words, moves: Words, first: int) -> None:
    game = sneks_of(state)
    for index in range(game.count):
        if not entity_at(state, offset_of(state, index)).moves_itself:
            move(state, index, moves[first + index] if index < game.seats else MAINTAIN)


@kernel
def move(state: Words, index: int, action: int) -> None:
    entity = entity_at(state, offset_of(state, index))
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
    game = sneks_of(state)
    for index in range(game.count):
        if not entity_at(state, offset_of(state, index)).settles_itself:
            settle(state, index)


@kernel
def settle(state: Words, index: int) -> None:
    """With everything moved and every claim in: a crash, a meal, or food used up."""
    entity = entity_at(state, offset_of(state, index))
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
    game = sneks_of(state)
    for index in range(game.count):
        entity = entity_at(state, offset_of(state, index))
        if entity.swept:
            release_swept(state, entity, entity.swept)


@kernel
def crash_or_eat(state: Words, snek: Any, index: int) -> None:
    """Crash or feed a snek. It jumps its first cell, unless that is where it stops."""
    cell = snek.origin if snek.travelled else snek.head
    left_x, left_y = snek.vx, snek.vy
    snek.size += sneks_of(state).growth
    meals = 0
    for stride in range(snek.travelled or 1):
        if snek.travelled:
            side, left_x, left_y = next_stride(left_x, left_y)
            cell = neighbour(state, cell, side)
        if stride or snek.travelled < 2:
            if claims(state, cell) > 1 and is_contested(state, snek, cell):
                snek.crashed, snek.crash_cell = True, cell
                snek.crashes += 1
                stop(snek, what_was_hit(state, cell, index))
                return
            meals += has_food(state, cell)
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
    game = sneks_of(state)
    for index in range(game.count):
        entity = entity_at(state, offset_of(state, index))
        if index != victim and entity.kind != FOOD:
            node = entity.last_node
            for _ in range(entity.length + entity.swept):
                if state[node + CELL] == cell:
                    return OTHER_SNEK if entity.kind == SNEK else OBSTACLE
                node = state[node + NEXT]
    return SELF


@kernel
def is_covered(state: Words, food: Any) -> bool:
    node = food.last_node
    for _ in range(food.length):
        if state[GRID + state[node + CELL]] > 0:
            return True
        node = state[node + NEXT]
    return False


@kernel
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
    game = sneks_of(state)
    for index in range(game.count):
        entity = entity_at(state, offset_of(state, index))
        if entity.kind == SNEK and (not entity.ended or comes_back(state, entity)):
            return True
    return False


@kernel
def next_to_renew(state: Words, start: int) -> int:
    """The first used food or respawning snek from index `start` on, or NOWHERE."""
    game = sneks_of(state)
    for index in range(start, game.count):
        entity = entity_at(state, offset_of(state, index))
        if entity.ended and comes_back(state, entity):
            return index
    return NOWHERE


@kernel
def renew(state: Words) -> None:
    """Put what comes back on free cells. With none free, it waits."""
    index = next_to_renew(state, 0)
    while index != NOWHERE:
        cell = draw_free_cell(state)
        if cell != NOWHERE:
            place(state, entity_at(state, offset_of(state, index)), cell)
        index = next_to_renew(state, index + 1)
