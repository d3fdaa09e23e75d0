"""Battlesnake for the search: the game's own turn, with none of the map's draws, and a judge."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from snakery.agents.tactician.battlesnake.features import describer_for
from snakery.agents.tactician.battlesnake.network import FIELDS, MODES, OWN, VALUE, Floats
from snakery.agents.tactician.battlesnake.territory import HAZARDS, PASSABLE
from snakery.agents.tactician.battlesnake.workspace import (
    MAX_DEPTH,
    Mask,
    ModelTables,
    root_of,
    tables,
    tables_of,
)
from snakery.core.compiler.bitboards import Bitboards, as_words, bitboards
from snakery.core.compiler.dense_layers import LANES
from snakery.core.compiler.function_pointers import address_of, call
from snakery.core.compiler.jit import Words, inlined, kernel, wide
from snakery.core.end_reasons import LIMIT, WON
from snakery.core.grid import GRID
from snakery.rules.battlesnake.settings import MAX_HEALTH
from snakery.rules.battlesnake.state import battlesnake_of, hazards_on, snake_at
from snakery.rules.battlesnake.step import play_turn

SMALL, LARGE = bitboards(128), bitboards(640)
STANDARD, WITH_HAZARDS, WRAPPED, CONSTRICTOR, SNAIL = range(len(MODES))
NETWORKS_A_MODE = len(FIELDS)
DRAW = 0.25
"""If a draw were worth half a win, two equal snakes would take one as soon as they could."""
EACH_TURN_LIVED = 1e-5
"""A snake that must die still puts it off, since its rivals may fail."""
LONE_LOG_ODDS = 1.0
CONFIDENCE = 0.65
"""The networks learn from quick games, in which a lead counts for more than in strong play."""
WORD_BITS = np.left_shift(np.uint32(1), np.arange(32, dtype=np.uint32)).view(np.int32)
SCORE, score_snake = VALUE.output, VALUE.forward


def new_workspace(game: Any, networks: tuple[Floats, Floats]) -> Words:
    size, seats = boards_for(game.state).size, game.seats
    masks = np.concatenate([as_words(bits, size) for bits in _fixed_masks(game) + [0] * seats])
    line = max(len(game.state), GRID + size), seats, seats, MAX_DEPTH + 1
    workspace = tables.pack(ModelTables(*line, masks, seats, seats, 4, SCORE + LANES, *networks))
    root_of(workspace).confidence = CONFIDENCE
    if game.spec.is_variant:
        root_of(workspace).own_turn = address_of(game.spec.play_turn)
    return workspace


def boards_for(state: Words) -> Bitboards:
    return SMALL if battlesnake_of(state).cells <= SMALL.size else LARGE


def _fixed_masks(game: Any) -> list[int]:
    def cells(holds: Callable[[int, int], bool]) -> int:
        everywhere = ((x, y) for y in range(game.height) for x in range(game.width))
        return sum(holds(*point) << cell for cell, point in enumerate(everywhere))

    right, bottom = game.width - 1, game.height - 1
    masks = {
        Mask.BOARD: cells(lambda x, y: True),
        Mask.NOT_LEFTMOST: cells(lambda x, y: x > 0),
        Mask.NOT_RIGHTMOST: cells(lambda x, y: x < right),
        Mask.EDGE: cells(lambda x, y: not game.settings.wraps and not (x % right and y % bottom)),
        Mask.EVEN: cells(lambda x, y: (x + y) % 2 == 0),
    }
    return [masks.get(Mask(index), 0) for index in range(Mask.OWNED)]


@functools.cache
def judge_for(boards: Bitboards) -> Callable[[Words, Words], None]:
    """Its kernel sets each seat's chance of winning from a position."""
    describe, words = describer_for(boards), boards.size // 32

    @kernel
    def judge(position: Words, workspace: Words) -> None:
        game, model, root = battlesnake_of(position), tables_of(workspace), root_of(workspace)
        for seat in range(game.seats):
            model.seats[seat].chance = result_of(position, seat, root.ticks)
        if game.over:
            return
        if game.shows_depth or game.has_trails:  # Such hazards change from turn to turn.
            mark_hazards(position, workspace, words)
        snakes, first, total = describe(position, workspace), 0.0, 0.0
        add_rivals(model.inputs, snakes)
        weights = model.values[row_for(position, workspace)]
        for index in range(snakes):
            score_snake(weights, model.inputs[index], model.activity)
            score = model.activity[SCORE]
            first = first if index else score
            odds = math.exp(min(root.confidence * (score - first), 30.0)) if index else 1.0
            model.seats[model.fronts[index].seat].chance, total = odds, total + odds
        if snakes == 1:  # With nobody to beat, it aims to be no worse off than at the root.
            root.lone_score = first if game.ticks == root.ticks else root.lone_score
            total += math.exp(root.lone_score - first - LONE_LOG_ODDS)
        for index in range(snakes):
            own = model.seats[model.fronts[index].seat]
            own.chance = max(own.chance / total, root.least_chance)

    return judge


