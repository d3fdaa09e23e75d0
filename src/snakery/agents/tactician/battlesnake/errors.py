"""Snakes in the search play for themselves, but they sometimes err, as real ones do.

Any snake may slip. On a packed board, a rival may also be careless throughout a line: it follows a
beginner's habits and does not search. Each rival's real moves show how likely it is to be of that
kind, so the player grows bolder as it learns that its rivals are strong.
"""

from snakery.agents.tactician.battlesnake.tree import NOBODY, search_of, tree_of, workspace_of
from snakery.agents.tactician.battlesnake.workspace import root_of, tables_of
from snakery.core.compiler.jit import Words, inlined, kernel
from snakery.core.end_reasons import PLAYING
from snakery.core.rng import below, uniform
from snakery.rules.battlesnake.kernels import moves_to_food, safe_moves, threatened_moves
from snakery.rules.battlesnake.state import battlesnake_of, snake_at

SLIPPING_TURNS, SLIP = 2, 0.06
"""In a line's first SLIPPING_TURNS turns, a snake makes a random safe move with the chance SLIP."""
HABIT = 0.85
"""A careless snake avoids other heads with this chance, and heads for food with the same."""
AT_FIRST, LEAST, MOST = 0.6, 0.01, 0.9
"""The chance that a rival is careless before it has moved, and the bounds of that chance."""
SURPRISE = 0.3
"""A careful rival has its own ideas, so this share of its moves is not foreseen."""
FEW_CELLS, CARELESS_LINES = 20, 0.3
"""With under FEW_CELLS cells a snake, the share CARELESS_LINES of lines has careless rivals. On a
roomier board they are easily avoided, and allowing for them loses games to strong rivals."""
CAREFUL_TURNS, CAUTION, CARELESS_CAUTION = 6, 0.4, 16.0
"""In a crowd, dying within CAREFUL_TURNS turns costs CAUTION, and among careless rivals far more. A
gamble that is fair among equals is a poor one among weaker snakes, which it would outlast."""


@inlined
def slips(memory: Words, workspace: Words, seat: int, depth: int) -> bool:
    """Draw whether a snake makes a random move.

    The searching snake in a crowd never does, or it would be charged for risks that it never takes.
    """
    if depth >= SLIPPING_TURNS or (seat == search_of(memory).seat and is_playing_a_crowd(memory)):
        return False
    return bool(uniform(root_of(workspace)) < SLIP)


@inlined
def is_playing_a_crowd(memory: Words) -> bool:
    """Whether it plays a seat against several rivals. An analysis plays no seat."""
    root = battlesnake_of(tree_of(memory).root)
    return bool(search_of(memory).seat != NOBODY and root.living > 2)


@inlined
def draw_careless_rivals(memory: Words, workspace: Words) -> float:
    """Draw which rivals are careless in this line, and return their share of all the rivals."""
    tree, seats, careless = tree_of(memory), tables_of(workspace).seats, 0
    game = battlesnake_of(tree.root)
    if not is_playing_a_crowd(memory) or game.cells >= FEW_CELLS * game.living:
        return 0.0
    luck = uniform(root_of(workspace)) / CARELESS_LINES
    for seat in range(len(seats)):
        is_rival = seat != search_of(memory).seat and snake_at(tree.root, seat).end == PLAYING
        seats[seat].is_careless = is_rival and luck < tree.carelessness[seat]
        careless += seats[seat].is_careless
    return float(careless / (game.living - 1))


@inlined
def charge_for_dying(memory: Words, workspace: Words, careless_share: float) -> None:
    seat, model = search_of(memory).seat, tables_of(workspace)
    out_at = snake_at(model.position, seat).out_at if is_playing_a_crowd(memory) else 0
    if out_at:
        is_soon = out_at <= root_of(workspace).ticks + CAREFUL_TURNS
        model.seats[seat].chance -= CAUTION * is_soon + CARELESS_CAUTION * careless_share


@kernel
def erring_move(workspace: Words, seat: int, habit: float) -> int:
    """A safe move at random, from a snake that keeps to each of its habits with this chance."""
    position, stream = tables_of(workspace).position, root_of(workspace)
    moves = habitual_moves(position, seat, uniform(stream) < habit, uniform(stream) < habit)
    chosen, seen = 0, 0
    for move in range(4):
        if moves >> move & 1:
            seen += 1
            chosen = move if below(stream, seen) == 0 else chosen
    return chosen


@kernel
def habitual_moves(position: Words, seat: int, is_wary: bool, is_hungry: bool) -> int:
    moves = safe_moves(position, seat)
    if is_wary:
        moves = moves & ~threatened_moves(position, seat) or moves
    if is_hungry:
        moves = moves & moves_to_food(position, seat) or moves
    return moves


@kernel
def observe_rivals(state: Words, memory: Words) -> None:
    """Weigh the last turn's moves by Bayes' rule, before the search leaves its old root."""
    tree, seats = tree_of(memory), tables_of(workspace_of(memory, 0)).seats
    turns = battlesnake_of(state).ticks - battlesnake_of(tree.root).ticks
    for seat in range(len(seats)):
        before, choices = tree.carelessness[seat], seats[seat].choices
        searched = choices[0] + choices[1] + choices[2] + choices[3]
        if not before or not 0 <= turns <= 1:  # This is another game.
            tree.carelessness[seat] = AT_FIRST
        elif turns and searched:
            move = snake_at(state, seat).heading
            by_luck = share_of(safe_moves(tree.root, seat), move)
            by_search = (1 - SURPRISE) * choices[move] / searched + SURPRISE * by_luck
            if_careless = before * chance_by_habit(tree.root, seat, move)
            after = if_careless / max(if_careless + (1 - before) * by_search, 1e-9)
            tree.carelessness[seat] = min(max(after, LEAST), MOST)


@inlined
def chance_by_habit(position: Words, seat: int, move: int) -> float:
    chance = 0.0
    for is_wary in False, True:
        for is_hungry in False, True:
            weight = (HABIT if is_wary else 1 - HABIT) * (HABIT if is_hungry else 1 - HABIT)
            chance += weight * share_of(habitual_moves(position, seat, is_wary, is_hungry), move)
    return chance


@inlined
def share_of(moves: int, move: int) -> float:
    """The chance of this move, if one of the set `moves` is drawn."""
    count = (moves & 1) + (moves >> 1 & 1) + (moves >> 2 & 1) + (moves >> 3)
    return (moves >> move & 1) / max(count, 1)
