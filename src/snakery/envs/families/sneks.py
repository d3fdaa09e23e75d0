"""The Sneks games as environments. A snek is shown what a bot is, round its own head."""

import numpy as np
from numpy.typing import NDArray

from snakery.agents.choices import FIRST, STRIDE, choice_at, mind_of
from snakery.agents.surveys import survey_sneks
from snakery.core.calls import call
from snakery.core.grid import GRID
from snakery.core.jit import Words, kernel
from snakery.core.moves import MAINTAIN
from snakery.envs import charts
from snakery.envs.charts import BODY, FOOD, HEAD, OBSTACLE, TAIL, UNSEEN, Bytes, Floats, spot, u8
from snakery.envs.desk import ENDS, GONE, desk_of, plan_of, reward
from snakery.envs.families import (
    BODY_PLANE,
    FOOD_PLANE,
    HEAD_PLANE,
    ORDER_PLANE,
    PLANES,
    TAIL_PLANE,
    WAKE_PLANE,
    Family,
)
from snakery.errors import InputError
from snakery.rules.classic.state import LIMIT, PLAYING
from snakery.rules.sneks import placing, sight
from snakery.rules.sneks import step as rules
from snakery.rules.sneks.motion import accelerate, next_stride
from snakery.rules.sneks.scoring import Criteria
from snakery.rules.sneks.senses import sense
from snakery.rules.sneks.state import CAUSES, CLAIM, ENTITY_SIZE, copy_cells, entity_at, sneks_of

PLANE_NAMES = (*PLANES, "obstacles")
OBSTACLE_PLANE = len(PLANES)
END_OF_CAUSE = tuple(ENDS.index(cause if cause in ENDS else "fault") for cause in CAUSES)
BY_LENGTH, BY_DISTANCE = Criteria.LENGTH.value, Criteria.DISTANCE.value
EVERYTHING = sight.BODY | sight.FOODS | sight.OCCUPIED
BODY_END, FOOD_END, OCCUPIED_END = range(sight.HEADER - 3, sight.HEADER)
NO_ROOM = "The asteroids found no room: raise world.columns and world.rows, or have fewer."

unpack_spot = kernel(sight.unpack_spot)


def scratch_size(state: Words) -> int:
    """For a sighting, which lists no more than the cells and nodes before the entities."""
    return sight.HEADER + int(sneks_of(state)["entities"])


