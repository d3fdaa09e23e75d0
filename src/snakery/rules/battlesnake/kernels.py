"""Battlesnake's answers to what shared code asks of any game."""

from snakery.core.compiler.jit import Words, inlined, kernel, wide
from snakery.core.end_reasons import PLAYING
from snakery.core.grid import NOWHERE, distance, neighbour
from snakery.rules.battlesnake.state import (
    NOBODY,
    battlesnake_of,
    food_cell,
    hazards_on,
    owner_of,
    snake_at,
)
from snakery.rules.battlesnake.step import advance, arrive, deal
from snakery.rules.candidate_moves import SPARE_ROOM, heeds_cost, offer, start_choosing
from snakery.rules.kernels import Kernels

HEAD_ON_COST, HAZARD_COST = 100, 4
"""To the baselines, these are as bad as being so many more steps from food."""


@kernel
def snake(state: Words, seat: int) -> tuple[int, int, int]:
    own = snake_at(state, seat)
    return wide(own.head), wide(own.heading), wide(own.length)


@kernel
def status(state: Words, seat: int) -> tuple[int, float, int]:
    """A place is known only at the end, so this gives the length, which views show."""
    own = snake_at(state, seat)
    return wide(own.end), float(own.length), wide(own.meals)


@kernel
def safe_moves(state: Words, seat: int) -> int:
    """The moves that it survives, unless a rival's head comes to the same cell."""
    own, moves = snake_at(state, seat), 0
    for move in range(4 if own.end == PLAYING else 0):
        moves |= _is_safe(state, own.health, neighbour(state, own.head, move)) << move
    return moves


@inlined
def _is_safe(state: Words, health: int, cell: int) -> bool:
    if arrive(state, health, cell)[1] != PLAYING:
        return False
    if owner_of(state, cell) == NOBODY:
        return True
    owner = snake_at(state, owner_of(state, cell))
    return bool(owner.tail == cell and not owner.stacked)


@kernel
def nearest_food(state: Words, head: int) -> int:
    nearest, least = NOWHERE, battlesnake_of(state).cells
    for index in range(battlesnake_of(state).food_count):
        steps = distance(state, head, food_cell(state, index))
        if steps < least:
            nearest, least = food_cell(state, index), steps
    return nearest


@kernel
def is_threatened(state: Words, seat: int, cell: int) -> bool:
    """Whether a rival that is at least as long could move its head to `cell`."""
    for other in range(battlesnake_of(state).seats):
        rival = snake_at(state, other)
        is_match = rival.end == PLAYING and rival.length >= snake_at(state, seat).length
        if is_match and other != seat and distance(state, rival.head, cell) == 1:
            return True
    return False


@kernel
def ticks_to_starve(state: Words, seat: int) -> int:
    return wide(snake_at(state, seat).health)


@kernel
def rate_moves(state: Words, memory: Words, seat: int) -> int:
    own, safe, rated = snake_at(state, seat), safe_moves(state, seat), heeds_cost(memory)
    start_choosing(memory, own.length + SPARE_ROOM, battlesnake_of(state).cells + 1)
    food = nearest_food(state, own.head) if rated and safe else NOWHERE
    for move in range(4):
        if safe >> move & 1:
            cell, cost = neighbour(state, own.head, move), 0
            if rated:
                cost = HEAD_ON_COST * is_threatened(state, seat, cell)
                cost += HAZARD_COST * hazards_on(state, cell)
                cost += 0 if food == NOWHERE else distance(state, cell, food)
            offer(memory, move, cell, move, cost)
    return wide(own.heading)


KERNELS = Kernels(
    deal,
    advance,
    snake,
    status,
    safe_moves,
    nearest_food,
    ticks_to_starve=ticks_to_starve,
    rate_moves=rate_moves,
)
