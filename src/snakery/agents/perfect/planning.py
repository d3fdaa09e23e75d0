"""Making a plan and following it. A plan ends at the next meal, or sooner."""

import numpy as np

from snakery.agents.classic_lookahead import copy_for_search
from snakery.agents.perfect.arrival_times import estimate_arrivals, read_position
from snakery.agents.perfect.beam_search import beam_search
from snakery.agents.perfect.cost_to_go import build_graph, fill_costs_to_go, set_entry_costs
from snakery.agents.perfect.hamiltonian_tour import follow_tour
from snakery.agents.perfect.lanes import count_off_lane
from snakery.agents.perfect.local_search import improve_best
from snakery.agents.perfect.memory import (
    NEVER,
    header_of,
    off_lane_of,
    paths_of,
    plan_of,
    times_of,
    tuning_of,
    weights_of,
)
from snakery.agents.perfect.opening import may_leave_lanes, plan_is_safe, plan_opening
from snakery.agents.perfect.path_scoring import reset_scoring
from snakery.agents.perfect.return_to_lanes import prove_retreat, rescue
from snakery.core.compiler.jit import Words, kernel, wide
from snakery.core.compiler.memory_ops import copy, view_as
from snakery.core.grid import GRID, NOWHERE, neighbour
from snakery.core.moves import DOWN, LEFT, RIGHT, UP
from snakery.rules.classic.state import classic_of
from snakery.rules.classic.step import step

MODES = ("opening", "lanes", "tour", "retreat", "rescue")
OPENING, LANES, TOUR, RETREAT, RESCUE = range(len(MODES))

SEARCHES = 3
LONGEST_PLAN = 2
"""The most steps in a plan for each cell. The tour may have to pass a shared slot twice."""


@kernel
def decide(state: Words, memory: Words, seat: int) -> int:
    game, header, plan = classic_of(state), header_of(memory), plan_of(memory)
    done = game.ticks - header.planned_at
    if not 0 <= done < header.plan_steps or plan.heads[done] != game.head:
        _update_weights(state, memory)
        header.mode, header.plan_steps = _make_plan(state, memory)
        header.planned_at, plan.heads[0], done = game.ticks, game.head, 0
        for index in range(header.plan_steps):
            plan.heads[index + 1] = neighbour(state, plan.heads[index], plan.moves[index])
    return wide(plan.moves[done])


@kernel
def drop_stale_plan(state: Words, memory: Words) -> None:
    """Keep the plan only if this is the position last seen, or the one that it leads to next."""
    header, plan = header_of(memory), plan_of(memory)
    game, expected = classic_of(state), classic_of(plan.expected)
    done = expected.ticks - header.planned_at
    if game.ticks == expected.ticks + 1 and 0 <= done < header.plan_steps:
        step(plan.expected, plan.moves[done])
    same = game.ticks == expected.ticks and game.heading == expected.heading
    for cell in range(game.cells):
        same &= state[GRID + cell] == plan.expected[GRID + cell]
    if not same:
        header.plan_steps = 0
    copy_for_search(state, plan.expected)


@kernel
def _update_weights(state: Words, memory: Words) -> None:
    game, tuning = classic_of(state), tuning_of(memory)
    weights, progress = view_as(tuning.now, np.float32), 2 * game.length / game.cells - 1
    for index in range(len(weights)):
        weights[index] = tuning.trends[index, 0] + tuning.trends[index, 1] * progress


@kernel
def _make_plan(state: Words, memory: Words) -> tuple[int, int]:
    """Write the moves of a plan, and return its mode and steps."""
    game, header = classic_of(state), header_of(memory)
    on_lanes = count_off_lane(state, memory) == 0
    provable = may_leave_lanes(state, memory, game.length)
    opening = provable and game.length < weights_of(memory).opening * header.side
    steps = plan_opening(state, memory) if opening else 0
    if steps:
        return OPENING, steps

    if on_lanes or provable:
        read_position(state, memory)
        ticks_left = (game.starve_after or 4 * game.cells) - game.hunger
        _search_lanes(state, memory, min(ticks_left, LONGEST_PLAN * game.cells))
        if on_lanes and header.best_steps == 0:
            # A stretch of the tour lets the body move on. A whole tour must still fit after it.
            stretch, whole = int(header.side / 2) + 1, LONGEST_PLAN * game.cells
            follow_tour(memory, stretch if stretch + whole <= ticks_left else whole)
            return TOUR, _plan_best_path(state, memory)
        steps = _plan_best_path(state, memory)
        if on_lanes or (steps and plan_is_safe(state, memory, steps)):
            return LANES, steps
        steps = 0 if opening else plan_opening(state, memory)
        if steps:
            return OPENING, steps

    mode, steps = RETREAT, prove_retreat(state, memory) if provable else 0
    if steps == 0:
        mode, steps = RESCUE, rescue(state, memory)
    copy(plan_of(memory).moves, 0, off_lane_of(memory).retreat, 0, steps)
    return mode, steps


@kernel
def _search_lanes(state: Words, memory: Words, longest: int) -> None:
    """Look for the best path to an apple, of at most `longest` steps."""
    game, header, times = classic_of(state), header_of(memory), times_of(memory)
    reset_scoring(memory)
    length = game.length
    mean, _ = estimate_arrivals(memory, length, length)
    target, soonest = NOWHERE, NEVER
    for cell in range(game.cells):
        if times.apples[cell] and max(times.arrival[cell], times.ready[cell]) < soonest:
            target, soonest = cell, max(times.arrival[cell], times.ready[cell])
    if target == NOWHERE or length == header.slots:
        return
    if game.hunger == 0:
        header.mean_steps += 0.1 * (mean - header.mean_steps)
        header.luck += mean - soonest
        header.too_far = min(NEVER, header.too_far + header.too_far // 32 + 1)
    if soonest >= header.too_far:
        return

    set_entry_costs(memory, soonest)
    horizon = soonest + header.extra_steps
    for attempt in range(SEARCHES):
        horizon = min(horizon, longest)
        nodes = build_graph(memory, target, horizon)
        if nodes == 0:
            if attempt == 0:
                header.too_far = soonest * 3 // 4
            break
        fill_costs_to_go(memory, nodes)
        cost = beam_search(memory, horizon)
        # A path that costs this much makes holes, which a longer one might avoid.
        is_costly = cost > 3 * (soonest + header.side) and horizon < header.slots - length
        if header.best_steps and not (attempt == 0 and is_costly):
            break
        horizon = horizon * 3 // 2 + 8
    if header.best_steps:
        improve_best(memory, longest)


@kernel
def _plan_best_path(state: Words, memory: Words) -> int:
    """Turn the best path from slots into the plan's moves, and return its steps."""
    game, header, moves = classic_of(state), header_of(memory), plan_of(memory).moves
    origin, ready = game.head, times_of(memory).ready
    for index in range(header.best_steps):
        cell = wide(paths_of(memory).best[index])
        if cell == header.slots:  # In the shared slot, take an apple only when it is safe to.
            may_eat = ready[cell] <= index + 1
            if state[GRID + (header.twin if may_eat else cell)] < 0:
                cell = wide(header.twin)
        if abs(cell - origin) == 1:
            moves[index] = RIGHT if cell > origin else LEFT
        else:
            moves[index] = DOWN if cell > origin else UP
        origin = cell
    return wide(header.best_steps)
