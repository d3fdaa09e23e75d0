"""Lines of play in a window: the moves to try, the game's own tick, and what a line is worth.

Worth is counted in meals. Only what the game scores is counted, and what keeps the snek alive.
"""

from typing import Any

from snakery.agents.tactician.sneks.memory import SCALE, SURE, UNDECIDED, WIN
from snakery.agents.tactician.sneks.route import steps_to, worth
from snakery.agents.tactician.sneks.window import entity_in, on_board, window_of
from snakery.agents.tactician.sneks.workspace import FROM_FOOD, root_of, tables_of
from snakery.core.compiler.jit import Words, inlined, kernel
from snakery.core.grid import NOWHERE, distance, is_open, neighbour
from snakery.core.moves import MAINTAIN
from snakery.rules.sneks.kernels import landing
from snakery.rules.sneks.motion import accelerate
from snakery.rules.sneks.state import OTHER_SNEK, take_off_board
from snakery.rules.sneks.step import clear_trails, move_all, settle_all

LIFE, CELL_FLOWN, OPEN_SIDE = 32.0, 0.1, 1.0
RAMMING_CHANCE, RAMMING_FADE, OPEN_SIDE_FADE = 0.3, 0.5, 0.8
"""Each FADE is a factor that applies again for every tick."""
THREAT_TICKS = 6
"""A rival that is further away than this just keeps to its first choice."""
ACTION_BITS, ACTION_MASK = 3, 7


@kernel
def list_options(window: Words, workspace: Words, options: Any) -> None:
    """All rivals make their first choice in one reply, their second in the next, and so on."""
    options.move_count, options.reply_count, options.moves[0] = 1, 1, MAINTAIN
    for reply in range(MAINTAIN + 1):
        options.replies[reply] = 0
    for seat in range(window_of(window).seats):
        actions, count = sensible_actions(window, workspace, seat)
        gap = distance(window, entity_in(window, 0).head, entity_in(window, seat).head)
        count = 1 if gap > THREAT_TICKS * root_of(workspace).speed else count
        for index in range(MAINTAIN + 1):
            action = actions >> ACTION_BITS * min(index, count - 1) & ACTION_MASK
            if seat == 0:
                options.moves[index], options.move_count = action, count
            else:
                options.replies[index] |= action << ACTION_BITS * seat
                options.reply_count = max(options.reply_count, count)


@kernel
def sensible_actions(window: Words, workspace: Words, seat: int) -> tuple[int, int]:
    """A snek's distinct actions packed into one number, keeping course first, and their count."""
    snek, root = entity_in(window, seat), root_of(workspace)
    actions, count, can_hold = 0, 0, False
    for action in range(0 if snek.ended else MAINTAIN + root.has_momentum):
        if not root.has_asteroids and landing(window, seat, action) == NOWHERE:
            continue
        vx, vy = accelerate(window, snek.vx, snek.vy, action)
        if vx != snek.vx or vy != snek.vy:
            actions, count = actions | action << ACTION_BITS * count, count + 1
        elif not can_hold:
            actions, count, can_hold = actions << ACTION_BITS | action, count + 1, True
    return (actions, count) if count else (MAINTAIN, 1)


@kernel
def play(window: Words, workspace: Words, move: int, reply: int) -> int:
    """Play one tick of a line, which ends at a crash or at the horizon."""
    game, root, moves = window_of(window), root_of(workspace), tables_of(workspace).moves
    if game.seats == 0:
        return -WIN
    own = entity_in(window, 0)
    own.meals, own.distance = 0, 0
    for seat in range(game.seats):
        moves[seat] = (reply | move) >> ACTION_BITS * seat & ACTION_MASK
    move_all(window, moves, 0)
    settle_all(window)
    clear_trails(window)
    for stop in range(root.stop_count):
        if entity_in(window, game.seats + stop).ended:
            take_off_board(window, entity_in(window, game.seats + stop))
    game.ticks += 1

    if own.ended and own.cause != OTHER_SNEK:
        return -WIN
    game.gained += gain(window, workspace, move)
    return evaluate(window, workspace) if own.ended or game.ticks >= game.turn_limit else UNDECIDED


@inlined
def gain(window: Words, workspace: Words, move: int) -> float:
    """What the tick that was just played is worth."""
    root, own, tick = root_of(workspace), entity_in(window, 0), window_of(window).ticks
    value = -LIFE * root.room_lost[move] if tick == 1 else 0.0
    if own.ended:  # A rival gains nothing by ramming, so this is a risk and not a certainty.
        return float(value - LIFE * RAMMING_CHANCE * RAMMING_FADE ** (tick - 1))
    if own.meals:
        value += own.meals * worth(workspace, tick)
    if root.best_pace:
        value -= CELL_FLOWN * (root.best_pace - own.distance)
    if root.fills_space:  # Keeping to the walls leaves the rest of the room in one piece.
        sides = 0
        for side in range(4):
            sides += is_open(window, neighbour(window, own.head, side))
        value -= OPEN_SIDE * OPEN_SIDE_FADE**tick * sides
    return float(value)


@kernel
def evaluate(window: Words, workspace: Words) -> int:
    """What the line has gained, and the meals that are left on the route."""
    game, route = window_of(window), tables_of(workspace).route
    value, ticks = float(game.gained), game.ticks
    cell = on_board(window, workspace, entity_in(window, 0).head)
    for stop in range(root_of(workspace).stop_count):
        if not entity_in(window, game.seats + stop).ended:
            if stop == 0:
                ticks += steps_to(workspace, FROM_FOOD, cell)
            else:
                ticks += distance(workspace, cell, route[stop])
            value, cell = value + worth(workspace, ticks), route[stop]
    return int(max(-SURE, min(SURE, SCALE * value)))
