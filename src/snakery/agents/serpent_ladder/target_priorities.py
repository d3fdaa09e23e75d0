"""What a ladder agent wants now: its mode, its targets, and the cost of hitting each item."""

from typing import Any

from snakery.agents.serpent_ladder.memory import (
    ALWAYS,
    AREA,
    BY_MODE,
    BY_RULE,
    IF_HUNGRY,
    NO_TRIMMING,
    NQ2,
    PRICED,
    SHORTEST,
    N,
)
from snakery.core.compiler.jit import Words, kernel
from snakery.rules.serpent.settings import BONUS, BRICK, FOOD, FRAGILE, HAZARD, IRON
from snakery.rules.serpent.state import details_at, serpent_of

LOW, MEDIUM, HIGH, TIMEOUT, RECOVERY = range(5)
MODE_NAMES = (
    "LOW_PRESSURE",
    "MEDIUM_PRESSURE",
    "HIGH_PRESSURE",
    "TIMEOUT_PRESSURE",
    "RECOVERY_AFTER_BONUS",
)

REWARDS = 1 << FOOD | 1 << BONUS
WALLS = 1 << FRAGILE | 1 << BRICK | 1 << IRON

STEP = 16
"""The cost of one step in a search. The costs of items are in the same units."""
IMPASSABLE = 1 << 24
MAX_ITEM_COST = 50 * STEP
BONUS_HEADROOM = 2
"""A bonus may take the pressure to this many times `high`, as recovery will bring it down."""


@kernel
def update_priorities(state: Words, header: Any) -> None:
    game = serpent_of(state)
    details = details_at(state, game.details)
    header.mode = next_mode(state, header) if details.walls else LOW
    header.last_thickness, header.last_length = game.thickness, game.length
    header.slope = 0.0 if header.mode == TIMEOUT else header.price / header.low
    if header.prices_segments:  # It then settles at the same pressure, whatever its thickness.
        header.slope /= segment_area(state, header)

    segment_price = header.slope * counted_length(state, header) * segment_area(state, header) ** 2
    for kind in range(len(header.net_values)):
        header.points[kind] = details.points[kind]
        if header.trimming == PRICED and WALLS >> kind & 1:
            header.points[kind] = mean_wall_points(details) * details.segments[kind]
        header.net_values[kind] = header.points[kind] - segment_price * details.segments[kind]
    header.wanted = wanted_kinds(state, header)
    for kind in range(len(header.item_costs)):
        header.item_costs[kind] = item_cost(header, kind, details.points[kind])


@kernel
def mean_wall_points(details: Any) -> float:
    """The points for each segment trimmed, averaged over the mix of new walls.

    A wall that is hit is replaced from that mix, so picking cheap ones only leaves the costly ones.
    """
    points = segments = 0.0
    iron_odds = 1 - details.fragile_odds - details.brick_odds
    for kind, odds in (
        (FRAGILE, details.fragile_odds),
        (BRICK, details.brick_odds),
        (IRON, iron_odds),
    ):
        points += odds * details.points[kind]
        segments += odds * details.segments[kind]
    return points / segments if segments else 0.0


@kernel
def segment_area(state: Words, header: Any) -> int:
    """The pressure of one segment. `planner` takes every bonus, so it assumes the thickest."""
    game = serpent_of(state)
    side = (
        details_at(state, game.details).max_thickness
        if header.trimming == PRICED
        else game.thickness
    )
    return area_at(side, header)


@kernel
def area_at(thickness: int, header: Any) -> int:
    """Thick segments overlap, so each really covers only as many new cells as it is wide."""
    if header.holds == N:
        return 1
    return thickness * thickness if header.holds == NQ2 else thickness


@kernel
def counted_length(state: Words, header: Any) -> float:
    """The pressure, in units of what one segment adds to it."""
    game = serpent_of(state)
    return float(game.covered / game.thickness if header.holds == AREA else game.length)


@kernel
def is_hungry(state: Words, header: Any) -> bool:
    game = serpent_of(state)
    return bool(game.starve_after > 0 and game.starve_after - game.hunger <= header.hungry)


@kernel
def next_mode(state: Words, header: Any) -> int:
    game = serpent_of(state)
    pressure = counted_length(state, header) * segment_area(state, header)
    if header.trimming == NO_TRIMMING:
        return LOW
    if is_hungry(state, header):
        return TIMEOUT
    if header.trimming == SHORTEST:
        return HIGH if game.length > 1 else LOW
    if header.trimming == BY_RULE:
        return HIGH if pressure > header.high else LOW
    if header.trimming == BY_MODE:
        thickened = game.thickness > header.last_thickness > 0
        untrimmed = header.mode == RECOVERY and game.length >= header.last_length
        if (thickened or untrimmed) and game.length > 1:
            return RECOVERY
        # Once it has begun to trim, it goes on until the pressure is low.
        if pressure > header.high or (header.mode == HIGH and pressure > header.low):
            return HIGH
        return MEDIUM if pressure > header.low else LOW
    return LOW


@kernel
def wanted_kinds(state: Words, header: Any) -> int:
    if header.mode in (HIGH, RECOVERY):
        return WALLS | (1 << HAZARD if header.net_values[HAZARD] > 0 else 0)
    wanted = 1 << FOOD
    if takes_bonus(state, header):
        wanted |= 1 << BONUS
    pressure = counted_length(state, header) * segment_area(state, header)
    if header.trimming == PRICED and pressure > header.high:
        wanted |= WALLS  # Below `high`, the walls on the way to rewards trim enough.
    return wanted


@kernel
def takes_bonus(state: Words, header: Any) -> bool:
    if header.bonuses != ALWAYS:
        return bool(header.bonuses == IF_HUNGRY and is_hungry(state, header))
    if header.trimming != BY_MODE or header.mode == TIMEOUT:
        return True
    game = serpent_of(state)
    side = min(game.thickness + 1, details_at(state, game.details).max_thickness)
    thickened = counted_length(state, header) * area_at(side, header)
    return bool(header.mode == LOW and thickened <= BONUS_HEADROOM * header.high)


@kernel
def item_cost(header: Any, kind: int, points: int) -> int:
    """What hitting an item on the way adds to a route's cost. It is negative for a welcome one."""
    wanted = header.wanted >> kind & 1
    if kind in (FOOD, BONUS) and not wanted:
        return IMPASSABLE
    if header.price > 0 and kind not in (FOOD, BONUS):
        return int(max(-STEP, min(MAX_ITEM_COST, -header.net_values[kind] / header.travel * STEP)))
    if wanted:
        return 1 - STEP if header.price > 0 else 0
    if kind == HAZARD or header.wall_weight < 0:
        return IMPASSABLE
    return int(min(MAX_ITEM_COST, -points * header.wall_weight * STEP))
