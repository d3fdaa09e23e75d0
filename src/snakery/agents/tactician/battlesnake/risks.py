"""Snakes in the search play for themselves, but they sometimes err, as real ones do."""

from typing import Any

from snakery.agents.tactician.battlesnake.tree import search_of, tree_of
from snakery.agents.tactician.battlesnake.workspace import root_of, tables_of
from snakery.core.compiler.jit import Words, inlined, kernel
from snakery.core.end_reasons import PLAYING
from snakery.core.rng import uniform
from snakery.rules.battlesnake.kernels import moves_toward, safe_moves
from snakery.rules.battlesnake.state import battlesnake_of, snake_at

ERRING_TURNS, SLIP, DARE = 2, 0.06, 0.5
"""In a line's first turns, a snake makes any safe move with the chance SLIP. If it could crash
head-on with an equal, it risks that with the chance DARE, since not every rival gives way."""
CAREFUL_TURNS, CAUTION = 6, 0.4
"""To a player in a crowd, dying within so many turns costs this, as well as its chance."""
ALL_MOVES = 0b1111


@inlined
def errors_of(memory: Words, workspace: Words, seat: int, depth: int, is_probing: bool) -> int:
    """A bit for each move that the snake may now make at random. There is usually none."""
    if depth >= ERRING_TURNS or (depth and seat == search_of(memory).seat and is_careful(memory)):
        return 0
    luck = uniform(root_of(workspace))
    if luck < SLIP or (is_probing and depth == 0):
        return ALL_MOVES
    return crashes_with_equals(tables_of(workspace).position, seat) if luck < DARE else 0


@inlined
def charge_for_dying(memory: Words, workspace: Words) -> None:
    """A gamble that is fair among equals is a poor one if the rivals are weaker, as most are."""
    search, model = search_of(memory), tables_of(workspace)
    out_at = snake_at(model.position, search.seat).out_at
    if is_careful(memory) and 0 < out_at <= root_of(workspace).ticks + CAREFUL_TURNS:
        model.seats[search.seat].chance = -CAUTION


@inlined
def is_careful(memory: Words) -> bool:
    return bool(search_of(memory).is_player and battlesnake_of(tree_of(memory).root).living > 2)


@kernel
def any_of(stream: Any, situation: Any, wanted: int) -> int:
    """A safe move at random, which is in the set `wanted` if that has one."""
    best, highest = 0, 0.0
    for move in range(4):
        draw = (situation.priors[move] > 0) * (1 + (wanted >> move & 1) + uniform(stream))
        if draw > highest:
            best, highest = move, draw
    return best


@kernel
def crashes_with_equals(position: Words, seat: int) -> int:
    """A bit for each move to a free cell that a rival of the same length could enter too."""
    own, crashes = snake_at(position, seat), 0
    for other in range(battlesnake_of(position).seats):
        rival = snake_at(position, other)
        if rival.length == own.length and rival.end == PLAYING and other != seat:
            moves, steps = moves_toward(position, own.head, rival.head)
            crashes |= moves * (steps == 2)
    return crashes and crashes & safe_moves(position, seat)
