"""The search as the agent uses it in the Sneks games: its limits, and what it has to show."""

from typing import Any

from snakery.agents.compiled import Decide
from snakery.agents.tactician.sneks.explain import explain
from snakery.agents.tactician.sneks.memory import SCALE, new_memory, search_of, tables_of
from snakery.agents.tactician.sneks.model import plan_within, set_up
from snakery.agents.tactician.sneks.search import follow_line, think
from snakery.core.compiler.jit import Words, kernel
from snakery.errors import InputError
from snakery.frame import Reasoning

FEEDING_LEVELS = (1, 16, 50, 170, 20_000)
FLYING_LEVELS = (1, 25, 550, 2_000, 20_000)
FILLING_LEVELS = (1, 520, 800, 2_200, 20_000)
FEWEST_ENTRIES, MOST_ENTRIES = 1 << 8, 1 << 18


class Engine:
    def level_nodes(self, game: Any) -> tuple[int, ...]:
        """More search pays off at a different pace in each kind of game."""
        if game.spec.growth:
            return FILLING_LEVELS
        return FLYING_LEVELS if game.settings.snek.has_momentum else FEEDING_LEVELS

    def build(self, game: Any, nodes: int, threads: int) -> tuple[Decide, Words]:
        if threads > 1:
            raise InputError("tactician has threads only in battlesnake: leave that option out.")
        workspace, position_size, node_cost = set_up(game)
        plan_within(workspace, nodes)
        nodes = max(1, nodes // node_cost)
        entries = min(max(FEWEST_ENTRIES, 1 << nodes.bit_length()), MOST_ENTRIES)
        memory = new_memory(workspace, position_size, entries)
        search_of(memory).max_nodes = nodes
        return decide, memory

    def set_clock(self, memory: Words, seconds: float) -> None:
        search_of(memory).seconds = seconds

    def reasoning(self, game: Any, memory: Words) -> Reasoning:
        progress, tables = search_of(memory), tables_of(memory)
        if not progress.depth:  # It had only one move, and did not search.
            think(game.state, memory, progress.seat, True)
        positions = tables.positions.reshape(-1, progress.position_size)
        line = list(positions[: follow_line(memory) + 1].copy())
        values, best, options = {progress.move: progress.value}, progress.value, tables.options[0]
        progress.max_depth = progress.depth
        for move in options["moves"][: options["move_count"]].tolist():
            if move not in values:
                progress.only_move = move
                think(game.state, memory, progress.seat, True)
                values[move] = min(progress.value, best)
        shown = {int(move): round(int(values[move]) / SCALE, 2) for move in sorted(values)}
        path, territory = explain(line, tables.workspace)
        return Reasoning(path, shown, f"depth {len(path)}", "", territory)


@kernel
def decide(state: Words, memory: Words, seat: int) -> int:
    return think(state, memory, seat, False)
