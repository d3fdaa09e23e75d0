"""The `general` sensors, which any game offers. They describe a move from the place that it enters.

They tell what is there, and hold no plan: no parity, lane or route. They read only a survey, so
they are compiled once for all games.
"""

from typing import Any

import numpy as np

from snakery.core.compiler.bitboards import count
from snakery.core.compiler.jit import Words, inlined, kernel, unsigned, wide
from snakery.core.compiler.records import record_in
from snakery.core.grid import board_of, sign, stride
from snakery.rules.kernels import Kernels
from snakery.rules.observing.hints import NEVER, Hints
from snakery.rules.observing.regions import (
    nearest_of,
    only,
    open_places,
    region_of,
    territory,
    way_out,
)
from snakery.rules.observing.sensors import GENERAL, Floats, Sense, Sensors
from snakery.rules.observing.survey import (
    BONUS,
    BORDER,
    FOOD,
    NOTES,
    PENALTY,
    PLACES,
    SIDE,
    SURVEY,
    WINDOW,
    survey_of,
    surveyor,
)

RING = {
    "behind left": (-1, -1),
    "left": (0, -1),
    "ahead left": (1, -1),
    "ahead": (1, 0),
    "ahead right": (1, 1),
    "right": (0, 1),
    "behind right": (-1, 1),
}
"""The places round the one that a move enters, by how far ahead and to the right they lie."""
RING_STEPS, SIDES = tuple(RING.values()), ("left", "ahead", "right")

GROUPS = {
    "move": ["fatal", "gain", "growth", "turn"],
    "food": [
        *("nearer to food", "food ahead", "food to the right", "food's side"),
        *("shortest way to food", "food in reach"),
    ],
    "view": [*(f"blocked {way}" for way in RING), *(f"blocked two {way}" for way in SIDES)],
    "ages": [f"body's stay, {way}" for way in SIDES],
    "walls": [*(f"wall {way}" for way in SIDES), "ahead of centre", "right of centre"],
    "touch": ["sides touched", "splits the way", "dead end"],
    "room": [
        *("share of room", "shut in", "wait for an exit", "exit ahead", "exit to the right"),
        *("no tail in reach", "tight squeeze"),
    ],
    "self": ["board filled", "nearly full", "long", "hunger"],
    "restlessness": ["restlessness"],
    "items": ["nearer to bonus", "bonus's side", "nearer to penalty", "growth when long"],
    "rivals": [
        *("longer head near", "shorter head near", "nearer to longer", "nearer to shorter"),
        *("territory", "cramped", "first to food", "lead"),
    ],
}
MOVE, MEAL, VIEW, AGES, WALLS, TOUCH, ROOM, SELF, RESTLESS, ITEMS, RIVALS, COUNT = np.cumsum(
    [0, *map(len, GROUPS.values())]
).tolist()

FATAL_GAIN, SHUT_IN_GAIN = 16, 4
"""The readings of mortal danger are scaled up, so that small mutations cannot outweigh them."""

f32 = np.float32


@kernel
def read_survey(state: Words, scratch: Words, readings: Floats) -> None:
    own = survey_of(scratch)
    for index in range(3 * COUNT):
        readings[index] = 0
    for turn in range(3):
        move, out = (own.heading + turn - 1) & 3, readings[turn * COUNT :]
        if own.safe >> move & 1:
            out[MOVE + 1], out[MOVE + 2], out[MOVE + 3] = own.gain[move], own.growth[move], turn - 1
            read_goals(state, scratch, move, out)
            read_view(scratch, move, out)
            read_self(state, scratch, move, out)
            if own.seats > 1:
                read_rivals(scratch, move, out)
        else:
            out[MOVE] = FATAL_GAIN
    if own.safe:
        read_regions(scratch, readings)


@inlined
def to_local(move: int, right: int, down: int) -> tuple[int, int]:
    """Convert an offset on the board to distances along a move, and to its right."""
    step_x, step_y = stride(move)
    return right * step_x + down * step_y, down * step_x - right * step_y


