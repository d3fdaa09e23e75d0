"""The search as the agent uses it: its limits, its threads, and what it has to show."""

import functools
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from snakery.agents.compiled import Decide
from snakery.agents.tactician.battlesnake import network
from snakery.agents.tactician.battlesnake.errors import observe_rivals
from snakery.agents.tactician.battlesnake.features import USUAL_CELLS, describer_for
from snakery.agents.tactician.battlesnake.model import boards_for, mark_hazards, new_workspace
from snakery.agents.tactician.battlesnake.root import (
    best_move,
    choose,
    is_guess,
    situation_at_root,
    take_up,
)
from snakery.agents.tactician.battlesnake.search import (
    FEWEST_LINES,
    advance,
    go_to_root,
    search_for,
)
from snakery.agents.tactician.battlesnake.tree import (
    NOBODY,
    OUT,
    find_situations,
    new_memory,
    search_of,
    tree_of,
    workspaces,
)
from snakery.agents.tactician.battlesnake.workspace import MAX_DEPTH, Mask, root_of, tables_of
from snakery.core.compiler.bitboards import Bitboards, from_words
from snakery.core.compiler.jit import Words, kernel
from snakery.core.grid import GRID
from snakery.frame import Outlook, Reasoning
from snakery.rules.battlesnake.kernels import safe_moves
from snakery.rules.battlesnake.state import battlesnake_of, snake_table

LEVEL_NODES = (1, 50, 300, 2_000, 20_000)
FEWEST_SITUATIONS, MOST_SITUATIONS = 1 << 9, 1 << 18
MOST_RETRIES = 20
CURIOSITY = 0.5
"""An analysis spends this share of its lines on moves that a player would not look at twice."""
LEAST_CHANCE, HOPELESS = 0.005, 0.002
"""Any living snake is given at least LEAST_CHANCE. So a move whose chance is below HOPELESS dies in
most of its lines."""


