"""Monte Carlo tree search for moves that are made at once.

The search plays many short lines from the root. In each turn of a line, every snake picks a move
for itself, by what its moves have brought it in that situation, and without seeing the others'
picks. A line ends at a situation that is new, where a network estimates everyone's chances.

Where a move depends on a guess, the snakes keep answering each other's habits. So their picks
settle into the mixture that solves that turn's matrix game, and a gamble is valued as a gamble.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

from snakery.agents.tactician.battlesnake.errors import (
    HABIT,
    charge_for_dying,
    draw_careless_rivals,
    erring_move,
    slips,
)
from snakery.agents.tactician.battlesnake.model import judge_for, play
from snakery.agents.tactician.battlesnake.policy import policy_for
from snakery.agents.tactician.battlesnake.tree import (
    NOBODY,
    OUT,
    UNJUDGED,
    extended,
    find_situations,
    search_of,
    tree_of,
    workspace_of,
)
from snakery.agents.tactician.battlesnake.workspace import MAX_DEPTH, root_of, tables_of
from snakery.core.compiler.bitboards import Bitboards
from snakery.core.compiler.clock import now
from snakery.core.compiler.jit import Words, inlined, kernel, unsigned
from snakery.core.compiler.memory_ops import copy
from snakery.core.end_reasons import PLAYING
from snakery.core.rng import below, uniform
from snakery.rules.battlesnake.state import battlesnake_of, size_in_use, snake_at

FEWEST_LINES, LINES_A_CLOCK_CHECK = 8, 32


@functools.cache
def search_for(boards: Bitboards) -> Callable[[Words, int], None]:
    """Its kernel, `search(memory, thread)`, plays lines until they or the time run out."""
    judge, set_priors = judge_for(boards), policy_for(boards)

    @inlined
    def play_line(memory: Words, workspace: Words, prober: int) -> int:
        """Play on until a snake is in a new situation, or the game ends. Returns the turns."""
        model, depth = tables_of(workspace), 0
        game = battlesnake_of(model.position)
        while not (find_situations(memory, workspace, depth) or game.over or depth == MAX_DEPTH):
            for seat in range(game.seats):
                step = model.steps[unsigned(depth), unsigned(seat)]
                if step.situation == OUT:
                    if snake_at(model.position, seat).end == PLAYING:  # It is careless.
                        model.moves[unsigned(seat)] = erring_move(workspace, seat, HABIT)
                    continue
                situation = tree_of(memory).situations[unsigned(step.situation)]
                if situation.visits == 0:
                    set_priors(model.position, workspace, seat, situation.priors)
                if slips(memory, workspace, seat, depth) or (seat == prober and depth == 0):
                    step.move = erring_move(workspace, seat, 0.0)
                else:
                    step.move = pick(root_of(workspace), situation, search_of(memory).exploration)
                    if depth == 0:
                        model.seats[seat].choices[step.move] += 1
                model.moves[unsigned(seat)] = step.move
            advance(workspace)
            depth += 1
        return depth

    @kernel
    def search(memory: Words, thread: int) -> None:
        limits, workspace = search_of(memory), workspace_of(memory, thread)
        own, seats = root_of(workspace), len(tables_of(workspace).seats)
        while has_time(limits, own.lines):
            go_to_root(memory, workspace)
            careless_share = draw_careless_rivals(memory, workspace)
            # A prober tries a first move at random, unseen by the others, to learn its worth.
            prober = below(own, seats) if uniform(own) < limits.curiosity else NOBODY
            length = play_line(memory, workspace, prober)
            judge(tables_of(workspace).position, workspace)
            charge_for_dying(memory, workspace, careless_share)
            learn(memory, workspace, length, prober)
            own.lines, own.turns = own.lines + 1, own.turns + length

    return search


@inlined
def pick(stream: Any, situation: Any, exploration: float) -> int:
    """The move with the best chance so far, with a bonus for one that has been tried too little.

    Each bonus has some noise, or two snakes could fall into step and seem to read each other.
    """
    bonus = exploration * spread(situation) * math.sqrt(situation.visits + 1)
    dice = below(stream, 1 << 32)
    best, best_promise = 0, UNJUDGED
    for move in range(4):
        prior, tries = situation.priors[move], situation.tries[move]
        promise = situation.chances[move] if tries else situation.chance
        promise += bonus * prior * (0.5 + (dice >> 8 * move & 255) / 256) / (1 + tries)
        if (prior > 0) & (promise > best_promise):
            best, best_promise = move, promise
    return best


@kernel
def learn(memory: Words, workspace: Words, length: int, prober: int) -> None:
    """Go back along the line, and credit each move with the chances that it led to."""
    model, situations = tables_of(workspace), tree_of(memory).situations
    seats = model.seats
    for depth in range(length, -1, -1):
        steps = model.steps[unsigned(depth)]
        for seat in range(len(seats)):
            step, chance = steps[unsigned(seat)], seats[unsigned(seat)].chance
            if step.situation == OUT or (depth == 0 < length and NOBODY != prober != seat):
                continue
            situation = situations[unsigned(step.situation)]
            if situation.chance == UNJUDGED:
                situation.chance = chance
            elif depth < length:
                move = unsigned(step.move)
                situation.visits += 1
                situation.tries[move] += 1
                surprise = chance - situation.chances[move]
                situation.chances[move] += surprise / situation.tries[move]
                situation.chance += (chance - situation.chance) / (situation.visits + 1)
        for seat in range(len(seats) if 0 < depth < length else 0):
            step = steps[unsigned(seat)]
            if step.situation != OUT:
                chances = situations[unsigned(step.situation)].chances
                best = max(chances[0], chances[1], chances[2], chances[3])
                regret = best - chances[unsigned(step.move)]
                if regret > 0:
                    give_back(seats, seat, search_of(memory).hindsight * regret)


@inlined
def give_back(seats: Any, seat: int, regret: float) -> None:
    """Earlier turns should not be judged by a poor move that was made only to explore.

    So the snake gets back most of what that move is known to cost, at the others' expense.
    """
    before = seats[seat].chance
    after = min(before + regret, 1.0)
    kept = (1 - after) / max(1 - before, 1e-6)
    for other in range(len(seats)):
        seats[other].chance *= kept
    seats[seat].chance = after


@inlined
def spread(situation: Any) -> float:
    """How much outcomes vary from here, which is least when the game is nearly decided."""
    return math.sqrt(abs(situation.chance * (1 - situation.chance)) + 0.001)


@inlined
def go_to_root(memory: Words, workspace: Words) -> None:
    """A variant's rules may draw numbers. They get made-up ones, and never the game's."""
    tree, model = tree_of(memory), tables_of(workspace)
    copy(model.position, 0, tree.root, 0, size_in_use(tree.root))
    battlesnake_of(model.position).rng = root_of(workspace).rng >> unsigned(1)
    for seat in range(len(model.seats)):
        model.seats[seat].route, model.seats[seat].is_careless = tree.routes[seat], False


@inlined
def advance(workspace: Words) -> None:
    model = tables_of(workspace)
    for seat in range(len(model.seats)):
        model.seats[seat].route = extended(model.seats[seat].route, model.moves[seat])
    play(model.position, workspace)


@inlined
def has_time(limits: Any, lines: int) -> bool:
    if lines < FEWEST_LINES:
        return True
    is_due = limits.deadline and lines % LINES_A_CLOCK_CHECK == 0
    return lines * limits.threads < limits.max_lines and not (is_due and now() > limits.deadline)