@inlined
def place_at(scratch: Words, move: int, ahead: int, right: int) -> int:
    """The place at an offset from the one that a move enters."""
    step_x, step_y = stride(move)
    forward, sideways = step_x + step_y * SIDE, step_x * SIDE - step_y
    return wide(survey_of(scratch).head + (ahead + 1) * forward + right * sideways) & PLACES - 1


@inlined
def stay_at(scratch: Words, move: int, ahead: int, right: int) -> int:
    return wide(scratch[unsigned(WINDOW + place_at(scratch, move, ahead, right))])


@inlined
def offset_between(place: int, other: int) -> tuple[int, int]:
    return other % SIDE - place % SIDE, other // SIDE - place // SIDE


@inlined
def food_place(scratch: Words) -> int:
    """The place of the nearest food, or 0, which is on the rim, if it is not in the window."""
    own = survey_of(scratch)
    column, row = own.head % SIDE + own.right[FOOD], own.head // SIDE + own.down[FOOD]
    shows = own.exists[FOOD] and own.thickness == 1 and 0 < column < SIDE and 0 < row < SIDE
    return wide(row * SIDE + column) if shows else 0


@inlined
def read_goals(state: Words, scratch: Words, move: int, out: Floats) -> None:
    board, own = board_of(state), survey_of(scratch)
    if own.exists[FOOD]:
        per_cell = f32(4) / f32(board.width + board.height)
        ahead, right = to_local(move, own.right[FOOD], own.down[FOOD])
        out[MEAL], out[MEAL + 1] = 1 if ahead > 0 else -1, f32(ahead - 1) * per_cell
        out[MEAL + 2], out[MEAL + 3] = f32(right) * per_cell, sign(right)
    if own.exists[BONUS]:
        ahead, right = to_local(move, own.right[BONUS], own.down[BONUS])
        out[ITEMS], out[ITEMS + 1] = 1 if ahead > 0 else -1, sign(right)
    if own.exists[PENALTY]:
        out[ITEMS + 2] = 1 if to_local(move, own.right[PENALTY], own.down[PENALTY])[0] > 0 else -1


@inlined
def read_view(scratch: Words, move: int, out: Floats) -> None:
    own, blocked = survey_of(scratch), 0
    soon = 0 if own.growth[move] > 0 else 1  # After a meal, the tail stays a tick longer.
    for index in range(len(RING_STEPS)):
        is_blocked = stay_at(scratch, move, *RING_STEPS[index]) > soon
        out[VIEW + index], blocked = is_blocked, blocked | is_blocked << index
    for side in range(3):
        ahead, right = RING_STEPS[2 * side + 1]
        stay = stay_at(scratch, move, ahead, right)
        out[VIEW + len(RING_STEPS) + side] = stay_at(scratch, move, 2 * ahead, 2 * right) > soon
        out[AGES + side] = f32(2 * min(stay, own.length) * (stay != BORDER)) / f32(own.length)
        out[WALLS + side] = stay == BORDER
    # Two open sides are joined if the corner between them is open too.
    open_sides = ~blocked & 0b0101010
    ways = count(open_sides) - count(open_sides >> 1 & open_sides << 1 & ~blocked)
    out[TOUCH], out[TOUCH + 1], out[TOUCH + 2] = 2 - count(open_sides), ways > 1, ways == 0


@inlined
def read_self(state: Words, scratch: Words, move: int, out: Floats) -> None:
    board, own = board_of(state), survey_of(scratch)
    if not board.wrap:
        per_half_cell = f32(2) / f32(board.width + board.height)
        ahead, right = to_local(move, 2 * own.x + 1 - board.width, 2 * own.y + 1 - board.height)
        out[WALLS + 3], out[WALLS + 4] = f32(ahead + 2) * per_half_cell, f32(right) * per_half_cell
    covered = min(own.length * own.thickness, board.cells)
    out[SELF] = f32(2 * covered) / f32(board.cells) - f32(1)
    out[SELF + 1] = f32(2) / f32(1 + board.cells - covered)
    out[SELF + 2] = f32(4 * own.length) / f32(own.length + SIDE * own.thickness) - f32(1)
    out[SELF + 3], out[ITEMS + 3] = 4 * own.hunger, out[MOVE + 2] * out[SELF + 2]
    # A hash of the tick, scaled up by hunger, breaks a snake out of an endless loop.
    coin = ((board.ticks & 0x3FFF) ** 2 * 4 + move) * 0x9E3779B1 >> 24 & 1
    out[RESTLESS] = f32(16) * max(f32(0), own.hunger - f32(0.2)) * f32(2 * coin - 1)


