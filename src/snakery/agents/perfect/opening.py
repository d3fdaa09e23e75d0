"""The opening: a short snake may leave the lanes, so long as it can prove a way back."""

from snakery.agents.classic_lookahead import copy_for_search, number_cells
from snakery.agents.perfect.lanes import count_off_lane
from snakery.agents.perfect.memory import NEVER, header_of, off_lane_of, plan_of, weights_of
from snakery.agents.perfect.return_to_lanes import prove_retreat
from snakery.core.compiler.jit import Words, kernel, wide
from snakery.core.compiler.memory_ops import copy
from snakery.core.end_reasons import PLAYING
from snakery.core.grid import NOWHERE, distance, neighbour
from snakery.core.rng import uniform
from snakery.rules.classic.state import classic_of
from snakery.rules.classic.step import safe_moves, steer, step

SWERVES = 1.0
"""About this many times in a walk, a move is rated as if it led towards the apple."""


@kernel
def may_leave_lanes(state: Words, memory: Words, length: int) -> bool:
    """Whether proofs of a way back apply to this game, and are cheap at this length."""
    game, header = classic_of(state), header_of(memory)
    has_time = game.starve_after == 0 or game.starve_after >= 4 * game.cells
    short = length <= min(game.cells // 2, 6 * header.side)
    one_apple = max(game.foods, game.apple_count) <= 1
    return bool(header.opening_walks and one_apple and has_time and short)


@kernel
def win_is_certain(scratch: Words, memory: Words) -> bool:
    """Whether the game is sure to be won from just after a meal, wherever the next apple falls."""
    if count_off_lane(scratch, memory) == 0:
        return True
    # The way back may lead with a meal, and the proof must still apply after it.
    length = classic_of(scratch).length + 1
    return may_leave_lanes(scratch, memory, length) and prove_retreat(scratch, memory) > 0


@kernel
def plan_is_safe(state: Words, memory: Words, steps: int) -> bool:
    scratch, moves = off_lane_of(memory).scratch, plan_of(memory).moves
    copy_for_search(state, scratch)
    for index in range(steps):
        move = moves[index]
        if steer(scratch, move) != move or step(scratch, move) != PLAYING:
            return False
    return win_is_certain(scratch, memory)


@kernel
def plan_opening(state: Words, memory: Words) -> int:
    """Plan the best of some random walks to the apple that keep the win. Returns its steps or 0."""
    header, off, moves = header_of(memory), off_lane_of(memory), plan_of(memory).moves
    weights = weights_of(memory)
    # Being off the lanes costs more as the end of the opening draws near.
    per_stray = weights.stray * classic_of(state).length / max(1.0, weights.opening * header.side)
    best_steps, best_score = 0, float(NEVER)
    for _ in range(header.opening_walks):
        steps = _random_walk(state, memory, best_steps + 2 if best_steps else len(off.route) - 1)
        if steps == 0:
            continue
        score = steps + _mean_distance(off.scratch, memory)
        score += per_stray * count_off_lane(off.scratch, memory)
        if score < best_score and win_is_certain(off.scratch, memory):
            best_steps, best_score = steps, score
            copy(moves, 0, off.walk, 0, steps)
    return best_steps


@kernel
def _random_walk(state: Words, memory: Words, longest: int) -> int:
    """Play towards the apple on `scratch`, noting the moves in `walk`. Returns 0 if it misses."""
    header, off = header_of(memory), off_lane_of(memory)
    scratch, game = off.scratch, classic_of(off.scratch)
    copy_for_search(state, scratch)
    apple = scratch[game.apples]
    for index in range(longest):
        chosen, least, safe = wide(game.heading), float(NEVER), safe_moves(scratch, 0)
        for move in range(4):
            if safe >> move & 1:
                cell = neighbour(scratch, game.head, move)
                rating = distance(scratch, cell, apple) + uniform(header)
                rating -= 2 * (uniform(header) * longest < SWERVES)
                if rating < least:
                    chosen, least = move, rating
        off.walk[index] = chosen
        if step(scratch, chosen) != PLAYING:
            return 0
        if game.ate:
            return index + 1
    return 0


@kernel
def _mean_distance(scratch: Words, memory: Words) -> float:
    """The mean steps to a free cell, ignoring lanes. An unreachable one adds the body's length."""
    game, off = classic_of(scratch), off_lane_of(memory)
    numbers, frontier = off.numbers, off.frontier
    number_cells(scratch, numbers)
    frontier[0], numbers[game.head] = game.head, NEVER
    free = missing = game.cells - game.length
    start, count, time, total = 0, 1, 0, 0
    while start < count:
        end, time = count, time + 1
        for index in range(start, end):
            for move in range(4):
                cell = neighbour(scratch, frontier[index], move)
                if cell != NOWHERE and numbers[cell] <= time:
                    if numbers[cell] == 0:
                        missing, total = missing - 1, total + time
                    frontier[count], numbers[cell] = cell, NEVER
                    count += 1
        start = end
    return float((total + missing * (time + game.length)) / free)
