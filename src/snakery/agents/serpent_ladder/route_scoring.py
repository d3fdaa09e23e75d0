"""Choosing targets, simulating the route to each under the real rules, and scoring the result."""

from typing import Any

from snakery.agents.serpent_ladder.astar import find_route
from snakery.agents.serpent_ladder.memory import header_of, routes_of, states_of
from snakery.agents.serpent_ladder.state_copy import copy_state
from snakery.agents.serpent_ladder.target_priorities import REWARDS, counted_length, segment_area
from snakery.core.compiler.jit import Words, kernel
from snakery.core.end_reasons import PLAYING
from snakery.rules.serpent.body import resize, steps_to_cover
from snakery.rules.serpent.settings import ABSENT, BONUS
from snakery.rules.serpent.state import ITEM_SIZE, anchor, details_at, item_at, serpent_of
from snakery.rules.serpent.step import play_out

NO_TARGET = -1
WORST = -1e18
DEAD_END = -20.0
"""The value of a position that has targets, but no route to any."""
MAX_TARGETS = 6
SLOT_BITS = 15


@kernel
def next_target(state: Words, header: Any, after: int) -> int:
    """The rank of the most promising wanted item that ranks after `after`, or NO_TARGET.

    Rewards rank before items that trim. The low bits of a rank are the item's slot.
    """
    game, found = serpent_of(state), NO_TARGET
    for slot in range(game.item_count):
        item = item_at(state, game.items + slot * ITEM_SIZE)
        if item.kind != ABSENT and header.wanted >> item.kind & 1:
            cost = header.travel * steps_to_cover(state, game.head, item.cell)
            cost -= max(-1e6, min(1e6, header.net_values[item.kind])) if header.picks_best else 0
            later = 0 if REWARDS >> item.kind & 1 else 1 << 40
            rank = (later + int((cost + 1e6) * 100)) << SLOT_BITS | slot
            if rank > after and (found == NO_TARGET or rank < found):
                found = rank
    return found


@kernel
def travel_to(start: Words, memory: Words, rank: int, end: Words) -> int:
    """Find a route to a target, and put its outcome in `end`. Returns its steps; 0 if it fails."""
    word = serpent_of(start).items + (rank & ((1 << SLOT_BITS) - 1)) * ITEM_SIZE
    target, moves = item_at(start, word), routes_of(memory).found
    steps = 0 if _is_too_far(start, target) else find_route(start, memory, target.cell, False)
    if steps <= 0 or not survives(start, moves, steps - 1, end):
        return 0
    still_there = item_at(end, word).kind != ABSENT  # A bonus can expire on the way.
    return steps if still_there and play_out(end, moves[steps - 1]) == PLAYING else 0


@kernel
def _is_too_far(state: Words, target: Any) -> bool:
    """Whether the target would expire, or the snake starve, before any route could get there.

    On a large board this saves the longest searches, which would be repeated on every tick.
    """
    game = serpent_of(state)
    steps = steps_to_cover(state, game.head, target.cell)
    ticks_left = game.starve_after - game.hunger
    if game.starve_after and steps > ticks_left:
        for slot in range(1 + details_at(state, game.details).foods):
            meal = item_at(state, game.items + slot * ITEM_SIZE)
            if meal.kind != ABSENT and steps_to_cover(state, game.head, meal.cell) <= ticks_left:
                break
        else:
            return True
    return bool(target.kind == BONUS and steps > game.bonus_left)


@kernel
def survives(start: Words, moves: Words, steps: int, end: Words) -> bool:
    """Play the first `steps` moves on a copy of `start`, which is left in `end`."""
    copy_state(start, end)
    played = 0
    while played < steps and play_out(end, moves[played]) == PLAYING:
        played += 1
    return played == steps


@kernel
def steps_to_tail(state: Words, memory: Words, spare: int) -> int:
    """The length of a route to the tail. If there is none, it is minus the room that is left.

    Food that appears on the way would hold the tail still, so this allows for `spare` meals.
    """
    game = serpent_of(state)
    resize(state, game.length + spare)
    steps = find_route(state, memory, anchor(state, game.length - game.stacked - 1), True)
    clock, game.starve_after = game.starve_after, 0  # Only a crash counts against this route.
    works = steps <= 0 or survives(state, routes_of(memory).found, steps, states_of(memory).escape)
    game.starve_after = clock
    resize(state, game.length - spare)
    return steps if works else -steps


@kernel
def gain(before: Words, after: Words, header: Any) -> float:
    """Score change - lambda x pressure change - travel cost, with lambda at the mean pressure."""
    old, new = serpent_of(before), serpent_of(after)
    # A change of thickness is left out: it is rare, and `takes_bonus` decides on it.
    area = segment_area(before, header)
    was = counted_length(before, header) * area
    becomes = was + (new.length - old.length) * area
    pressure_cost = header.slope * (was + becomes) / 2 * (becomes - was)
    points, hits, earlier = (
        0.0,
        details_at(after, new.details).hits,
        details_at(before, old.details).hits,
    )
    for kind in range(len(hits)):
        points += (hits[kind] - earlier[kind]) * header.points[kind]
    return float(points - pressure_cost - header.travel * (new.ticks - old.ticks))


@kernel
def later_gains(start: Words, memory: Words) -> float:
    """The discounted gain of going on to the best next target, for the strategy's other meals."""
    header, states, total, weight = header_of(memory), states_of(memory), 0.0, 1.0
    for meal in range(1, header.meals):
        copy_state(start if meal == 1 else states.best_trial, states.chain)
        weight *= header.discount
        best, rank = WORST, NO_TARGET
        for tried in range(MAX_TARGETS // 2):
            rank = next_target(states.chain, header, rank)
            if rank == NO_TARGET:
                if tried == 0:
                    return total
                break
            arrives = travel_to(states.chain, memory, rank, states.trial)
            value = gain(states.chain, states.trial, header) if arrives else WORST
            if value > best:
                best = value
                copy_state(states.trial, states.best_trial)
        if best == WORST:
            return float(total + weight * DEAD_END)
        total += weight * best
    return total