@inlined
def read_regions(scratch: Words, readings: Floats) -> None:
    """Read what needs a flood fill, for all the moves at once, as they often share a region."""
    own, free, food = survey_of(scratch), open_places(scratch), food_place(scratch)
    entered = region = free & ~free
    for move in range(4):
        if own.safe >> move & 1 and move != own.heading ^ 2:
            entered |= only(place_at(scratch, move, 0, 0))
    free &= ~only(own.head)
    nearest = nearest_of(entered, food, free) if food else region
    all_room, room, exit_place, wait = count(free | entered), 0, 0, 0
    for turn in range(3):
        move, out = (own.heading + turn - 1) & 3, readings[turn * COUNT :]
        if own.safe >> move & 1:
            place = place_at(scratch, move, 0, 0)
            if not region & only(place):
                region = region_of(place, free)
                room, (exit_place, wait) = count(region), way_out(region, scratch)
            out[MEAL + 4] = bool(nearest & only(place))
            out[MEAL + 5] = bool(region & only(food)) if food else False
            out[ROOM] = f32(2 * room) / f32(all_room) - f32(1)
            out[ROOM + 1] = SHUT_IN_GAIN * (wait + max(0, own.growth[move]) > room)
            out[ROOM + 2] = f32(2 * min(wait, own.length)) / f32(own.length)
            out[ROOM + 5] = SHUT_IN_GAIN * (wait > 1)
            out[ROOM + 6] = f32(SHUT_IN_GAIN * min(wait, room)) / f32(room)
            if 0 < wait < NEVER - 1:
                ahead, right = to_local(move, *offset_between(place, exit_place))
                out[ROOM + 3], out[ROOM + 4] = f32(ahead) / f32(5), f32(right) / f32(5)


@kernel
def read_rivals(scratch: Words, move: int, out: Floats) -> None:
    """A rival that is as long counts as a longer one."""
    own, place = survey_of(scratch), place_at(scratch, move, 0, 0)
    for rival in range(own.rivals):
        ahead, right = to_local(move, *offset_between(place, own.rival_places[rival]))
        steps, kind = abs(ahead) + abs(right), own.rival_is_shorter[rival]
        if steps == 1:
            out[RIVALS + kind] = 2
        out[RIVALS + 2 + kind] += f32(2 if ahead >= 0 else -2) / f32(1 + steps)
    out[RIVALS + 7] = f32(max(-4, min(own.lead, 4))) / f32(4)
    mine, food = territory(place, scratch), food_place(scratch)
    out[RIVALS + 4] = f32(count(mine)) / f32(SIDE) - f32(2)
    out[RIVALS + 5] = f32(4) * max(f32(0), f32(1) - f32(count(mine)) / f32(min(own.length, 32) + 4))
    out[RIVALS + 6] = bool(mine & only(food)) if food else False


class GeneralSensors(Sensors):
    """The `general` sensors belong to no game, so a brain that has them can play any."""

    takes_seat = True

    def __init__(self) -> None:
        super().__init__(read_survey, GROUPS, each_move=True, name=GENERAL, game=None)

    def reader(self, kernels: Kernels, hints: Hints | None) -> Sense:
        survey = surveyor(kernels, hints or Hints())

        @inlined
        def sense(state: Words, seat: int, scratch: Words, readings: Floats) -> int:
            survey(state, scratch, seat)
            read_survey(state, scratch, readings)
            return wide(survey_of(scratch).heading)

        return sense

    def scratch(self, game: Any) -> Words:
        scratch = np.zeros(NOTES + game.width * game.height, np.int32)
        record_in(scratch, SURVEY)["seats"] = game.seats
        return scratch


SENSORS = GeneralSensors()
