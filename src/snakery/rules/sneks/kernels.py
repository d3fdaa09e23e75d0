"""The Sneks games' answers to what shared code asks of any game."""

import math

from snakery.core.compiler.jit import Words, inlined, kernel, unsigned, wide
from snakery.core.end_reasons import ENDS, LIMIT, PLAYING
from snakery.core.grid import (
    GRID,
    NOWHERE,
    distance,
    neighbour,
    offset,
    row_of,
    shifted,
    stride,
    wrapped_neighbours,
)
from snakery.core.moves import MAINTAIN
from snakery.rules.batch_loops import Numbers
from snakery.rules.candidate_moves import FAR, SPARE_ROOM, heeds_cost, offer, start_choosing
from snakery.rules.kernels import Kernels
from snakery.rules.sneks.motion import accelerate, next_stride
from snakery.rules.sneks.placing import deal
from snakery.rules.sneks.scoring import MEASURES
from snakery.rules.sneks.state import (
    CAUSES,
    FAULT,
    entity_of,
    is_claimed,
    sneks_of,
)
from snakery.rules.sneks.step import advance, comes_back
from snakery.rules.sneks.vision import nearest_food

END_OF_CAUSE = tuple(ENDS.index(cause if cause in ENDS else "fault") for cause in CAUSES)
SHOWN_MEASURES = ("Length", "Distance", "Age")
LENGTH, DISTANCE = range(2)
CRASHES = MEASURES.index("crashes")
RUNWAY = 6
"""With no food to go for, the baselines prefer a way that is clear for this many more cells."""


@inlined
def snake(state: Words, seat: int) -> tuple[int, int, int]:
    snek = entity_of(state, seat)
    heading = next_stride(snek.vx, snek.vy)[0] if snek.vx | snek.vy else wide(snek.facing)
    return wide(snek.head), heading, wide(snek.length)


@inlined
def status(state: Words, seat: int) -> tuple[int, float, int]:
    """The true score is known only at the end, so this gives the measure that views show."""
    game, snek = sneks_of(state), entity_of(state, seat)
    end = LIMIT if game.over else PLAYING
    if snek.ended and not comes_back(state, snek):
        end = END_OF_CAUSE[snek.cause]
    whole = snek.size if game.shown_measure == LENGTH else snek.steps
    return end, snek.distance if game.shown_measure == DISTANCE else float(whole), wide(snek.meals)


@kernel
def add_scores(states: Words, weights: Numbers, scores: Numbers) -> None:
    """The totals of `scoring.normalize_game`, for each seat of many games."""
    for game in range(len(states)):
        for measure in range(len(weights)):
            worst, best = math.inf, -math.inf
            for seat in range(scores.shape[1] if weights[measure] else 0):
                value, counts = _merit(states[game], seat, measure)
                if counts:
                    worst, best = min(worst, value), max(best, value)
            for seat in range(scores.shape[1] if weights[measure] else 0):
                value, counts = _merit(states[game], seat, measure)
                if counts:
                    share = (value - worst) / max(1.0, best - worst)
                    scores[game, seat] += weights[measure] * share


@inlined
def _merit(state: Words, seat: int, measure: int) -> tuple[float, bool]:
    """One of `scoring.MEASURES`, signed so that more is better, and whether it counts."""
    snek = entity_of(state, seat)
    values = 1.0 * snek.steps, -1.0 * snek.crashes, 1.0 * snek.size, snek.distance
    return values[measure], measure != CRASHES or snek.deaths[FAULT] == 0


@inlined
def crashes(state: Words, seat: int) -> int:
    return wide(entity_of(state, seat).crashes)


@inlined
def safe_moves(state: Words, seat: int) -> int:
    """The actions after which a snek's way is clear, as far as it can see."""
    snek = entity_of(state, seat)
    if snek.ended or snek.length == 0:
        return 0
    if not sneks_of(state).all_walk or sneks_of(state).vision < 2:
        return _safe_flights(state, seat)
    up, right, down, left = wrapped_neighbours(state, snek.head)
    taken = is_claimed(state, up) | is_claimed(state, right) << 1 | is_claimed(state, down) << 2
    moves = (taken | is_claimed(state, left) << 3) ^ 15
    return moves | (moves >> next_stride(snek.vx, snek.vy)[0] & 1) << MAINTAIN


