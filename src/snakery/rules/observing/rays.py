"""The 22 ray sensors that each game reads in its own way: their labels, places and geometry."""

from snakery.core.compiler.jit import kernel
from snakery.core.moves import DOWN, LEFT, RIGHT, UP
from snakery.rules.observing.sensors import Floats

RAYS = ("up-left", "up", "up-right", "left", "right", "down-left", "down", "down-right")
GROUPS = {
    "food": [f"food {ray}" for ray in RAYS],
    "body": [f"body {ray}" for ray in RAYS],
    "approach": ["nearing food in x", "nearing food in y"],
    "walls": ["wall above", "wall to the right", "wall below", "wall to the left"],
}
LABELS = tuple(label for group in GROUPS.values() for label in group)
FOOD, BODY, APPROACH, WALLS = 0, 8, 16, 18


def ray_bit_in_python(right: int, down: int) -> int:
    """The bit of the ray that passes through this offset, or 0 if none does."""
    straight, diagonal = (right == 0) != (down == 0), abs(right) == abs(down) != 0
    compass = 3 * ((down > 0) - (down < 0)) + (right > 0) - (right < 0) + 4
    return 1 << compass - (compass > 4) if straight or diagonal else 0


ray_bit = kernel(ray_bit_in_python)


@kernel
def note_wall(right: int, down: int, across: int, along: int, out: Floats) -> None:
    """Keep a wall's distance if it lies straight up, right, down or left, and is the nearest."""
    if (right == 0) != (down == 0):
        side = (RIGHT if right > 0 else LEFT) if right else (DOWN if down > 0 else UP)
        room = (abs(right + down) - 1) / (across if right else along)
        out[WALLS + side] = min(out[WALLS + side], room)


@kernel
def write_rays(food: int, body: int, out: Floats) -> None:
    for ray in range(len(RAYS)):
        out[FOOD + ray], out[BODY + ray] = food >> ray & 1, body >> ray & 1
