"""The agent: its limits, and what it offers to the views and to `snakery analyse`."""

import math
from typing import Any

import numpy as np

from snakery.agents.compiled import BuiltInAgent, Decide
from snakery.agents.options import TacticianOptions
from snakery.agents.tactician.memory import new_memory, search_of, tables_of
from snakery.agents.tactician.model import SCALE, SURE, WIN, Setup
from snakery.agents.tactician.search import search_for
from snakery.core.compiler.jit import Words, kernel
from snakery.frame import Reasoning
from snakery.lazy import load

MODELS = {"battlesnake": ".battlesnake.model:set_up", "sneks": ".sneks.model:set_up"}
FEWEST_ENTRIES, MOST_ENTRIES = 1 << 8, 1 << 18
NO_LIMIT = 1 << 62


class Tactician(BuiltInAgent):
    options: TacticianOptions
    _allowed = math.inf

    def build(self, game: Any) -> tuple[Decide, Words]:
        name = next(name for name in MODELS if game.spec.is_one_of((name,)))
        self._setup: Setup = load(__package__ + MODELS[name])(game)
        think, options = search_for(self._setup.model).think, self.options
        on_the_clock = options.ms or (self._allowed < math.inf and options.is_default)
        nodes = options.nodes if on_the_clock else options.node_limit
        self._setup.plan_within(self._setup.workspace, nodes or NO_LIMIT)
        nodes = max(1, nodes // self._setup.node_cost) if nodes else NO_LIMIT
        entries = min(max(FEWEST_ENTRIES, 1 << nodes.bit_length()), MOST_ENTRIES)
        memory = new_memory(self._setup, entries)
        search_of(memory).max_nodes = nodes
        self._set_clock(memory)

        @kernel
        def decide(state: Words, memory: Words, seat: int) -> int:
            return think(state, memory, seat, False)

        return decide, memory

    def allow(self, seconds: float) -> None:
        if self._allowed == math.inf:  # Its memory was made for another kind of limit.
            self._settings = None
        self._allowed = seconds

    def notice(self, game: Any) -> None:
        self._set_clock(self.memory)

    def chances(self, game: Any, seat: int = 0) -> dict[int, float]:
        """Each move's chance of winning, against the best replies. Fatal moves are left out."""
        self.move(game, seat)
        return {move: _chance(value) for move, value in self._explained(game)[0].items()}

    def reasoning(self, game: Any) -> Reasoning:
        values, line, memory = self._explained(game)
        path, territory = self._setup.explain(line, tables_of(memory).workspace)
        unit = "%" if self._setup.gives_chances else ""
        shown = {
            move: round(100.0 * _chance(value)) if unit else round(value / SCALE, 2)
            for move, value in values.items()
        }
        return Reasoning(path, shown, f"depth {len(path)}", unit, territory)

    def __getstate__(self) -> dict[str, Any]:
        """A variant's rules are in its memory by their address, which only this process has."""
        is_stale = self._spec and self._spec.has_own_step
        return super().__getstate__() | ({"_settings": None} if is_stale else {})

    def _explained(self, game: Any) -> tuple[dict[int, int], list[Words], Words]:
        """It searches a copy of its memory, so that being watched does not change its play."""
        memory, search = self.memory.copy(), search_for(self._setup.model)
        progress, tables = search_of(memory), tables_of(memory)
        if not progress.depth:  # It had only one move, and did not search.
            search.think(game.state, memory, progress.seat, True)
        positions = tables.positions.reshape(-1, progress.position_size)
        line = list(positions[: search.follow_line(memory) + 1].copy())
        values = {} if progress.is_bold else {progress.move: progress.value}
        best, options = values.get(progress.move, WIN), tables.options[0]
        progress.max_depth = progress.depth
        for move in options["moves"][: options["move_count"]].tolist():
            if move not in values:
                progress.only_move = move
                search.think(game.state, memory, progress.seat, True)
                values[move] = min(progress.value, best)
        return {int(move): int(values[move]) for move in sorted(values)}, line, memory

    def _set_clock(self, memory: Words) -> None:
        seconds = self.options.ms / 1000 if self.options.ms else np.inf
        search_of(memory).seconds = min(seconds, self._allowed)


def _chance(value: int) -> float:
    return float(value > 0) if abs(value) > SURE else 1 / (1 + math.exp(-int(value) / SCALE))