@inlined
def result_of(position: Words, seat: int, first_tick: int) -> float:
    """What the game is worth to a snake whose game has ended."""
    game, snake = battlesnake_of(position), snake_at(position, seat)
    if snake.end == WON or (snake.end == LIMIT and game.seats == 1):
        return 1.0
    went_last = game.living == 0 and game.last_standing and snake.out_at == game.ticks
    if snake.end == LIMIT or went_last:
        return DRAW
    return float(EACH_TURN_LIVED * max(0, snake.out_at - first_tick))


@inlined
def add_rivals(inputs: Any, snakes: int) -> None:
    """Follow each snake's own features with the means of the others'."""
    share = np.float32(1 / max(1, snakes - 1))
    for index in range(snakes):
        for feature in range(OWN):
            inputs[index, OWN + feature] = 0
        for other in range(snakes):
            if other != index:
                add_share(inputs[index], inputs[other], share)


@inlined
def add_share(inputs: Any, rival: Any, share: Any) -> None:
    for feature in range(OWN):
        inputs[OWN + feature] += share * rival[feature]


@inlined
def row_for(position: Words, workspace: Words) -> int:
    """Which pair of networks judges this position."""
    snakes = min(battlesnake_of(position).living, NETWORKS_A_MODE)
    return wide(root_of(workspace).networks + snakes - 1)


@kernel
def set_root(position: Words, workspace: Words, words: int) -> None:
    game, root, mode = battlesnake_of(position), root_of(workspace), STANDARD
    if game.constricts:
        mode = CONSTRICTOR
    elif game.has_trails:
        mode = SNAIL
    elif game.wrap:
        mode = WRAPPED
    elif game.has_hazards or game.shrink_every:
        mode = WITH_HAZARDS
    root.networks, root.ticks = NETWORKS_A_MODE * mode, game.ticks
    mark_hazards(position, workspace, words)


@kernel
def mark_hazards(position: Words, workspace: Words, words: int) -> None:
    """Fill in two masks of `words` words: the cells that hurt, and those that do not kill."""
    game, masks = battlesnake_of(position), tables_of(workspace).masks
    for word in range(words):
        hurts, passable = 0, 0
        for cell in range(32 * word, min(32 * word + 32, game.cells)):
            damage = hazards_on(position, cell) * game.hazard_damage
            hurts |= WORD_BITS[cell & 31] * (damage > 0)
            passable |= WORD_BITS[cell & 31] * (damage < MAX_HEALTH - 1)
        masks[HAZARDS * words + word], masks[PASSABLE * words + word] = hurts, passable


@inlined
def play(position: Words, workspace: Words) -> None:
    """Play the workspace's moves, by a variant's rules if there are any."""
    if root_of(workspace).own_turn:
        call(root_of(workspace).own_turn, position, tables_of(workspace).moves, 0)
    else:
        play_turn(position, tables_of(workspace).moves, 0)
