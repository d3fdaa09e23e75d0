"""What comes before and after the search: taking up a position, and choosing the move to play."""

import math
from typing import Any

from snakery.agents.tactician.battlesnake.model import set_root
from snakery.agents.tactician.battlesnake.search import advance, go_to_root, spread
from snakery.agents.tactician.battlesnake.tree import (
    extended,
    find_situations,
    search_of,
    tree_of,
    workspace_of,
)
from snakery.agents.tactician.battlesnake.workspace import MAX_DEPTH, root_of, tables_of
from snakery.core.compiler.clock import now
from snakery.core.compiler.jit import Words, expanded, inlined, kernel, wide
from snakery.core.compiler.memory_ops import copy
from snakery.core.end_reasons import PLAYING
from snakery.core.grid import GRID, distance
from snakery.core.rng import below, uniform
from snakery.rules.battlesnake.kernels import safe_moves, threatened_moves
from snakery.rules.battlesnake.state import battlesnake_of, size_in_use, snake_at

DOUBT = 0.2
"""A move's chance is marked down by this, divided by the square root of the times it was chosen."""
NEARLY_AS_GOOD = 0.2
"""When it has to guess, it mixes the moves that lose at most this share of the best one's
chance."""


@kernel
def take_up(state: Words, memory: Words, words: int) -> None:
    """Make this position the root. A duel keeps the part of its tree that has come true."""
    search, tree = search_of(memory), tree_of(memory)
    search.deadline = now() + search.seconds if search.seconds < 1e9 else 0
    is_kept = battlesnake_of(tree.root).living == 2 and follows_root(state, memory)
    search.turn += 1 if is_kept else MAX_DEPTH + 1
    for seat in range(len(tree.routes)):
        known = tables_of(workspace_of(memory, 0)).seats[seat].route
        tree.routes[seat] = known if is_kept else extended(below(search, 1 << 52), seat)
    copy(tree.root, 0, state, 0, size_in_use(state))
    battlesnake_of(tree.root).rng = 0
    for thread in range(search.threads):
        workspace = workspace_of(memory, thread)
        own, seats = root_of(workspace), tables_of(workspace).seats
        own.rng, own.lines, own.turns = below(search, 1 << 52), 0, 0
        for seat in range(len(seats)):
            for move in range(4):
                seats[seat].choices[move] = 0
        set_root(tree.root, workspace, words)


@inlined
def follows_root(state: Words, memory: Words) -> bool:
    """Whether the snakes' last moves lead here from the old root, with no new food or hazard."""
    workspace, game = workspace_of(memory, 0), battlesnake_of(state)
    model, differences = tables_of(workspace), 0
    go_to_root(memory, workspace)
    for seat in range(game.seats):
        model.moves[seat] = snake_at(state, seat).heading
    advance(workspace)
    for word in range(GRID, game.snakes):
        differences += model.position[word] != state[word]
    for seat in range(game.seats):
        differences += snake_at(model.position, seat).health != snake_at(state, seat).health
    return differences == 0


@kernel
def situation_at_root(memory: Words, seat: int) -> int:
    workspace = workspace_of(memory, 0)
    go_to_root(memory, workspace)
    find_situations(memory, workspace, 0)
    return wide(tables_of(workspace).steps[0, seat].situation)


@kernel
def best_move(memory: Words, seat: int) -> int:
    """The move with the best chance, after a discount for having been tried few times."""
    tree, choices = tree_of(memory), choices_of(memory, seat)
    situation, safe = tree.situations[situation_at_root(memory, seat)], safe_moves(tree.root, seat)
    best, highest = wide(snake_at(tree.root, seat).heading), -math.inf
    for move in range(4):
        doubt = DOUBT * spread(situation) / math.sqrt(choices[move] + 1e-4)
        if safe >> move & 1 and situation.chances[move] - doubt > highest:
            best, highest = move, situation.chances[move] - doubt
    return best


@kernel
def choose(memory: Words, seat: int) -> int:
    """Choose the move to play.

    If the turn is a guess, it mixes its moves as the search did, so that no rival can predict it.
    """
    move, tree = best_move(memory, seat), tree_of(memory)
    if is_guess(memory, seat):
        chances, total = tree.situations[situation_at_root(memory, seat)].chances, 0.0
        choices = choices_of(memory, seat)
        enough = chances[move] - NEARLY_AS_GOOD * abs(chances[move])
        for other in range(4):
            if safe_moves(tree.root, seat) >> other & 1 and chances[other] >= enough:
                total += choices[other]
                move = other if uniform(search_of(memory)) * total < choices[other] else move
    search_of(memory).move = move
    return move


@kernel
def is_guess(memory: Words, seat: int) -> bool:
    """Whether this snake, or one that it could meet, does best to risk a head-on crash."""
    root = tree_of(memory).root
    for other in range(battlesnake_of(root).seats):
        snake = snake_at(root, other)
        is_near = distance(root, snake.head, snake_at(root, seat).head) <= 2
        threatened = threatened_moves(root, other) if is_near and snake.end == PLAYING else 0
        if threatened and threatened >> best_move(memory, other) & 1:
            return True
    return False


@expanded
def choices_of(memory: Words, seat: int) -> Any:
    return tables_of(workspace_of(memory, 0)).seats[seat].choices
