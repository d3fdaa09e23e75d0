"""What the search asks of a game. A position is a state, and a workspace is the model's own memory.

Values are for the searching snake, in log-odds of winning times SCALE.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from snakery.core.compiler.jit import Words
from snakery.core.compiler.records import layout

SCALE = 256
WIN, SURE = 30_000, 20_000
"""A value beyond SURE is a forced result, and is nearer to WIN the sooner it comes."""
DRAW = -SCALE
"""If a draw were worth 0, two equal snakes would take one as soon as they could."""
UNDECIDED = 1 << 20

MAX_OPTIONS, MAX_REPLIES = 5, 9
OPTIONS = layout(
    replies=(np.int64, MAX_REPLIES),  # each is a move for every rival, packed as the model likes
    moves=(np.int32, MAX_OPTIONS),
    penalties=(np.int32, MAX_OPTIONS),  # at the root, by move; the search sets them
    move_count=np.int32,
    reply_count=np.int32,
)


class Model(NamedTuple):
    set_root: Callable[[Words, int, bool, Words, Words], bool]
    """`set_root(state, seat, wants_value, position, workspace)` writes what that seat may know of
    the game. It returns whether to play boldly, which bends the values, so never if one is wanted.
    """
    size: Callable[[Words], int]
    """`size(position)` counts the words that are in use."""
    list_options: Callable[[Words, Words, Any], None]
    """`list_options(position, workspace, options)` lists at least one move and one reply."""
    play: Callable[[Words, Words, int, int], int]
    """`play(position, workspace, move, reply)` returns WIN, DRAW, -WIN or UNDECIDED."""
    evaluate: Callable[[Words, Words], int]
    """`evaluate(position, workspace)` estimates the value, within SURE."""


class Setup(NamedTuple):
    """A model for one game and its settings."""

    model: Model
    position_size: int
    workspace: Words
    explain: Callable[[list[Words], Words], tuple[tuple[int, ...], dict[int, tuple[int, ...]]]]
    """`explain(line, workspace)` takes the positions from the root on. It returns the cells that
    the snake enters, and those that each seat controls at the root."""
    node_cost: int = 1
    """How many of an agent's `nodes` each position counts for, so that a move takes as long."""
    plan_within: Callable[[Words, int], None] = lambda workspace, nodes: None
    """`plan_within(workspace, nodes)` lets `set_root` do less for an agent with few `nodes`."""
    gives_chances: bool = True
    """If not, its values are SCALE times a unit of its own, and are shown in that unit."""
