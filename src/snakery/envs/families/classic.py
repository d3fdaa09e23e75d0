"""Classic Snake as an environment."""

from snakery.brains.sensors.geometry import nearest_apple
from snakery.core.grid import GRID, NOWHERE, at, distance, neighbour
from snakery.core.jit import Words, inlined, kernel
from snakery.envs import charts
from snakery.envs.blocks import prefetch
from snakery.envs.charts import BODY, FOOD, HEAD, TAIL, Bytes, Floats, spot
from snakery.envs.desk import desk_of, plan_of, reward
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
from snakery.rules.classic import step as rules
from snakery.rules.classic.state import PLAYING, SELF, STARVED, WALL, WON, classic_of, segment

TILES_A_MARK = 6
"""A scan covers so many tiles in the time that it takes to mark one."""


@kernel
def deal(state: Words, desk: Words) -> None:
    rules.start(state, plan_of(desk).start_length)


@inlined
def play(state: Words, desk: Words) -> None:
    game, plan, tables = classic_of(state), plan_of(desk), desk_of(desk)
    head, apple = game.head, nearest_apple(state) if plan.closer else NOWHERE
    end = rules.step(state, tables.moves[0])
    earned = reward(desk, game.ate, float(game.ate), end in (WALL, SELF, STARVED))
    if end == WON:
        earned += plan.win
    if apple != NOWHERE:
        earned += plan.closer * (distance(state, head, apple) - distance(state, game.head, apple))
    tables.outcomes[0].reward, tables.outcomes[0].end = earned, end


@kernel
def heading(state: Words, seat: int) -> int:
    return int(classic_of(state).heading)


@kernel
def score(state: Words, desk: Words, seat: int) -> float:
    return float(classic_of(state).score)


@inlined
def safe_moves(state: Words, desk: Words, seat: int) -> int:
    game, moves = classic_of(state), 0
    for move in range(4):
        moves |= (rules.collision(state, neighbour(state, game.head, move)) == PLAYING) << move
    back = game.heading ^ 2
    return moves if rules.steer(state, back) == back else int(moves & ~(1 << back))


@inlined
def chart(state: Words, desk: Words, seat: int, out: Bytes) -> None:
    game = classic_of(state)
    left, top = charts.corner(state, desk, game.head)
    charts.backdrop(desk, left, top, out)
    if (game.length + game.apple_count) * TILES_A_MARK > len(out):
        charts.scan(state, desk, left, top, BODY, out)
    else:
        for index in range(game.apple_count):
            out[spot(state, desk, left, top, state[at(game.apples + index)])] = FOOD
        for index in range(1, game.length - 1):
            out[spot(state, desk, left, top, segment(state, index))] = BODY
    if game.length > 1:
        out[spot(state, desk, left, top, segment(state, game.length - 1))] = TAIL
    out[at(plan_of(desk).head_tile if plan_of(desk).centred else game.head)] = HEAD
    if plan_of(desk).wake:
        charts.mark_wake(state, desk, left, top, wake(state), out)


@inlined
def planes(state: Words, desk: Words, seat: int, out: Floats) -> None:
    game = classic_of(state)
    cells, length, cell = game.cells, game.length, game.head
    for index in range(length):
        cell = segment(state, index)
        out[at(BODY_PLANE * cells + cell)] = 1
        out[at(ORDER_PLANE * cells + cell)] = charts.share(length - index, length)
    out[at(HEAD_PLANE * cells + game.head)] = out[at(TAIL_PLANE * cells + cell)] = 1
    for index in range(game.apple_count):
        out[at(FOOD_PLANE * cells + state[at(game.apples + index)])] = 1
    if plan_of(desk).wake and wake(state) != NOWHERE:
        out[WAKE_PLANE * cells + wake(state)] = 1


@kernel
def wake(state: Words) -> int:
    game = classic_of(state)
    return neighbour(state, game.head, game.heading ^ 2)


@kernel
def fetch(state: Words) -> None:
    game = classic_of(state)
    for row in range(-2, 3):
        prefetch(state, GRID + game.head + row * game.width)
    prefetch(state, game.ring + game.head_slot)


FAMILY = Family(deal, play, heading, score, safe_moves, chart, planes, PLANES, fetch=fetch)