def in_vision(state: Words, rows: int, columns: int) -> NDArray[np.bool_]:
    """The tiles of a chart on which a snek would see an obstacle, found by asking the rules."""
    game, crowded = sneks_of(state), state.copy()
    crowded[GRID : GRID + game.cells] = CLAIM
    sighting = np.empty(scratch_size(state), np.int32)
    spots = sighting[sight.HEADER : sense(crowded, 0, sight.OCCUPIED, sighting)]
    seen = np.zeros((game.height, game.width), np.bool_)
    right, up = sight.unpack_spot(spots)  # type: ignore[arg-type]
    seen[-up, right] = True
    down, across = np.ogrid[:rows, :columns]
    return np.ravel(seen[(down - rows // 2) % game.height, (across - columns // 2) % game.width])


@kernel
def deal(state: Words, desk: Words) -> None:
    plan = plan_of(desk)
    placing.deal(state, plan.foods)
    if not placing.deal_asteroids(state, plan.asteroids, desk_of(desk).scratch):
        raise InputError(NO_ROOM)


@kernel
def play(state: Words, desk: Words) -> None:
    game, tables = sneks_of(state), desk_of(desk)
    learners = len(tables.outcomes)
    for index in range(len(tables.opponents)):
        address, start, end = tables.opponents[index]
        tables.moves[learners + index] = call(address, state, state[start:end], learners + index)
    for seat in range(learners):
        snek, outcome = entity_at(state, game.entities + seat * ENTITY_SIZE), tables.outcomes[seat]
        outcome.size, outcome.score = snek.size, score(state, desk, seat)
        outcome.end = GONE if snek.ended and not rules.comes_back(state, snek) else PLAYING
    over = rules.advance(state, tables.moves, 0)
    for seat in range(learners):
        snek, outcome = entity_at(state, game.entities + seat * ENTITY_SIZE), tables.outcomes[seat]
        if outcome.end != GONE:
            meals = 0 if snek.crashed else max(0, snek.size - outcome.size - game.growth)
            points = score(state, desk, seat) - outcome.score
            outcome.reward = reward(desk, meals, points, snek.crashed != 0)
            if snek.ended and not rules.comes_back(state, snek):
                outcome.end = END_OF_CAUSE[snek.cause]
            elif over:
                outcome.end = LIMIT


@kernel
def heading(state: Words, seat: int) -> int:
    snek = entity_at(state, sneks_of(state).entities + seat * ENTITY_SIZE)
    return next_stride(snek.vx, snek.vy)[0] if snek.vx or snek.vy else int(snek.facing)


@kernel
def score(state: Words, desk: Words, seat: int) -> float:
    """The raw one that the viewers show."""
    snek = entity_at(state, sneks_of(state).entities + seat * ENTITY_SIZE)
    if plan_of(desk).criteria & BY_LENGTH:
        return float(snek.size)
    return float(snek.distance if plan_of(desk).criteria & BY_DISTANCE else snek.steps)


@kernel
def safe_moves(state: Words, desk: Words, seat: int) -> int:
    """Those that the built-in agents would weigh."""
    snek = entity_at(state, sneks_of(state).entities + seat * ENTITY_SIZE)
    memory, moves = desk_of(desk).scratch, 0
    survey_sneks(state, memory, seat)
    for index in range(mind_of(memory).count):
        moves |= 1 << choice_at(memory, FIRST + index * STRIDE).move
    for move in range(MAINTAIN):  # the survey leaves out pushes that change nothing
        if accelerate(state, snek.vx, snek.vy, move) == (snek.vx, snek.vy):
            moves |= (moves >> MAINTAIN & 1) << move
    return moves


@kernel
def chart(state: Words, desk: Words, seat: int, out: Bytes) -> None:
    game, tables = sneks_of(state), desk_of(desk)
    snek = entity_at(state, game.entities + seat * ENTITY_SIZE)
    left, top = charts.corner(state, desk, snek.head)
    charts.scan(state, desk, left, top, OBSTACLE, out)
    for tile in range(len(out)):
        out[tile] = out[tile] if tables.seen[tile] | (out[tile] == FOOD) else u8(UNSEEN)
    copy_cells(state, seat, snek.length, tables.scratch)
    for index in range(snek.length - 1, -1, -1):
        part = HEAD if index == 0 else TAIL if index == snek.length - 1 else BODY
        out[spot(state, desk, left, top, tables.scratch[index])] = part
    if plan_of(desk).wake:
        x, y = charts.point(state, desk, snek.head)
        wake = (y + snek.vy) % game.height * game.width + (x - snek.vx) % game.width
        charts.mark_wake(state, desk, left, top, wake, out)


@kernel
def planes(state: Words, desk: Words, seat: int, out: Floats) -> None:
    game, sighting = sneks_of(state), desk_of(desk).scratch
    snek, cells = entity_at(state, game.entities + seat * ENTITY_SIZE), game.cells
    sense(state, seat, EVERYTHING, sighting)
    for index in range(sighting[BODY_END], sighting[OCCUPIED_END]):
        plane = FOOD_PLANE if index < sighting[FOOD_END] else OBSTACLE_PLANE
        out[plane * cells + _place(state, *unpack_spot(sighting[index]))] = 1
    for index in range(snek.length - 1, -1, -1):
        place = _place(state, *unpack_spot(sighting[sight.HEADER + index]))
        out[BODY_PLANE * cells + place], out[OBSTACLE_PLANE * cells + place] = 1, 0
        out[ORDER_PLANE * cells + place] = charts.share(snek.length - index, snek.length)
        if index == snek.length - 1:
            out[TAIL_PLANE * cells + place] = 1
    out[HEAD_PLANE * cells + _place(state, 0, 0)] = 1
    out[WAKE_PLANE * cells + _place(state, -snek.vx, -snek.vy)] = 1


@kernel
def _place(state: Words, right: int, up: int) -> int:
    """On a board that has the head in its middle."""
    width, height = sneks_of(state).width, sneks_of(state).height
    return int((height // 2 - up) % height * width + (width // 2 + right) % width)


FAMILY = Family(deal, play, heading, score, safe_moves, chart, planes, PLANE_NAMES, solo=False)
