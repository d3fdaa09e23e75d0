"""The agent that plays any `Strategy`, and plans again whenever an item comes or goes.

It copies a classic game into a Serpent state with no walls, so that the same code plays both.
"""

from typing import Any

from snakery.agents.compiled import BuiltInAgent, Decide
from snakery.agents.serpent_ladder.astar import move_cost
from snakery.agents.serpent_ladder.memory import (
    BY_MODE,
    BY_RULE,
    header_of,
    new_memory,
    routes_of,
    states_of,
)
from snakery.agents.serpent_ladder.route_scoring import (
    MAX_TARGETS,
    NO_TARGET,
    WORST,
    gain,
    later_gains,
    next_target,
    steps_to_tail,
    survives,
    travel_to,
)
from snakery.agents.serpent_ladder.state_copy import copy_state
from snakery.agents.serpent_ladder.target_priorities import (
    IMPASSABLE,
    LOW,
    MODE_NAMES,
    update_priorities,
)
from snakery.core.compiler.jit import Words, kernel
from snakery.core.compiler.memory_ops import copy
from snakery.core.grid import NOWHERE, distance, neighbour
from snakery.core.rng import uniform
from snakery.frame import Reasoning
from snakery.rules.classic.state import apple_cells, classic_of, segment
from snakery.rules.serpent.body import push_head
from snakery.rules.serpent.settings import FOOD, MAX_ITEMS, SerpentSettings
from snakery.rules.serpent.state import anchor, blank, serpent_of
from snakery.rules.serpent.step import put_item

TRAPPED, NO_SPARE, UNWANTED_ITEM = 1e9, 1e6, 1e3
"""The penalties in `wander`. Each outweighs the next."""


class LadderAgent(BuiltInAgent):
    def build(self, game: Any) -> tuple[Decide, Words]:
        cells = game.width * game.height
        if isinstance(game.settings, SerpentSettings):
            return decide_serpent, new_memory(self.options, blank(game.settings), cells)
        foods = min(MAX_ITEMS, max(game.settings.foods, len(apple_cells(game.state))))
        board = {"width": game.width, "height": game.height, "wrap": game.settings.wrap}
        plain = SerpentSettings(
            **board, foods=foods, walls=0, hazards=0, starve_after=0, max_ticks=None
        )
        return decide_classic, new_memory(self.options, blank(plain), cells)

    def reasoning(self, game: Any) -> Reasoning:
        header = header_of(self.memory)
        path = [int(header.next_head)]
        for move in routes_of(self.memory).plan[header.played : header.planned].tolist():
            path.append(neighbour(game.state, path[-1], move))
        mode = MODE_NAMES[header.mode] if header.trimming == BY_MODE else ""
        return Reasoning(tuple(cell for cell in path if cell != NOWHERE), mode=mode)


@kernel
def decide_serpent(state: Words, memory: Words, seat: int) -> int:
    game, now = serpent_of(state), states_of(memory).now
    if needs_plan(header_of(memory), game.ticks, game.head, game.changes):
        copy_state(state, now)
        serpent_of(now).rng = serpent_of(now).max_ticks = 0
        make_plan(now, memory)
    return follow_plan(state, memory, game.ticks, game.head, game.changes)


@kernel
def decide_classic(state: Words, memory: Words, seat: int) -> int:
    game, now = classic_of(state), states_of(memory).now
    if needs_plan(header_of(memory), game.ticks, game.head, game.score):
        copy_state(states_of(memory).blank, now)
        serpent_of(now).heading = game.heading
        for index in range(game.length - 1, -1, -1):
            push_head(now, segment(state, index))
        for index in range(min(game.apple_count, serpent_of(now).item_count - 1)):
            put_item(now, index + 1, FOOD, state[game.apples + index])
        make_plan(now, memory)
    return follow_plan(state, memory, game.ticks, game.head, game.score)


@kernel
def needs_plan(header: Any, ticks: int, head: int, changes: int) -> bool:
    expected = header.next_tick, header.next_head, header.next_changes
    return bool((ticks, head, changes) != expected or header.played == header.planned)


@kernel
def follow_plan(state: Words, memory: Words, ticks: int, head: int, changes: int) -> int:
    header = header_of(memory)
    move = routes_of(memory).plan[header.played]
    header.played += 1
    header.next_tick, header.next_changes = ticks + 1, changes
    header.next_head = neighbour(state, head, move)
    return int(move & 3)


@kernel
def make_plan(now: Words, memory: Words) -> None:
    header, routes, after = header_of(memory), routes_of(memory), states_of(memory).after_first
    update_priorities(now, header)
    header.played = header.planned = 0
    must_pay = header.trimming == BY_RULE and header.mode == LOW
    best, rank = 0.0 if must_pay else WORST, NO_TARGET
    for _ in range(MAX_TARGETS):
        rank = next_target(now, header, rank)
        if rank == NO_TARGET or (header.planned and not header.picks_best):
            break
        steps = travel_to(now, memory, rank, after)
        if not steps:
            continue
        copy(routes.candidate, 0, routes.found, 0, steps)
        value = gain(now, after, header) + later_gains(after, memory)
        if value > best and header.tail:
            escape = steps_to_tail(after, memory, header.spare)
            value = value - header.risk * escape if escape > 0 else WORST
        if value > best:
            best, header.planned = value, steps
            copy(routes.plan, 0, routes.candidate, 0, steps)
    if not header.planned:
        routes.plan[0], header.planned = wander(now, memory), 1


@kernel
def wander(now: Words, memory: Words) -> int:
    """The move when no target will do: it keeps the tail in reach, and takes the long way to it."""
    game, header = serpent_of(now), header_of(memory)
    moves, after = routes_of(memory).found, states_of(memory).after_first
    tail = anchor(now, game.length - game.stacked - 1)
    choice, best = game.heading, WORST
    for move in range(4):
        moves[0] = move
        if move == game.heading ^ 2 or not survives(now, moves, 1, after):
            continue
        # A little chance keeps it from circling for ever.
        value = gain(now, after, header) + 3 * uniform(header)
        if move_cost(now, header, game.head, move, game.length, NOWHERE, False)[0] >= IMPASSABLE:
            value -= UNWANTED_ITEM
        if header.tail:
            escape = steps_to_tail(after, memory, header.spare)
            if escape <= 0 and header.spare:
                escape, value = steps_to_tail(after, memory, 0), value - NO_SPARE
            value += distance(now, neighbour(now, game.head, move), tail)
            value -= 0 if escape > 0 else TRAPPED + escape * 2 * UNWANTED_ITEM
        if value > best:
            choice, best = move, value
    return int(choice)
