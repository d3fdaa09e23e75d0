"""The Sneks games' answers to what shared code asks of any game."""

from snakery.core.compiler.jit import Words, inlined, kernel, wide
from snakery.core.end_reasons import ENDS, LIMIT, PLAYING
from snakery.core.grid import NOWHERE, distance, is_open, neighbour
from snakery.core.moves import MAINTAIN
from snakery.rules.candidate_moves import FAR, SPARE_ROOM, offer, start_choosing
from snakery.rules.kernels import Kernels
from snakery.rules.sneks.motion import accelerate, next_stride
from snakery.rules.sneks.placing import deal
from snakery.rules.sneks.state import CAUSES, entity_at, offset_of, sneks_of
from snakery.rules.sneks.step import advance, comes_back
from snakery.rules.sneks.vision import nearest_food

END_OF_CAUSE = tuple(ENDS.index(cause if cause in ENDS else "fault") for cause in CAUSES)
SHOWN_MEASURES = ("Length", "Distance", "Age")
RUNWAY = 6
"""With no food to go for, the baselines prefer a way that is clear for this many more cells."""


@kernel
def snake(state: Words, seat: int) -> tuple[int, int, int]:
    snek = entity_at(state, offset_of(state, seat))
    heading = next_stride(snek.vx, snek.vy)[0] if snek.vx or snek.vy else wide(snek.facing)
    return wide(snek.head), heading, wide(snek.length)


@kernel
def status(state: Words, seat: int) -> tuple[int, float, int]:
    """The true score is known only at the end, so this gives the measure that views show."""
    game, snek = sneks_of(state), entity_at(state, offset_of(state, seat))
    end = LIMIT if game.over else PLAYING
    if snek.ended and not comes_back(state, snek):
        end = END_OF_CAUSE[snek.cause]
    measures = float(snek.size), snek.distance, float(snek.steps)
    return end, measures[game.shown_measure], wide(snek.meals)


@kernel
def crashes(state: Words, seat: int) -> int:
    return wide(entity_at(state, offset_of(state, seat)).crashes)


@kernel
def safe_moves(state: Words, seat: int) -> int:
    """The actions after which a snek's way is clear, as far as it can see."""
    snek, moves = entity_at(state, offset_of(state, seat)), 0
    for action in range(0 if snek.ended or snek.length == 0 else MAINTAIN + 1):
        moves |= (landing(state, seat, action) != NOWHERE) << action
    return moves


@inlined
def landing(state: Words, seat: int, action: int) -> int:
    """Where an action takes a snek's head, or NOWHERE if it sees something in the way."""
    snek = entity_at(state, offset_of(state, seat))
    vx, vy = accelerate(state, snek.vx, snek.vy, action)
    cell, _, flown = _fly(state, snek.head, vx, vy, abs(vx) + abs(vy))
    return cell if flown == abs(vx) + abs(vy) else NOWHERE


@kernel
def rate_moves(state: Words, memory: Words, seat: int) -> int:
    """It looks no further than a bot's vision reaches."""
    snek = entity_at(state, offset_of(state, seat))
    start_choosing(memory, 2 * snek.length + SPARE_ROOM, sneks_of(state).vision - 1)
    if snek.ended or snek.length == 0:
        return MAINTAIN
    food = nearest_food(state, snek.head)
    for action in range(MAINTAIN + 1):
        vx, vy = accelerate(state, snek.vx, snek.vy, action)
        if action != MAINTAIN and vx == snek.vx and vy == snek.vy:
            continue
        speed = abs(vx) + abs(vy)
        cell, side, clear = _fly(state, snek.head, vx, vy, speed)
        if clear < speed:
            continue
        if food == NOWHERE:
            cost = -2 * speed - _fly(state, snek.head, vx, vy, speed + RUNWAY)[2]
        else:
            cost = distance(state, cell, food)
        offer(memory, action, cell, side if speed == 1 else FAR, cost)
    return MAINTAIN


@kernel
def _fly(state: Words, cell: int, vx: int, vy: int, steps: int) -> tuple[int, int, int]:
    """Hold a velocity for `steps` cells, or until blocked: the last cell, its side, cells flown."""
    side, left_x, left_y = FAR, vx, vy
    if vx == 0 and vy == 0:
        return cell, side, 0
    for flown in range(steps):
        side, left_x, left_y = next_stride(left_x, left_y)
        cell = neighbour(state, cell, side)
        if flown + 1 < sneks_of(state).vision and not is_open(state, cell):
            return cell, side, flown
        if left_x == 0 and left_y == 0:
            left_x, left_y = vx, vy
    return cell, side, steps


KERNELS = Kernels(
    deal, advance, snake, status, safe_moves, nearest_food, crashes, rate_moves=rate_moves
)
