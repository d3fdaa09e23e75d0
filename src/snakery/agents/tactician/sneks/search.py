"""Iterative-deepening alpha-beta over simultaneous moves.

It is paranoid: the snake picks its move, and its rivals pick their reply knowing it. So a value is
one that the snake can make sure of. A node is one joint move, and depth counts turns.
"""

from typing import Any

from snakery.agents.tactician.sneks.lines import evaluate, list_options, play
from snakery.agents.tactician.sneks.memory import (
    ANY_MOVE,
    AT_LEAST,
    AT_MOST,
    EXACT,
    MAX_OPTIONS,
    SURE,
    UNDECIDED,
    WIN,
    entry_for,
    key_of,
    position_at,
    search_of,
    tables_of,
)
from snakery.agents.tactician.sneks.model import set_root
from snakery.agents.tactician.sneks.window import size_in_use
from snakery.core.compiler.clock import now
from snakery.core.compiler.jit import Words, inlined, kernel, wide
from snakery.core.compiler.memory_ops import copy

REDUCE_FROM_DEPTH = 3
NODES_A_CLOCK_CHECK = 256


@inlined
def play_node(memory: Words, ply: int, move: int, reply: int) -> int:
    """Make the next ply's position. Returns its value if the game is decided there."""
    before, after = position_at(memory, ply), position_at(memory, ply + 1)
    options = tables_of(memory).options[ply]
    copy(after, 0, before, 0, size_in_use(before))
    value = play(after, tables_of(memory).workspace, options.moves[move], options.replies[reply])
    return WIN - ply if value == WIN else ply - WIN if value == -WIN else value


@kernel
def search(memory: Words, ply: int, depth: int, alpha: int, beta: int) -> int:
    """The position's value if that is between alpha and beta, and otherwise a bound on it."""
    position, tables = position_at(memory, ply), tables_of(memory)
    if depth == 0:
        return evaluate(position, tables.workspace)
    key = key_of(memory, position, size_in_use(position))
    entry = entry_for(memory, key)
    if entry.key != key:
        forget(entry, key)
    elif ply and entry.depth >= depth and settles(entry, alpha, beta):
        return wide(entry.value)

    progress, options = search_of(memory), tables.options[ply]
    list_options(position, tables.workspace, options)
    best, best_move, first_move = -WIN, 0, wide(entry.move)
    for tried in range(options.move_count):
        move = in_order(tried, first_move, options.move_count)
        if ply == 0 and ANY_MOVE != progress.only_move != options.moves[move]:
            continue
        low, worst, first_reply = max(alpha, best), WIN, wide(entry.reply[move])
        for answered in range(options.reply_count):
            reply, high = in_order(answered, first_reply, options.reply_count), min(beta, worst)
            count_node(progress)
            value = play_node(memory, ply, move, reply)
            if value == UNDECIDED:
                # A later choice is seldom the best, so it has to show promise at less depth.
                is_late = depth >= REDUCE_FROM_DEPTH and tried + answered > 0
                if is_late:
                    bar = high - 1 if answered else low
                    value = search(memory, ply + 1, depth - 2, bar, bar + 1)
                    is_late = value > bar if answered else value <= bar
                if not (is_late or progress.stopped):
                    value = search(memory, ply + 1, depth - 1, low, high)
            if progress.stopped:
                return 0
            if value < high:
                entry.reply[move] = reply
            worst = min(worst, value)
            if worst <= low:
                break
        if worst > low and ply == 0:  # This counts even if time runs out on a later move.
            progress.move = options.moves[move]
        best_move = move if worst > low or tried == 0 else best_move
        best = max(best, worst)
        if best >= beta:
            break

    # A forced result's value depends on the ply, so only its moves are of use elsewhere.
    entry.key, entry.value, entry.depth = key, best, depth if abs(best) <= SURE else 0
    entry.move = best_move
    entry.bound = AT_LEAST if best >= beta else AT_MOST if best <= alpha else EXACT
    return best


@kernel
def think(state: Words, memory: Words, seat: int, wants_value: bool) -> int:
    """Find the best move that there is time for. A forced move is searched only for its value."""
    progress, tables, root = search_of(memory), tables_of(memory), position_at(memory, 0)
    progress.deadline = now() + progress.seconds if progress.seconds < 1e9 else 0
    progress.nodes, progress.depth, progress.value, progress.stopped = 0, 0, 0, False
    progress.seat = seat
    set_root(state, seat, root, tables.workspace)
    options = tables.options[0]
    list_options(root, tables.workspace, options)
    progress.move = options.moves[0]
    while wants_value or options.move_count > 1:
        value = search(memory, 0, progress.depth + 1, -WIN, WIN)
        if not progress.stopped:
            progress.depth, progress.value = progress.depth + 1, value
        if progress.stopped or abs(value) > SURE or progress.depth == progress.max_depth:
            break
    return wide(progress.move)


@kernel
def follow_line(memory: Words) -> int:
    """Play the expected line out in the memory's positions, and say how far it goes."""
    tables = tables_of(memory)
    for ply in range(search_of(memory).depth):
        position, options = position_at(memory, ply), tables.options[ply]
        key = key_of(memory, position, size_in_use(position))
        entry = entry_for(memory, key)
        if ply and entry.key != key:
            return ply
        list_options(position, tables.workspace, options)
        move = in_order(0, entry.move, options.move_count)
        for index in range(0 if ply else options.move_count):
            move = index if options.moves[index] == search_of(memory).move else move
        reply = in_order(0, entry.reply[move], options.reply_count)
        if play_node(memory, ply, move, reply) != UNDECIDED:
            return ply + 1
    return wide(search_of(memory).depth)


@inlined
def in_order(step: int, first: int, count: int) -> int:
    """The index to try at this step: the one that was best before, and then the rest."""
    first = min(first, count - 1)
    return first if step == 0 else step - (step <= first)


@inlined
def forget(entry: Any, key: int) -> None:
    entry.key, entry.depth, entry.move = key, 0, 0
    for move in range(MAX_OPTIONS):
        entry.reply[move] = 0


@inlined
def settles(entry: Any, alpha: int, beta: int) -> bool:
    if entry.bound == AT_LEAST:
        return bool(entry.value >= beta)
    return bool(entry.bound == EXACT or entry.value <= alpha)


@inlined
def count_node(progress: Any) -> None:
    """The first turn is always searched whole, so that there is a move to make."""
    progress.nodes += 1
    is_due = progress.deadline and progress.nodes % NODES_A_CLOCK_CHECK == 0
    if progress.nodes > progress.max_nodes or (is_due and now() > progress.deadline):
        progress.stopped = progress.depth > 0
