"""The memory of `fsm`: the board and path being explored, and the histogram of futures."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from snakery.core.compiler.jit import Words
from snakery.core.compiler.packed_arrays import Tables
from snakery.core.compiler.records import layout, reader

WALL = 1 << 30
"""The number of the cell that stands for every wall: the tail never gets that far."""

HEADER = layout(
    rng=np.uint64,
    floods=np.int64,  # counts the flood fills, so that `seen` needs no clearing
    depth=np.int32,
    final_only=np.int32,
    safe=np.int32,
    bulk=np.int32,  # how many of a path's last moves may be counted without walking them
    length=np.int32,  # of the real snake
    free_cells=np.int32,  # cells with neither snake nor apple
    surplus=np.int32,  # apples beyond the game's `foods`, which are not replaced
    bins_used=np.int32,  # rows of `used_bins` in use
)
PATH_STEP = layout(
    cell=np.uint32,
    heading=np.int32,
    turns_left=np.int32,
    meals=np.int32,
    history=np.int32,  # a bit for each move so far, set if it was a meal
    was=np.int32,  # the cell's number before this step
    apple=np.int32,  # the apple that was sampled on arriving here
    apple_was=np.int32,
    sees_tail=np.int32,  # whether a way to the tail is known
)


class Tree(NamedTuple):
    beside: Annotated[Any, (np.uint32, 4)]
    numbers: Annotated[Any, np.int32]  # as `number_cells` writes them
    path: Annotated[Any, PATH_STEP]  # by time
    path_counts: Annotated[Any, (np.int64, 2)]  # the paths to each cell, at even and odd times


class Flood(NamedTuple):
    seen: Annotated[Any, np.int64]  # the last flood fill that reached each cell
    queue: Annotated[Any, np.uint32]


class Histogram(NamedTuple):
    counts: Annotated[Any, np.int64]  # paths, by their history or their number of meals
    used_bins: Annotated[Any, np.int32]  # the indices of the counts that are not zero
    survivors: Annotated[Any, np.int64]  # by first move
    entropies: Annotated[Any, np.float64]


TABLES = Tables(HEADER, Tree, Flood, Histogram)
header_of, tree_of = reader(HEADER), TABLES.reader(Tree)
flood_of, histogram_of = TABLES.reader(Flood), TABLES.reader(Histogram)


def new_memory(beside: Any, depth: int) -> Words:
    cells, histories = len(beside), 1 << depth
    memory = TABLES.pack(
        Tree(beside, numbers=cells + 1, path=depth + 1, path_counts=cells),
        Flood(seen=cells + 1, queue=cells + 2),
        Histogram(counts=histories, used_bins=histories, survivors=4, entropies=4),
    )
    tree_of(memory).numbers[cells] = WALL
    return memory