@kernel
def _safe_flights(state: Words, seat: int) -> int:
    moves = 0
    for action in range(MAINTAIN + 1):
        moves |= (landing(state, seat, action) != NOWHERE) << action
    return moves


@inlined
def landing(state: Words, seat: int, action: int) -> int:
    """Where an action takes a snek's head, or NOWHERE if it sees something in the way."""
    snek = entity_of(state, seat)
    vx, vy = accelerate(state, snek.vx, snek.vy, action)
    is_clear = _clear_cells(state, snek.head, vx, vy, abs(vx) + abs(vy)) == abs(vx) + abs(vy)
    return shifted(state, snek.head, vx, -vy) if is_clear else NOWHERE


@inlined
def rate_moves(state: Words, memory: Words, seat: int) -> int:
    """Offer the baseline agents their moves, looking no further than a bot can see."""
    snek = entity_of(state, seat)
    start_choosing(memory, 2 * snek.length + SPARE_ROOM, sneks_of(state).vision - 1)
    if snek.ended or snek.length == 0:
        return MAINTAIN
    food = nearest_food(state, snek.head) if heeds_cost(memory) else NOWHERE
    runway = RUNWAY if food == NOWHERE and heeds_cost(memory) else 0
    if sneks_of(state).all_walk and not runway:
        _rate_steps(state, memory, seat, food)
    else:
        _rate_flights(state, memory, seat, food, runway)
    return MAINTAIN


@inlined
def _rate_steps(state: Words, memory: Words, seat: int, food: int) -> None:
    """Offer the moves in the same order as `_rate_flights`, which puts straight on last."""
    game, (head, heading, _), safe = sneks_of(state), snake(state, seat), safe_moves(state, seat)
    to_right, to_down = (0, 0) if food == NOWHERE else offset(state, head, food)
    for nth in range(4):
        side = nth + (nth >= heading) if nth < 3 else heading
        if safe >> side & 1:
            across, along = abs(to_right - stride(side)[0]), abs(to_down - stride(side)[1])
            cost = min(across, game.width - across) + min(along, game.height - along)
            offer(memory, side if nth < 3 else MAINTAIN, neighbour(state, head, side), side, cost)


@inlined
def _rate_flights(state: Words, memory: Words, seat: int, food: int, runway: int) -> None:
    snek = entity_of(state, seat)
    for action in range(MAINTAIN + 1):
        vx, vy = accelerate(state, snek.vx, snek.vy, action)
        if action != MAINTAIN and vx == snek.vx and vy == snek.vy:
            continue
        speed = abs(vx) + abs(vy)
        clear = _clear_cells(state, snek.head, vx, vy, speed + runway) if speed else 0
        if clear >= speed:
            cell = shifted(state, snek.head, vx, -vy)
            cost = -2 * speed - clear if food == NOWHERE else distance(state, cell, food)
            offer(memory, action, cell, next_stride(vx, vy)[0] if speed == 1 else FAR, cost)


@inlined
def _clear_cells(state: Words, head: int, vx: int, vy: int, steps: int) -> int:
    """How many cells, up to `steps`, a snek flies at this velocity before it sees one blocked.

    The strides come in the order of `next_stride`. They are counted here with no division.
    """
    game, row = sneks_of(state), row_of(state, head) * sneks_of(state).width
    x, width, cells = head - row, game.width, game.cells
    right, down = 1 if vx > 0 else width - 1, cells - width if vy > 0 else width
    lead, left = abs(vx) - abs(vy), abs(vx) + abs(vy)
    for flown in range(min(steps, game.vision - 1)):
        sideways = -wide(lead > 0)
        x, row = x + (right & sideways), row + (down & ~sideways)
        x, row = x - width * (x >= width), row - cells * (row >= cells)
        if state[unsigned(GRID + row + x)] > 0:
            return flown
        lead = abs(vx) - abs(vy) if left == 1 else lead + (sideways | 1)
        left = abs(vx) + abs(vy) if left == 1 else left - 1
    return steps


KERNELS = Kernels(
    deal, advance, snake, status, safe_moves, nearest_food, crashes, rate_moves=rate_moves
)
