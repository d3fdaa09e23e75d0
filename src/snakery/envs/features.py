"""Observations of a few numbers: the sensors of evolved brains, and their like for other games."""

import functools
from typing import Any

import numpy as np

from snakery.brains.sensors import rays, sensors_named
from snakery.brains.sensors.geometry import sign, stride
from snakery.brains.sensors.rays import APPROACH, BODY, FOOD, RAYS, WALLS, ray_bit
from snakery.core.grid import NOWHERE, offset
from snakery.core.jit import Words, kernel, variant
from snakery.core.moves import DOWN, LEFT, RIGHT, UP
from snakery.envs.charts import Floats, point
from snakery.envs.desk import desk_of
from snakery.envs.families import Observe
from snakery.envs.families.serpent import hunger
from snakery.envs.families.sneks import BODY_END, EVERYTHING, FOOD_END, OCCUPIED_END, unpack_spot
from snakery.errors import InputError
from snakery.rules.classic.state import classic_of
from snakery.rules.serpent.settings import BONUS
from snakery.rules.serpent.state import ITEM_SIZE, anchor, book_at, item_at, serpent_of
from snakery.rules.sneks.senses import sense
from snakery.rules.sneks.sight import HEADER
from snakery.rules.sneks.state import ENTITY_SIZE, entity_at, sneks_of

CLASSROOM = tuple(label for group in rays.GROUPS.values() for label in group)
OWN = len(CLASSROOM)
TURNS = ("left", "straight", "right")
UNBOUNDED = float(np.finfo(np.float32).max)


def features_for(family: str, name: str) -> tuple[Observe, tuple[str, ...], float]:
    """The kernel, a name for each number that it writes, and how large those can be."""
    sensors = sensors_named(name)
    if family == "classic":
        labels = tuple(sensors.labels)
        if sensors.each_move:
            labels = tuple(f"{turn}: {label}" for turn in TURNS for label in labels)
        return _classic_features(name), labels, 1 if name == "rays" else UNBOUNDED
    if name != "rays":
        raise InputError(f"The {name} sensors read only classic games: leave out sensors.")
    if family == "serpent":
        return serpent_features, (*CLASSROOM, "thickness", "hunger"), 1
    labels = tuple(one.replace("body", "obstacle").replace("wall", "room") for one in CLASSROOM)
    return sneks_features, (*labels, "speed right", "speed up"), 1


@functools.cache
def _classic_features(name: str) -> Observe:
    sensors = sensors_named(name)
    read, count, passes = sensors.read, len(sensors), len(TURNS) if sensors.each_move else 1

    def features(state: Words, desk: Words, seat: int, out: Floats) -> None:
        for turn in range(passes):
            move = (classic_of(state).heading + turn - passes // 2) & 3
            read(state, move, out[turn * count : (turn + 1) * count])

    return variant(features, name)


@kernel
def serpent_features(state: Words, desk: Words, seat: int, out: Floats) -> None:
    """Rays are as wide as the head. Food includes the bonus, and walls include hazards."""
    game = serpent_of(state)
    x, y = point(state, desk, game.head)
    reach, width, height = game.thickness - 1, game.width, game.height
    out[WALLS + UP] = 1 if game.wrap else y / height
    out[WALLS + RIGHT] = 1 if game.wrap else max(0, width - 1 - x - reach) / width
    out[WALLS + DOWN] = 1 if game.wrap else max(0, height - 1 - y - reach) / height
    out[WALLS + LEFT] = 1 if game.wrap else x / width
    food, body, least = 0, 0, game.cells
    step_x, step_y = stride(game.heading)
    for slot in range(game.item_count):
        item = item_at(state, game.items + slot * ITEM_SIZE)
        if item.cell == NOWHERE:
            continue
        right, down = offset(state, game.head, item.cell)
        right, down = _beyond(right, 0, reach), _beyond(down, 0, reach)
        if item.kind > BONUS:
            _note_wall(right, down, width, height, out)
            continue
        food |= ray_bit(right, down)
        if abs(right) + abs(down) < least:
            least = abs(right) + abs(down)
            out[APPROACH], out[APPROACH + 1] = step_x * sign(right), step_y * sign(down)
    for index in range(1, game.length - game.stacked):
        right, down = offset(state, game.head, anchor(state, index))
        body |= ray_bit(_beyond(right, -reach, reach), _beyond(down, -reach, reach))
    _write_rays(food, body, out)
    out[OWN], out[OWN + 1] = game.thickness / book_at(state, game.book).max_thickness, hunger(state)


@kernel
def sneks_features(state: Words, desk: Words, seat: int, out: Floats) -> None:
    """From a bot's sighting. Room is the free cells that it sees that way, over its vision."""
    game, sighting = sneks_of(state), desk_of(desk).scratch
    snek = entity_at(state, game.entities + seat * ENTITY_SIZE)
    sense(state, seat, EVERYTHING, sighting)
    for side in range(4):
        out[WALLS + side] = 1
    food, obstacles, vision = 0, 0, max(1, game.vision)
    for index in range(HEADER, sighting[OCCUPIED_END]):
        right, up = unpack_spot(sighting[index])
        if sighting[BODY_END] <= index < sighting[FOOD_END]:
            food |= ray_bit(right, -up)
        else:
            obstacles |= ray_bit(right, -up)
            _note_wall(right, -up, vision, vision, out)
    _write_rays(food, obstacles, out)
    if sighting[BODY_END] < sighting[FOOD_END]:
        right, up = unpack_spot(sighting[sighting[BODY_END]])
        out[APPROACH], out[APPROACH + 1] = sign(snek.vx * right), sign(snek.vy * up)
    fastest = max(game.axis_limit, abs(game.start_vx), abs(game.start_vy))
    out[OWN], out[OWN + 1] = snek.vx / fastest, snek.vy / fastest


@kernel
def _beyond(steps: int, low: int, high: int) -> int:
    return steps - min(max(steps, low), high)


@kernel
def _note_wall(right: int, down: int, across: int, along: int, out: Any) -> None:
    """If it lies straight up, right, down or left, and is the nearest that way so far."""
    if (right == 0) != (down == 0):
        side = (RIGHT if right > 0 else LEFT) if right else (DOWN if down > 0 else UP)
        room = (abs(right + down) - 1) / (across if right else along)
        out[WALLS + side] = min(out[WALLS + side], room)


@kernel
def _write_rays(food: int, body: int, out: Floats) -> None:
    for ray in range(len(RAYS)):
        out[FOOD + ray], out[BODY + ray] = food >> ray & 1, body >> ray & 1
