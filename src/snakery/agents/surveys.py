"""For each family of games: which moves are safe, and how well each serves a greedy snake.

A survey offers those moves as choices, and returns the move to make if there is none.
"""

from snakery.agents.choices import FAR, mind_of, offer
from snakery.core.grid import NOWHERE, distance, is_open, neighbour
from snakery.core.jit import Words, kernel
from snakery.core.moves import MAINTAIN
from snakery.rules.classic.state import PLAYING, classic_of
from snakery.rules.classic.step import collision, steer
from snakery.rules.serpent.body import cell_at, edge, steps_to_cover
from snakery.rules.serpent.state import ITEM_SIZE, book_at, item_at, serpent_of
from snakery.rules.serpent.step import safe_moves
from snakery.rules.sneks.motion import accelerate, next_stride
from snakery.rules.sneks.senses import nearest_food
from snakery.rules.sneks.state import ENTITY_SIZE, entity_at, sneks_of

SPARE_ROOM = 8
RUNWAY = 6


@kernel
def survey_classic(state: Words, memory: Words) -> int:
    game, mind = classic_of(state), mind_of(memory)
    mind.count, mind.enough, mind.sight = 0, 2 * game.length + SPARE_ROOM, game.cells + 1
    for move in range(4):
        cell = neighbour(state, game.head, move)
        if steer(state, move) == move and collision(state, cell) == PLAYING:
            nearest = game.cells
            for apple in range(game.apple_count):
                steps = distance(state, cell, state[game.apples + apple])
                nearest = steps if steps < nearest else nearest
            offer(memory, move, cell, move, nearest)
    return int(game.heading)


@kernel
def survey_serpent(state: Words, memory: Words) -> int:
    """Walls are no danger to life, so it pays them no heed."""
    game, mind = serpent_of(state), mind_of(memory)
    mind.count, mind.sight = 0, game.cells + 1
    mind.enough = min(game.covered, 2 * game.length) + SPARE_ROOM * game.thickness
    safe = safe_moves(state)
    for move in range(4):
        if safe >> move & 1:
            head, nearest = neighbour(state, game.head, move), game.cells
            for slot in range(1 + book_at(state, game.book).foods):
                reward = item_at(state, game.items + slot * ITEM_SIZE).cell
                if reward != NOWHERE:
                    nearest = min(nearest, steps_to_cover(state, head, reward))
            x, y, along_x, along_y = edge(state, game.head, move)
            middle = game.thickness // 2
            front = cell_at(state, x + middle * along_x, y + middle * along_y)
            offer(memory, move, front, move if game.thickness == 1 else FAR, nearest)
    return int(game.heading)


@kernel
def survey_sneks(state: Words, memory: Words, seat: int) -> int:
    """It looks no further than a bot's vision reaches."""
    game, mind = sneks_of(state), mind_of(memory)
    snek = entity_at(state, game.entities + seat * ENTITY_SIZE)
    mind.count, mind.enough, mind.sight = 0, 2 * snek.length + SPARE_ROOM, game.vision - 1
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
