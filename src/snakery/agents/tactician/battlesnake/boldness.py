"""Playing boldly among several rivals, where the longest snake takes the food and so stays longest.

A paranoid search gives up every meal that the rivals could deny it together, and falls behind.
"""

from snakery.agents.tactician.battlesnake.workspace import root_of
from snakery.core.compiler.jit import Words, inlined
from snakery.core.end_reasons import PLAYING
from snakery.core.grid import neighbour
from snakery.rules.battlesnake.kernels import safe_moves
from snakery.rules.battlesnake.settings import MAX_HEALTH
from snakery.rules.battlesnake.state import battlesnake_of, snake_at

MEAL, EACH_TURN_SOONER = 1.0, 0.05
"""These are in log-odds of winning."""


@inlined
def appetite(position: Words, workspace: Words) -> float:
    """What the meals since the root are worth, beyond the network's opinion."""
    root = root_of(workspace)
    own = snake_at(position, root.seat)
    if not root.is_bold or own.length == root.length:
        return 0.0
    turns_ago = min(MAX_HEALTH - own.health, battlesnake_of(position).ticks - root.ticks)
    return float(MEAL * (own.length - root.length) + EACH_TURN_SOONER * turns_ago)


@inlined
def is_sacrifice(position: Words, workspace: Words, moves: Words) -> bool:
    """Whether a rival is choosing a head-on crash that kills both, which only helps the others.

    The next turn is left out, so the snake walks up to such a cell but never bets on it.
    """
    game, root = battlesnake_of(position), root_of(workspace)
    own = snake_at(position, root.seat)
    for seat in range(game.seats if root.is_bold and game.ticks > root.ticks else 0):
        rival = snake_at(position, seat)
        if seat != root.seat and rival.length == own.length and rival.end == PLAYING:
            cell = neighbour(position, rival.head, moves[seat])
            if cell == neighbour(position, own.head, moves[root.seat]):
                return bool(safe_moves(position, seat) & ~(1 << moves[seat]))
    return False
