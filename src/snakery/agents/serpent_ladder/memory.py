"""The memory of a ladder agent: its strategy, its plan, and space to search and simulate in."""

from dataclasses import asdict
from typing import Annotated, Any, NamedTuple, get_args

import numpy as np

from snakery.agents.serpent_ladder.presets import Bonuses, Holds, Strategy, Trimming
from snakery.core.compiler.jit import Words
from snakery.core.compiler.packed_arrays import Tables
from snakery.core.compiler.records import layout, reader
from snakery.rules.serpent.settings import KINDS

NO_TRIMMING, SHORTEST, BY_RULE, BY_MODE, PRICED, LEVEL = range(len(get_args(Trimming)))
ALWAYS, IF_HUNGRY, NEVER = range(len(get_args(Bonuses)))
N, NQ, NQ2, AREA = range(len(get_args(Holds)))

HEADER = layout(
    rng=np.uint64,
    # The `Strategy`, as numbers. A negative `wall_weight` stands for None.
    **dict.fromkeys(("discount", "travel", "wall_weight", "risk", "price"), np.float64),
    **dict.fromkeys(("picks_best", "meals", "bonuses", "hungry", "tail", "spare"), np.int32),
    **dict.fromkeys(("trimming", "low", "high", "holds", "prices_segments"), np.int32),
    # The priorities, which are updated before each plan.
    slope=np.float64,  # lambda, the price of pressure, is this times the pressure
    points=(np.float64, len(KINDS)),  # what the agent counts each kind of item as scoring
    net_values=(np.float64, len(KINDS)),  # those points, less the price of the pressure added
    item_costs=(np.int32, len(KINDS)),  # what hitting one adds to the cost of a route
    wanted=np.int32,  # a bit for each kind that is a target
    mode=np.int32,
    last_thickness=np.int32,
    last_length=np.int32,
    # The plan, which holds while the game's tick, head and items are as expected.
    next_tick=np.int64,
    next_head=np.int32,
    next_changes=np.int32,
    planned=np.int32,
    played=np.int32,
    search=np.int32,  # numbers each search, so that none has to clear the last one's nodes
)
NODE = layout(search=np.int32, cost=np.int32, steps=np.int32, flags=np.int32)

Integers = Annotated[Any, np.int32]


class States(NamedTuple):
    """The agent's own Serpent states, which lack the game's random stream."""

    blank: Integers
    now: Integers
    after_first: Integers  # at the first target of the plan being scored
    chain: Integers  # at the latest of its later targets
    trial: Integers  # at a candidate for the next one
    best_trial: Integers
    escape: Integers  # at the end of a route to the tail


class Routes(NamedTuple):
    found: Integers  # the moves that the last search found
    candidate: Integers  # the moves to the first target of the plan being scored
    plan: Integers  # the moves being followed


class Search(NamedTuple):
    nodes: Annotated[Any, NODE]  # one for each cell
    heap: Annotated[Any, np.int64]


TABLES = Tables(HEADER, States, Routes, Search)
header_of, states_of = reader(HEADER), TABLES.reader(States)
routes_of, search_of = TABLES.reader(Routes), TABLES.reader(Search)


def new_memory(strategy: Strategy, blank_state: Words, cells: int) -> Words:
    memory = TABLES.pack(
        States(blank_state, *[len(blank_state)] * (len(States._fields) - 1)),
        Routes(cells, cells, cells),
        Search(nodes=cells, heap=4 * cells + 2),  # A node is queued at most once from each side.
    )
    fields = asdict(strategy) | {
        "bonuses": get_args(Bonuses).index(strategy.bonuses),
        "trimming": get_args(Trimming).index(strategy.trimming),
        "holds": get_args(Holds).index(strategy.holds),
        "wall_weight": -1 if strategy.wall_weight is None else strategy.wall_weight,
    }
    fields["picks_best"] = fields.pop("choice") == "best"
    if fields["trimming"] == LEVEL:
        fields |= {"trimming": BY_MODE, "prices_segments": True}
    for name, value in fields.items():
        header_of(memory)[name] = value
    return memory
