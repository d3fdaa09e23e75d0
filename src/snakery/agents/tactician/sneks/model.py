"""Sneks for the search. At the root it looks, plans on its map, and cuts out a window."""

import math
from typing import Any

from snakery.agents.tactician.sneks.asteroids import FASTEST, infer_velocities, possible_velocities
from snakery.agents.tactician.sneks.room import measure_room
from snakery.agents.tactician.sneks.route import plan_route
from snakery.agents.tactician.sneks.sight import look
from snakery.agents.tactician.sneks.window import empty_window, fill_window, window_of
from snakery.agents.tactician.sneks.workspace import (
    MAX_FLOOD,
    new_workspace,
    root_of,
    tables_of,
)
from snakery.core.compiler.jit import Words, kernel
from snakery.core.compiler.memory_ops import copy
from snakery.rules.sneks.state import entity_at, offset_of

HORIZON = 10
MAX_REACH = 40
"""Neither the window nor the snek's sight extends further than this from its head."""
MAX_FORESIGHT = 4


def set_up(game: Any) -> tuple[Words, int, int]:
    """Return a workspace, a window's size in words, and what one node counts against `nodes`."""
    snek, world, growth = game.settings.snek, game.settings.world, game.spec.growth
    along = min(snek.directional_speed_limit, snek.combined_speed_limit)
    across = min(along, snek.combined_speed_limit - along)
    speed = max(along, abs(snek.initial_bearing.x), abs(snek.initial_bearing.y))
    rock_speed = min(along, FASTEST) if getattr(world, "asteroid_count", 0) else 0
    horizon = min(HORIZON, MAX_REACH // speed)

    window = empty_window(game.state, speed * horizon, rock_speed)
    workspace = new_workspace(game.width, game.height, window, possible_velocities(rock_speed))
    root = root_of(workspace)
    root.sight, root.speed, root.horizon = min(snek.vision_range, MAX_REACH), speed, horizon
    root.has_extras, root.has_momentum = snek.extras, snek.has_momentum
    root.has_asteroids, root.has_bodies = rock_speed > 0, world.food_count + growth > 0
    root.wants_food, root.fills_space = "length" in game.weights, growth > 0
    root.best_pace = math.hypot(along, across) if "distance" in game.weights else 0

    # A node costs more in a larger window, and a game of filling space has four times the moves.
    node_cost = (4 + len(window) // 150) * (4 if growth else 1)
    return workspace, len(window), node_cost


def plan_within(workspace: Words, nodes: int) -> None:
    """With fewer nodes it plans less, too, since its plans matter more than its search."""
    root = root_of(workspace)
    root.flood_limit = min(nodes, MAX_FLOOD)
    root.foresight = min(int(math.log(nodes, 8)), MAX_FORESIGHT)


@kernel
def set_root(state: Words, seat: int, window: Words, workspace: Words) -> None:
    """A snek that is out gets a window with nobody in it."""
    own, root = entity_at(state, offset_of(state, seat)), root_of(workspace)
    model = tables_of(workspace)
    copy(window, 0, model.empty_window, 0, len(model.empty_window))
    if own.ended or own.length == 0:
        return
    look(state, seat, workspace)
    infer_velocities(workspace)
    measure_room(window, own, workspace)
    plan_route(workspace)
    fill_window(window, state, own, workspace)
    # Values depend on the plan, so the search must not take this window for one of another plan.
    stamp = root.ticks * root.cells + root.head
    for stop in range(root.stop_count):
        stamp = (stamp * 31 + model.route[stop]) % (1 << 56)
    window_of(window).rng = stamp
