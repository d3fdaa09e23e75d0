"""The weights that steer the planner. They decide how soon it wins, but never whether it does."""

import functools
import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FILE = Path(__file__).with_name("weights.json")

NAMES = (
    "slack",  # how early, in sides of the board, a loop may be closed
    # The cost of a step.
    "step",
    "hug",  # for each open neighbour
    "hug_span",  # the share of the body, from the tail, that is too short-lived to hug
    "hug_wall",  # what hugging a wall is worth, where the newest segment is worth 1
    "rim",  # for being far from the middle
    "outskirts",  # for being far from the free space
    "log_hole",  # for each tick that a hole will last
    # The cost of the position after a meal.
    "reach",  # mean steps to a free cell
    "reach_squared",
    "edge_short",  # the body's outline over the next eighth, half and whole of its length
    "edge_half",
    "edge_whole",
    "wall_half",  # its contact with walls
    "wall_whole",
    "hole_life",
    "spread_soon",  # how scattered the free space is
    "spread_late",
    "free_rim",  # how much of it lies far from the middle
    # The opening.
    "opening",  # the length at which it ends, in sides of the board
    "stray",  # for each segment off the lanes
)

Trends = NDArray[np.float64]
"""There is a row (a, b) for each name. The weight is a + b * (2 * fill - 1)."""


def load(file: Path) -> dict[int, Trends]:
    """The weights in a file, by the side of the board that they are for."""
    boards = json.loads(file.read_text(encoding="utf-8"))
    return {int(side): np.array([named[name] for name in NAMES]) for side, named in boards.items()}


@functools.cache
def for_side(side: float) -> Trends:
    """The weights for any board: interpolated between the tuned sides, and constant beyond them."""
    tuned = load(FILE)
    shares = [np.interp(side, list(tuned), one_hot) for one_hot in np.eye(len(tuned))]
    return np.tensordot(shares, list(tuned.values()), axes=1)
