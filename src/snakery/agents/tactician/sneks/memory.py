"""The search's memory: its limits and results, a position for each ply, and what it has learnt."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from snakery.core.compiler.jit import Words, expanded, inlined, unsigned, wide
from snakery.core.compiler.packed_arrays import Tables
from snakery.core.compiler.records import layout, reader

SCALE = 256
"""Values are for the searching snek, in meals times this."""
WIN, SURE = 30_000, 20_000
"""A value beyond SURE is a forced result, and is nearer to WIN the sooner it comes."""
UNDECIDED = 1 << 20
MAX_DEPTH, MAX_OPTIONS = 48, 5
EXACT, AT_LEAST, AT_MOST = range(3)
ANY_MOVE = -1
MIX = np.uint64(0x9E3779B97F4A7C15)

SEARCH = layout(
    rng=np.uint64,
    max_nodes=np.int64,
    seconds=np.float64,
    deadline=np.float64,
    nodes=np.int64,
    max_depth=np.int32,
    only_move=np.int32,  # or ANY_MOVE
    seat=np.int32,
    stopped=np.int32,
    position_size=np.int32,
    depth=np.int32,  # the deepest search that was finished; the next two are its results
    value=np.int32,
    move=np.int32,
)
OPTIONS = layout(
    replies=(np.int64, MAX_OPTIONS),  # each is a move for every rival
    moves=(np.int32, MAX_OPTIONS),
    move_count=np.int32,
    reply_count=np.int32,
)
ENTRY = layout(
    key=np.int64,
    value=np.int32,
    depth=np.int8,
    bound=np.int8,
    move=np.int8,  # this and the next are indices into the position's options
    reply=(np.int8, MAX_OPTIONS),
)
"""What the transposition table keeps of a position."""


class SearchTables(NamedTuple):
    entries: Annotated[Any, ENTRY]
    options: Annotated[Any, OPTIONS]
    positions: Annotated[Any, np.int32]
    multipliers: Annotated[Any, np.uint32]
    workspace: Annotated[Any, np.int32]


_tables = Tables(SEARCH, SearchTables)
search_of, tables_of = reader(SEARCH), _tables.reader(SearchTables)


def new_memory(workspace: Words, position_size: int, entries: int) -> Words:
    """`entries` is a power of two."""
    size = -(-position_size // 16) * 16
    multipliers = np.random.default_rng(0).integers(1 << 32, size=size, dtype=np.uint32) | 1
    plies = MAX_DEPTH + 1
    memory = _tables.pack(SearchTables(entries, plies, plies * size, multipliers, workspace))
    search = search_of(memory)
    search.position_size, search.max_depth, search.only_move = size, MAX_DEPTH, ANY_MOVE
    search.max_nodes, search.seconds = 1 << 62, np.inf
    return memory


@expanded
def position_at(memory: Words, ply: int) -> Words:
    size = search_of(memory).position_size
    return tables_of(memory).positions[ply * size : (ply + 1) * size]  # type: ignore[no-any-return]


@inlined
def key_of(memory: Words, position: Words, size: int) -> int:
    """A hash of the position and the seat, as a sum of products so that it vectorises."""
    multipliers, total = tables_of(memory).multipliers, unsigned(search_of(memory).seat)
    for index in range(size):
        word = np.uint32(position[unsigned(index)])
        total += unsigned(word) * unsigned(multipliers[unsigned(index)])
    return wide(unsigned(unsigned(total) * unsigned(MIX)) >> unsigned(1))


@expanded
def entry_for(memory: Words, key: int) -> Any:
    """Another position may hold this slot, so check its key."""
    entries = tables_of(memory).entries
    return entries[key >> 40 & len(entries) - 1]
