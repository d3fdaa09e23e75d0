"""Sensors that describe one move, as seen from the cell that it enters, facing its way."""

import numpy as np

from snakery.brains.sensors.base import Floats
from snakery.brains.sensors.geometry import nearest_apple, place, sign, stride
from snakery.core.grid import GRID
from snakery.core.jit import Words, inlined
from snakery.rules.classic.state import classic_of, segment, vacated_in

AROUND = ("left", "ahead left", "ahead", "ahead right", "right")
GROUPS = {
    "move": ["fatal", "meal", "turn", "tailcell"],
    "food": ["closer", "fs", "ss", "f", "s", "d"],
    "foodnear": ["fn", "sn"],
    "foodparity": ["a", "b"],
    "tail": ["f", "s", "d"],
    "blocked": [f"blocked {w}" for w in AROUND],
    "age": [f"age {w}" for w in AROUND],
    "walls": ["l", "a", "r"],
    "rays": ["l", "a", "r"],
    "body": ["fill", "hunger"],
    "end": ["end"],
    "parity": ["lane", "next"],
    "wallparity": ["lane", "next"],
    "lasting": [f"l {w}" for w in AROUND],
    "split": ["l", "r", "soon"],
}
WALL = 1 << 30
f32 = np.float32


@inlined
def wait(state: Words, x: int, y: int) -> int:
    game = classic_of(state)
    if not (0 <= x < game.width and 0 <= y < game.height):
        return WALL
    return vacated_in(state, y * game.width + x)


@inlined
def read(state: Words, move: int, out: Floats) -> None:
    game = classic_of(state)
    ax, ay = stride(move)
    rx, ry = -ay, ax
    x, y = place(state, game.head)
    x += ax
    y += ay
    here = wait(state, x, y)
    if here > 1:
        for i in range(len(out)):
            out[i] = 0
        out[0] = 4
        return
    meal = state[GRID + y * game.width + x] < 0
    out[0] = 0
    out[1] = meal
    out[2] = ((move - game.heading + 1) & 3) - 1
    out[3] = here
    scale = f32(2) / f32(game.width + game.height)
    fx, fy = place(state, nearest_apple(state))
    f, s = (fx - x) * ax + (fy - y) * ay, (fx - x) * rx + (fy - y) * ry
    d = abs(f) + abs(s)
    out[4] = 1 if f >= 0 else -1
    out[5] = sign(f)
    out[6] = sign(s)
    out[7] = f32(f) * scale
    out[8] = f32(s) * scale
    out[9] = f32(d) * scale
    out[10] = f32(1) / f32(1 + abs(f))
    out[11] = f32(1) / f32(1 + abs(s))
    out[12] = 2 * ((fx * ax + fy * ay + (ax + ay < 0)) & 1) - 1
    out[13] = 2 * ((fx * rx + fy * ry + (rx + ry < 0)) & 1) - 1
    tx, ty = place(state, segment(state, game.length - 1))
    f, s = (tx - x) * ax + (ty - y) * ay, (tx - x) * rx + (ty - y) * ry
    out[14] = sign(f)
    out[15] = sign(s)
    out[16] = f32(abs(f) + abs(s)) * scale
    around = (
        wait(state, x - rx, y - ry),
        wait(state, x - rx + ax, y - ry + ay),
        wait(state, x + ax, y + ay),
        wait(state, x + rx + ax, y + ry + ay),
        wait(state, x + rx, y + ry),
    )
    per = f32(1) / f32(game.length)
    for i in range(5):
        t = around[i]
        out[17 + i] = t > 2 - meal
        out[22 + i] = f32(t if t != WALL else 0) * per
        out[40 + i] = min(f32(1), f32(max(0, t - d - 1)) * scale) if t != WALL else f32(0)
    for i in range(3):
        out[27 + i] = around[2 * i] == WALL
        sx, sy = (ax, ay) if i == 1 else (rx * (i - 1), ry * (i - 1))
        n = 1
        while wait(state, x + n * sx, y + n * sy) <= n + 1:
            n += 1
        out[30 + i] = f32(n - 1) * scale
    out[33] = f32(game.length) / f32(game.cells)
    out[34] = f32(game.hunger) / f32(game.cells)
    out[35] = f32(2) / f32(1 + game.cells - game.length)
    out[36] = 2 * ((x * rx + y * ry + (rx + ry < 0)) & 1) - 1
    out[37] = 2 * ((x * ax + y * ay + (ax + ay < 0)) & 1) - 1
    out[38] = 2 * ((x * rx + y * ry + (rx + ry < 0) * (game.width - 1)) & 1) - 1
    out[39] = 2 * ((x * ax + y * ay + (ax + ay < 0) * (game.width - 1)) & 1) - 1
    out[45] = around[0] <= 2 and max(around[1], around[2]) > 2
    out[46] = around[4] <= 2 and max(around[3], around[2]) > 2
    out[47] = min(around[0], around[2], around[4]) > 2 - meal
