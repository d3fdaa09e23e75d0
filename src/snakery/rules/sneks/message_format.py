"""The form of a sighting, which bots read without Numba.

It is 32-bit words: the parts included, the snek's life number, vx, vy, where the body, the food
and the occupied cells end, and then those three lists of spots. The nearest food is first.

A briefing is what a bot is sent: a sighting that lists cell numbers in place of spots, and then a
summary. The summary is the free cells up, right, down and left, and the number of the nearest
food's cell or -1. It spares most bots the work of building sets.

The extras come just before the summary, if they are asked for and the contest allows them: the
tick, the cell that each action leads to or -1, and the rivals in sight. A rival is its
seat, whether it lives, whether its head is in sight, vx, vy, a count, and its cells from the tail.
"""

BODY, FOODS, OCCUPIED, EXTRAS = 1, 2, 4, 8
TICK, LANDINGS, FIRST_RIVAL, RIVAL_HEADER = 0, 1, 6, 6
HEADER = 7
SUMMARY, NEAREST_FOOD = 5, 4

SPOT_ROW = 1 << 12
SPOT_BIAS = SPOT_ROW * (SPOT_ROW + 1) // 2


def cell_number(x: int, y: int, columns: int, rows: int) -> int:
    """Count the offsets that a board has from its bottom left, so that they can index a list."""
    return (y + rows // 2) * (columns | 1) + x + columns // 2


def unpack_spot(spot: int) -> tuple[int, int]:
    y, x = divmod(spot, SPOT_ROW)
    return x - SPOT_ROW // 2, y - SPOT_ROW // 2
