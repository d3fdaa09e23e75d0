"""From a learner's action to a move, and from the safe moves to its mask of actions."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from snakery.core.compiler.jit import Words, expanded, inlined, kernel
from snakery.core.moves import MAINTAIN
from snakery.rules.observing.workspace import options_of

Masks = NDArray[np.int8]


def choices_in(game: Any) -> int:
    """How many absolute actions a learner has."""
    return MAINTAIN + 1 if game.has_momentum else MAINTAIN


def whole(action: Any) -> int:
    """Raises TypeError for anything but an integer, or an array of no dimensions that holds one."""
    if action is True or action is False:
        raise TypeError
    return operator.index(action)


@expanded
def turned(heading: int, action: int) -> int:
    """The move for a relative action: left, straight or right."""
    return (heading + action - 1) & 3


@kernel
def move_for(workspace: Words, heading: int, action: int) -> int:
    return turned(heading, action) if options_of(workspace).relative else action


@inlined
def write_mask(workspace: Words, heading: int, safe_moves: int, mask: Masks) -> None:
    """There are three to five actions. Where none is safe, all are allowed: a sampler needs one."""
    if options_of(workspace).relative:
        safe_moves = (safe_moves | safe_moves << 4) >> ((heading - 1) & 3) & 7
    bits = safe_moves or -1
    mask[0], mask[1], mask[2] = bits & 1, bits >> 1 & 1, bits >> 2 & 1
    if len(mask) > 3:
        mask[3] = bits >> 3 & 1
    if len(mask) > 4:
        mask[4] = bits >> 4 & 1
