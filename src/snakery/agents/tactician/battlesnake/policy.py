"""Which of a snake's moves look best before any is searched."""

import functools
import math
from collections.abc import Callable
from typing import Any

from snakery.agents.tactician.battlesnake.features import FAR, from_edges
from snakery.agents.tactician.battlesnake.model import row_for
from snakery.agents.tactician.battlesnake.network import POLICY
from snakery.agents.tactician.battlesnake.territory import PASSABLE, territory_for
from snakery.agents.tactician.battlesnake.workspace import tables_of
from snakery.core.compiler.bitboards import Bitboards, count, keep
from snakery.core.compiler.jit import Words, inlined, kernel
from snakery.core.end_reasons import PLAYING
from snakery.core.grid import GRID, NOWHERE, distance, neighbour, offset, sign, stride
from snakery.rules.battlesnake.kernels import nearest_food, safe_moves, threatened_moves
from snakery.rules.battlesnake.state import battlesnake_of, hazards_on, snake_at

LEAST_PRIOR = 0.02
"""Every safe move is tried in the end, whatever the network thinks of it."""
SCORE, score_move = POLICY.output, POLICY.forward


@functools.cache
def policy_for(boards: Bitboards) -> Callable[[Words, Words, int, Any], None]:
    """Its kernel shares 1 out among a seat's safe moves, from their network.MOVE_FEATURES."""
    mask, spread, _ = territory_for(boards)
    only, where_positive = boards.only, boards.where_positive

    @kernel
    def set_priors(position: Words, workspace: Words, seat: int, priors: Any) -> None:
        safe = safe_moves(position, seat)
        for move in range(4):
            priors[move] = safe >> move & 1
        if not safe & safe - 1:
            return
        game, model, own = battlesnake_of(position), tables_of(workspace), snake_at(position, seat)
        free = mask(workspace, PASSABLE) & ~where_positive(position, GRID)
        nearest, gap, theirs = seat, FAR, keep(free, False)
        for other in range(game.seats):
            snake = snake_at(position, other)
            if snake.end == PLAYING:
                free |= keep(only(snake.tail), snake.stacked == 0)
                theirs |= keep(only(snake.head), other != seat)
                steps = distance(position, own.head, snake.head)
                if other != seat and steps < gap:
                    nearest, gap = other, steps
        for _ in range(3):
            theirs |= spread(position, workspace, theirs) & free

        rival = snake_at(position, nearest)
        food, lead = nearest_food(position, own.head), sign(own.length - rival.length)
        to_food = offset(position, own.head, own.head if food == NOWHERE else food)
        to_rival = offset(position, own.head, rival.head)
        to_tail = offset(position, own.head, own.tail)
        threatened, from_edge = threatened_moves(position, seat), from_edges(position, own.head)[0]
        weights, total = model.policies[row_for(position, workspace)], 0.0
        for move in range(4):
            if not safe >> move & 1:
                continue
            x, cell = model.move_inputs[move], neighbour(position, own.head, move)
            room = only(cell)
            for step in range(5):
                room |= spread(position, workspace, room) & free
                x[1 + min(step, 2)] = count(room)
            x[0], x[4] = move == own.heading, count(room & ~theirs)
            x[5], x[6] = as_seen(to_food, move)
            x[7], x[8], x[9] = x[5] > 0, cell == food, own.health
            x[10] = min(hazards_on(position, cell) * game.hazard_damage / max(1, own.health), 1)
            x[11], x[12] = as_seen(to_rival, move)
            x[13], x[14], x[15] = lead, lead * (x[11] > 0), threatened >> move & 1
            x[16], x[17] = from_edges(position, cell)
            x[18], x[19] = x[16] - from_edge, as_seen(to_tail, move)[0]
            score_move(weights, x, model.activity)
            odds = math.exp(max(-80.0, min(model.activity[SCORE], 80.0)))
            priors[move], total = odds, total + odds
        for move in range(4):
            priors[move] = priors[move] / total + LEAST_PRIOR * (safe >> move & 1)

    return set_priors


@inlined
def as_seen(place: tuple[int, int], move: int) -> tuple[int, int]:
    """How far ahead and how far aside a place is, up to 5, for a snake that faces this way."""
    (right, down), (x, y) = place, stride(move)
    return max(-5, min(right * x + down * y, 5)), min(abs(right * y - down * x), 5)
