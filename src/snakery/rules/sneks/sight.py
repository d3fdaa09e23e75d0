"""The form of a sighting, which bots read without Numba.

It is 32-bit words: the parts included, the snek's life number, vx, vy, where the body, the food
and the occupied cells end, and then those three lists of spots. The nearest food is first.
"""

BODY, FOODS, OCCUPIED = 1, 2, 4
HEADER = 7

SPOT_ROW = 1 << 12
SPOT_BIAS = SPOT_ROW * (SPOT_ROW + 1) // 2


def pack_spot(x: int, y: int) -> int:
    return SPOT_BIAS + y * SPOT_ROW + x


def unpack_spot(spot: int) -> tuple[int, int]:
    y, x = divmod(spot, SPOT_ROW)
    return x - SPOT_ROW // 2, y - SPOT_ROW // 2
