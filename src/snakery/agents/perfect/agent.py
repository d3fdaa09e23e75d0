"""The `perfect` agent: how hard it searches, and the memory that this takes."""

import functools
import math
from typing import Any, NamedTuple

from snakery.agents.compiled import BuiltInAgent, Decide
from snakery.agents.perfect import memory as tables
from snakery.agents.perfect import weights
from snakery.agents.perfect.lanes import build_lanes, twin_cell
from snakery.agents.perfect.memory import NEVER, TABLES, header_of, plan_of
from snakery.agents.perfect.planning import LONGEST_PLAN, MODES, decide, drop_stale_plan
from snakery.core.compiler.jit import Words
from snakery.core.grid import NOWHERE
from snakery.frame import Reasoning
from snakery.rules.game import Game

FULL_SEARCH_UP_TO = {"fast": 0, "best": 50 * 50, "patient": 128 * 128}
"""On more cells, `best` would take minutes over a game, and `patient` too long over one move."""
HUGE_BOARD = 256 * 256
"""With more cells than this, `fast` would take too long over one move."""


class Effort(NamedTuple):
    """How hard to search. The defaults are those of `effort=best`."""

    beam_width: int = 192
    per_node: int = 12  # the most candidates of the beam on one cell at one time
    extra_steps: int = 48  # how many steps a path may take beyond the estimated fewest
    detour_tries: int = 9000
    opening_walks: int = 48
    reach_margin: float = 0.3  # the share of the best path's reach cost that another might save
    max_nodes: int = 1 << 21  # while an apple is too far for a graph of this size, follow the tour


_quick = functools.partial(Effort, opening_walks=0, max_nodes=1 << 18)
EFFORTS = {
    "best": Effort(),
    "fast": _quick(beam_width=12, per_node=3, extra_steps=20, detour_tries=60, reach_margin=0.1),
    "least": _quick(beam_width=4, per_node=1, extra_steps=4, detour_tries=0, reach_margin=0),
}


class Perfect(BuiltInAgent):
    def build(self, game: Any) -> tuple[Decide, Words]:
        cells = game.width * game.height
        effort = "best"
        if cells > FULL_SEARCH_UP_TO[self.options.effort]:
            effort = "least" if cells > HUGE_BOARD else "fast"
        return decide, new_memory(game, EFFORTS[effort], weights.for_side(math.sqrt(cells)))

    def notice(self, game: Game) -> None:
        drop_stale_plan(game.state, self.memory)

    def reasoning(self, game: Any) -> Reasoning | None:
        if not len(self.memory):
            return None
        header = header_of(self.memory)
        done = max(0, game.ticks - int(header["planned_at"]))
        ahead = plan_of(self.memory).heads[done + 1 : header["plan_steps"] + 1]
        return Reasoning(path=tuple(ahead[ahead != NOWHERE].tolist()), mode=MODES[header["mode"]])


def new_memory(game: Game, effort: Effort, trends: weights.Trends) -> Words:
    lanes, cells = build_lanes(game.width, game.height), game.width * game.height
    faces, steps = int(lanes.faces.max()) + 2, LONGEST_PLAN * cells + 2
    nodes = min(effort.max_nodes, 4 * cells * (game.width + game.height + effort.extra_steps))
    set_size = (cells + 1 + faces) // 64 + 1
    memory = TABLES.pack(
        lanes,
        tables.Tuning(trends, now=len(trends)),
        tables.Times(
            trail=cells + steps,
            opens=cells + 1,
            face_opens=faces,
            ready=cells,
            apples=cells,
            arrival=cells,
            buckets=2 * cells + steps,
            queue=2 * cells + 2,
        ),
        tables.Graph(hug_value=cells + 1, entry_cost=cells, nodes=nodes, latest_node=cells),
        tables.Beam(
            candidates=effort.beam_width,
            children=2 * effort.beam_width,
            buckets=2 * effort.beam_width,
            visited=2 * effort.beam_width * set_size,
            links=min(nodes, steps * effort.beam_width),
        ),
        tables.Scoring(ages=cells + 2, body_sums=steps, summed=steps),
        tables.Paths(
            draft=steps,
            best=steps,
            step_on_best=cells,
            detour_mark=cells,
            tried=1024,
            successor=cells,
            joined=cells,
        ),
        tables.Plan(moves=steps, heads=steps, expected=len(game.state)),
        tables.OffLane(
            scratch=len(game.state),
            numbers=cells,
            route=steps - 4,
            walk=steps,
            retreat=steps,
            ways_back=steps,
            frontier=cells,
        ),
    )
    header = header_of(memory)
    header["twin"] = twin_cell(game.width, game.height)
    header["slots"] = cells - (header["twin"] != NOWHERE)
    header["side"], header["mean_steps"] = math.sqrt(cells), (game.width + game.height) / 3
    header["too_far"], header["set_size"] = NEVER, set_size
    for name, value in effort._asdict().items():
        header[name] = value
    return memory
