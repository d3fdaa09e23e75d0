"""Battlesnake's answers to what shared code asks of any game."""

from snakery.core.compiler.jit import Words, inlined, kernel, wide
from snakery.core.end_reasons import NOT_DEATHS, PLAYING
from snakery.core.grid import NOWHERE, distance, neighbour, offset
from snakery.core.moves import DOWN, LEFT, RIGHT, UP
from snakery.rules.batch_loops import Numbers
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

HEAD_ON_COST, HAZARD_COST = 100, 2
"""The baseline agents' costs for these dangers, where one step of distance from food costs 1."""
LOWEST_MOVE = sum(((bits & -bits).bit_length() - 1) << 2 * bits for bits in range(1, 16))
"""A table, two bits an entry, of the lowest move in each set of moves."""


@kernel
def snake(state: Words, seat: int) -> tuple[int, int, int]:
    own = snake_at(state, seat)
    return wide(own.head), wide(own.heading), wide(own.length)


@kernel
def status(state: Words, seat: int) -> tuple[int, float, int]:
    """A snake's place is known only at the end, so its length stands in for its score."""
    own = snake_at(state, seat)
    return wide(own.end), float(own.length), wide(own.meals)


@kernel
def read_scores(states: Words, scores: Numbers) -> None:
    """The scores of `BattlesnakeGame.standings`, for each seat of many games."""
    rivals = scores.shape[1] - 1
    for game in range(len(states)):
        state = states[game]
        for seat in range(rivals + 1):
            # The loop counts a tie with itself, which this cancels.
            own, halves = _lasted(state, seat), -1
            for other in range(rivals + 1):
                halves += (own > _lasted(state, other)) + (own >= _lasted(state, other))
            alone = min(own, battlesnake_of(state).ticks)
            scores[game, seat] = 50 * halves / rivals if rivals else alone


@inlined
def _lasted(state: Words, seat: int) -> int:
    own = snake_at(state, seat)
    return wide(battlesnake_of(state).ticks + 1 if own.end in NOT_DEATHS else own.out_at)


@inlined
def safe_moves(state: Words, seat: int) -> int:
    """A bit for each move that the snake survives, unless a rival's head enters the same cell."""
    own, moves = snake_at(state, seat), 0
    if own.end == PLAYING:
        may_starve = own.health <= 1 or battlesnake_of(state).has_hazards
        for move in range(4):  # A branch on what is in the way would often be mispredicted.
            cell = neighbour(state, own.head, move)
            cell = own.head if cell == NOWHERE else cell
            owner = owner_of(state, cell)
            rival = snake_at(state, max(0, owner))
            is_left = (rival.tail == cell) & (rival.stacked == 0) & (cell != own.head)
            is_safe = (owner == NOBODY) | is_left
            if may_starve:
                is_safe &= arrive(state, own.health, cell)[1] == PLAYING
            moves |= is_safe << move
    return moves


@inlined
def nearest_food(state: Words, head: int) -> int:
    nearest, least = NOWHERE, battlesnake_of(state).cells
    for index in range(battlesnake_of(state).food_count):
        steps = distance(state, head, food_cell(state, index))
        if steps < least:
            nearest, least = food_cell(state, index), steps
    return nearest


@inlined
def moves_toward(state: Words, head: int, cell: int) -> tuple[int, int]:
    """A bit for each move that gets nearer to `cell`, and how far away it is."""
    right, down = offset(state, head, cell)
    moves = (down < 0) << UP | (right > 0) << RIGHT | (down > 0) << DOWN | (right < 0) << LEFT
    return moves, abs(right) + abs(down)


@inlined
def threatened_moves(state: Words, seat: int) -> int:
    """A bit for each move to a cell that a rival of at least its length could enter too."""
    own, threatened = snake_at(state, seat), 0
    for other in range(battlesnake_of(state).seats):
        rival = snake_at(state, other)
        if rival.end == PLAYING and other != seat:
            moves, steps = moves_toward(state, own.head, rival.head)
            threatened |= moves * ((steps == 2) & (rival.length >= own.length))
    return threatened


@inlined
def moves_to_food(state: Words, seat: int) -> int:
    head = snake_at(state, seat).head
    food = nearest_food(state, head)
    return 0 if food == NOWHERE else moves_toward(state, head, food)[0]


@kernel
def ticks_to_starve(state: Words, seat: int) -> int:
    return wide(snake_at(state, seat).health)


@inlined
def rate_moves(state: Words, memory: Words, seat: int) -> int:
    own, safe, threatened, to_food = snake_at(state, seat), safe_moves(state, seat), 0, 0
    start_choosing(memory, own.length + SPARE_ROOM, battlesnake_of(state).cells + 1)
    if safe & safe - 1 and heeds_cost(memory):
        threatened, to_food = threatened_moves(state, seat), moves_to_food(state, seat)
    while safe:
        move, safe = LOWEST_MOVE >> 2 * safe & 3, safe & safe - 1
        cell = neighbour(state, own.head, move)
        cost = HEAD_ON_COST * (threatened >> move & 1) - (to_food >> move & 1)
        offer(memory, move, cell, move, cost + HAZARD_COST * hazards_on(state, cell))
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