class Engine:
    def level_nodes(self, game: Any) -> tuple[int, ...]:
        return LEVEL_NODES

    def build(self, game: Any, nodes: int, threads: int) -> tuple[Decide, Words]:
        """A line counts as several nodes, so that a move takes about as long on any board."""
        line_cost = (game.seats + 1) * max(1, game.width * game.height // USUAL_CELLS)
        lines = FEWEST_LINES + nodes // line_cost
        wanted = 1 << (2 * game.seats * lines).bit_length()
        situations = min(max(FEWEST_SITUATIONS, wanted), MOST_SITUATIONS)
        workspace = new_workspace(game, network.trained_networks())
        memory = new_memory(game, workspace, situations, threads)
        search_of(memory).max_lines = lines
        return _decide_for(boards_for(game.state)), memory

    def set_clock(self, memory: Words, seconds: float) -> None:
        search_of(memory).seconds = seconds

    def decide_in_threads(self, state: Words, memory: Words, seat: int, threads: int) -> int:
        """Grow one tree in several threads.

        A lone snake uses one thread, since its scores are relative to that thread's root.
        """
        boards = boards_for(state)
        if battlesnake_of(state).living == 1 or safe_moves(state, seat).bit_count() < 2:
            threads = 1
        search_of(memory).seat, search_of(memory).threads = seat, threads
        if threads == 1:
            return _decide_for(boards)(state, memory, seat)
        observe_rivals(state, memory)
        take_up(state, memory, boards.size // 32)
        with ThreadPoolExecutor(threads - 1) as pool:
            helpers = pool.map(functools.partial(search_for(boards), memory), range(1, threads))
            search_for(boards)(memory, 0)
            list(helpers)
        return choose(memory, seat)

    def outlooks(self, game: Any, memory: Words) -> dict[int, Outlook]:
        """Each snake's outlook.

        One search gives them all, since every snake in it plays for itself.
        """
        search, boards = search_of(memory), boards_for(game.state)
        player, search.seat = search.seat, NOBODY
        search.threads, search.curiosity = 1, CURIOSITY
        root_of(workspaces(memory)[0]).least_chance = LEAST_CHANCE
        take_up(game.state, memory, boards.size // 32)
        search_for(boards)(memory, 0)
        outlooks = {seat: _outlook(game, memory, seat) for seat in game.playing()}
        search.curiosity = root_of(workspaces(memory)[0]).least_chance = 0
        search.seat = player
        return outlooks

    def reasoning(self, game: Any, memory: Words) -> Reasoning:
        seat, move = int(search_of(memory).seat), int(search_of(memory).move)
        chances = self.outlooks(game, memory)[seat].chances
        shown: dict[int, float] = {move: round(100 * chance) for move, chance in chances.items()}
        path = _expected_line(memory, seat, move)
        return Reasoning(path, shown, f"depth {len(path)}", "%", _territory(memory))


@functools.cache
def _decide_for(boards: Bitboards) -> Decide:
    search, words = search_for(boards), boards.size // 32

    @kernel
    def decide(state: Words, memory: Words, seat: int) -> int:
        search_of(memory).seat = seat
        observe_rivals(state, memory)
        take_up(state, memory, words)
        safe = safe_moves(state, seat)
        if safe & safe - 1:
            search(memory, 0)
        return choose(memory, seat)

    return decide


def _outlook(game: Any, memory: Words, seat: int) -> Outlook:
    """A short search may have passed a move over, and then goes on until it has tried each."""
    moves, search = game.safe_moves(seat), search_of(memory)
    limits = search.max_lines, search.deadline, search.curiosity
    for _ in range(MOST_RETRIES):
        situation = tree_of(memory).situations[situation_at_root(memory, seat)]
        if all(situation["tries"][move] for move in moves):
            break
        lines = root_of(workspaces(memory)[0]).lines + FEWEST_LINES * game.seats
        search.max_lines, search.deadline, search.curiosity = lines, 0, 1
        search_for(boards_for(game.state))(memory, 0)
    search.max_lines, search.deadline, search.curiosity = limits
    found = {int(move): float(situation["chances"][move]) for move in moves}
    chances = {move: round(one, 3) * (one >= HOPELESS) for move, one in found.items()}
    return Outlook(chances or {int(best_move(memory, seat)): 0.0}, bool(is_guess(memory, seat)))


def _expected_line(memory: Words, seat: int, first_move: int) -> tuple[int, ...]:
    """The cells that the snake enters if everyone makes the move that was tried most."""
    workspace, situations = workspaces(memory)[0], tree_of(memory).situations
    model, cells = tables_of(workspace), list[int]()
    go_to_root(memory, workspace)
    for depth in range(MAX_DEPTH):
        find_situations(memory, workspace, depth)
        slots = model.steps[depth]["situation"][: len(model.moves)]
        if slots[seat] == OUT or (depth and not situations[slots[seat]]["visits"]):
            break
        model.moves[:] = situations[slots]["tries"].argmax(axis=1)
        model.moves[seat] = model.moves[seat] if depth else first_move
        advance(workspace)
        cells.append(int(snake_table(model.position)["head"][seat]))
    return tuple(cells)


def _territory(memory: Words) -> dict[int, tuple[int, ...]]:
    workspace, root = workspaces(memory)[0], tree_of(memory).root
    boards, model = boards_for(root), tables_of(workspace)
    mark_hazards(root, workspace, boards.size // 32)
    snakes = describer_for(boards)(root, workspace)
    owned = map(from_words, model.masks.reshape(-1, boards.size // 32)[Mask.OWNED :])
    return {
        seat: tuple(
            cell for cell in range(boards.size) if bits >> cell & 1 and root[GRID + cell] <= 0
        )
        for seat, bits in zip(model.fronts["seat"][:snakes].tolist(), owned, strict=False)
    }
