"""The memory that all threads of the search share: its limits, the root, and what it has learnt.

A snake's situation is the moves that led to it: its own, and those of the rivals that are near. So
a crowd's tree does not branch on moves that are far away, and grows nearly as deep as a duel's.

Threads update situations without locks. A count that is lost in a race is only a little noise.
"""

from typing import Annotated, Any, NamedTuple

import numpy as np

from snakery.agents.tactician.battlesnake.workspace import tables_of
from snakery.core.compiler.jit import Words, expanded, inlined, unsigned, wide
from snakery.core.compiler.packed_arrays import Tables
from snakery.core.compiler.records import layout, reader
from snakery.core.end_reasons import PLAYING
from snakery.core.grid import distance
from snakery.rules.battlesnake.state import battlesnake_of, snake_at

NEAR = 4
"""In a crowd, a snake heeds only the heads that are within this many steps of its own."""
EXPLORATION, HINDSIGHT = 0.5, 0.8
UNJUDGED, OUT, NOBODY = -1000.0, -1, -1
MIX = np.uint64(0x9E3779B97F4A7C15)

SEARCH = layout(
    rng=np.uint64,
    max_lines=np.int64,
    seconds=np.float64,
    deadline=np.float64,
    threads=np.int32,
    workspace_size=np.int32,
    turn=np.int32,  # the root's turn, by a count that jumps whenever the tree is discarded
    curiosity=np.float32,  # the share of lines that try a first move only to learn its worth
    exploration=np.float32,  # how much a move is favoured for having had fewer tries than its prior
    hindsight=np.float32,  # how much of what a snake loses by exploring is given back to it
    seat=np.int32,  # the seat that is to move, or NOBODY in an analysis
    move=np.int32,  # the one that was chosen for that seat
)
SITUATION = layout(
    key=np.int32,
    turn=np.int32,
    visits=np.float32,
    chance=np.float32,  # of winning, or UNJUDGED; the rest are by move
    chances=(np.float32, 4),
    tries=(np.float32, 4),
    priors=(np.float32, 4),  # 0 for a fatal move
)


class Tree(NamedTuple):
    situations: Annotated[Any, SITUATION]
    root: Annotated[Any, np.int32]
    routes: Annotated[Any, np.uint64]
    """Each seat's hash at the root."""
    carelessness: Annotated[Any, np.float32]
    """The chance that each seat is careless, to judge by its moves so far."""
    workspaces: Annotated[Any, np.int32]


_tables = Tables(SEARCH, Tree)
search_of, tree_of = reader(SEARCH), _tables.reader(Tree)


def new_memory(game: Any, workspace: Words, situations: int, threads: int = 1) -> Words:
    """`situations` is a power of two."""
    size = len(tables_of(workspace).position)
    seats, copies = game.seats, np.tile(workspace, threads)
    memory = _tables.pack(Tree(situations, size, seats, seats, copies))
    search = search_of(memory)
    search.workspace_size, search.threads, search.seconds = len(workspace), 1, np.inf
    search.exploration, search.hindsight, search.seat = EXPLORATION, HINDSIGHT, NOBODY
    return memory


def workspaces(memory: Words) -> Any:
    """All threads' workspaces, for Python to read."""
    return tree_of(memory).workspaces.reshape(-1, search_of(memory).workspace_size)


@expanded
def workspace_of(memory: Words, thread: int) -> Words:
    size = search_of(memory).workspace_size
    return tree_of(memory).workspaces[thread * size : (thread + 1) * size]  # type: ignore[no-any-return]


@inlined
def extended(route: Any, move: int) -> Any:
    """A route's hash, after one more move."""
    mixed = unsigned(route) ^ unsigned(route) >> unsigned(29)
    return unsigned(unsigned(mixed + unsigned(move + 1)) * unsigned(MIX))


@inlined
def find_situations(memory: Words, workspace: Words, depth: int) -> bool:
    """Note each careful snake's situation. Returns whether one is new, or there are none."""
    model, is_new, careful = tables_of(workspace), False, 0
    position = model.position
    game = battlesnake_of(position)
    for seat in range(game.seats):
        own, index, seen = snake_at(position, seat), OUT, unsigned(0)
        if own.end == PLAYING and not model.seats[unsigned(seat)].is_careless:
            careful += 1
            for other in range(game.seats):
                snake = snake_at(position, other)
                if snake.end == PLAYING and (
                    game.living <= 2 or distance(position, own.head, snake.head) <= NEAR
                ):
                    seen ^= unsigned(model.seats[unsigned(other)].route)
            index = slot_for(memory, extended(seen, seat), depth)
            is_new |= tree_of(memory).situations[unsigned(index)].chance == UNJUDGED
        model.steps[unsigned(depth), unsigned(seat)].situation = index
    return is_new or not careful


@inlined
def slot_for(memory: Words, hashed: Any, depth: int) -> int:
    """Find a situation in one of its two slots. A new one replaces the older or less visited."""
    situations, now = tree_of(memory).situations, search_of(memory).turn
    index = wide(hashed >> unsigned(40)) & len(situations) - 1
    key = wide(hashed >> unsigned(8) & unsigned(0x3FFFFFFF)) + 1
    first, second = situations[unsigned(index)], situations[unsigned(index ^ 1)]
    if first.key == key or second.key == key:
        return wide(index ^ (first.key != key))
    if first.turn >= now and (second.turn < now or second.visits < first.visits):
        index ^= 1
    new = situations[unsigned(index)]
    new.key, new.turn, new.visits, new.chance = key, now + depth, 0, UNJUDGED
    for move in range(4):
        new.chances[move], new.tries[move], new.priors[move] = 0, 0, 0
    return wide(index)
