"""The rules of classic Snake."""

from snakery.core.compiler.jit import Words, expanded, inlined, kernel, unsigned
from snakery.core.end_reasons import FAULT, LIMIT, PLAYING, SELF, STARVED, WALL, WON
from snakery.core.grid import GRID, NOWHERE, draw_free_cell, neighbour, tour_move
from snakery.core.moves import FORFEIT, RIGHT
from snakery.rules.classic.state import classic_of, segment, vacated_in


@inlined
def step(state: Words, move: int) -> int:
    """Play one tick. Returns how the game ended, or PLAYING."""
    game = classic_of(state)
    if move == FORFEIT:
        game.end = FAULT
        return FAULT
    game.ticks += 1
    game.hunger += 1
    game.ate = False
    game.heading = steer(state, move)
    target = neighbour(state, game.head, game.heading)
    game.end = collision(state, target)
    if game.end == PLAYING:
        if state[unsigned(GRID + target)] < 0:
            eat(state, target)
        else:
            drop_tail(state)
        push_head(state, target)
        if game.ate:
            restock(state)
        game.end = verdict(state)
    return int(game.end)


@inlined
def advance(state: Words, moves: Words, first: int) -> int:
    return step(state, moves[first])


@kernel
def steer(state: Words, move: int) -> int:
    """The way that the snake really goes: from length 2 on, a reversal is ignored."""
    game = classic_of(state)
    return int(game.heading) if game.length > 1 and move == game.heading ^ 2 else move


@kernel
def collision(state: Words, target: int) -> int:
    """What entering `target` would end in. The tail makes way in the same tick."""
    if target == NOWHERE:
        return WALL
    return SELF if vacated_in(state, target) > 1 else PLAYING


@expanded
def is_safe(state: Words, move: int, target: int) -> bool:
    """Whether a move to `target` is neither fatal nor an ignored reversal."""
    return (steer(state, move) == move) & (collision(state, target) == PLAYING)


@expanded
def safe_moves(state: Words, seat: int) -> int:
    moves = 0
    for move in range(4):
        moves |= is_safe(state, move, neighbour(state, classic_of(state).head, move)) << move
    return moves


@kernel
def eat(state: Words, cell: int) -> None:
    game = classic_of(state)
    game.apple_count -= 1
    last = state[game.apples + game.apple_count]
    state[game.apples - 1 - state[GRID + cell]] = last
    state[GRID + last] = state[GRID + cell]
    game.score += 1
    game.hunger = 0
    game.ate = True


@kernel
def drop_tail(state: Words) -> None:
    game = classic_of(state)
    game.length -= 1
    state[unsigned(GRID + segment(state, game.length))] = 0


@kernel
def push_head(state: Words, cell: int) -> None:
    game = classic_of(state)
    game.head_slot = game.head_slot + 1 if game.head_slot + 1 < game.cells else 0
    game.head = state[unsigned(game.ring + game.head_slot)] = cell
    state[unsigned(GRID + cell)] = game.head_slot + 1
    game.length += 1


@kernel
def put_apple(state: Words, cell: int) -> None:
    game = classic_of(state)
    state[game.apples + game.apple_count] = cell
    game.apple_count += 1
    state[GRID + cell] = -game.apple_count


@kernel
def restock(state: Words) -> None:
    game = classic_of(state)
    while game.apple_count < game.foods and game.length + game.apple_count < game.cells:
        put_apple(state, draw_free_cell(state))


@kernel
def verdict(state: Words) -> int:
    game = classic_of(state)
    if game.length == game.cells:
        return WON
    if game.hunger == game.starve_after != 0:
        return STARVED
    return LIMIT if game.ticks == game.max_ticks != 0 else PLAYING


@kernel
def deal(state: Words, length: int) -> None:
    """Put a new snake and its apples on a blank board.

    A longer snake starts mid-board heading right, and lies along the loop through all cells, so
    that no start is a trap.
    """
    game = classic_of(state)
    game.heading = RIGHT
    if length == 1:
        cell = draw_free_cell(state)
    else:
        column = game.width // 2 - length + 1
        cell = game.height // 4 * 2 * game.width + (column if column > 1 else 1)
    push_head(state, cell)
    for _ in range(length - 1):
        game.heading = tour_move(state, cell)
        cell = neighbour(state, cell, game.heading)
        push_head(state, cell)
    restock(state)


@kernel
def start(state: Words) -> None:
    """Deal, unless a position has been laid out: then only top up its apples."""
    game = classic_of(state)
    if game.length:
        restock(state)
        game.end = game.end or verdict(state)
    else:
        deal(state, game.start_length)
