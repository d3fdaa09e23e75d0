"""Battlesnake for the search: the game's own turn, with none of the map's draws."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from snakery.agents.tactician.battlesnake import network
from snakery.agents.tactician.battlesnake.boldness import appetite, is_sacrifice
from snakery.agents.tactician.battlesnake.features import USUAL_CELLS, describer_for
from snakery.agents.tactician.battlesnake.network import (
    FIELDS,
    HIDDEN,
    LINEAR_BIAS,
    MODES,
    OWN,
    forward,
)
from snakery.agents.tactician.battlesnake.territory import HAZARDS, PASSABLE
from snakery.agents.tactician.battlesnake.workspace import (
    Mask,
    ModelTables,
    root_of,
    tables,
    tables_of,
)
from snakery.agents.tactician.model import (
    DRAW,
    MAX_REPLIES,
    SCALE,
    SURE,
    UNDECIDED,
    WIN,
    Model,
    Setup,
)
from snakery.core.compiler.bitboards import Bitboards, as_words, bitboards, from_words
from snakery.core.compiler.function_pointers import address_of, call
from snakery.core.compiler.jit import Words, inlined, kernel, unsigned
from snakery.core.compiler.memory_ops import copy
from snakery.core.end_reasons import LIMIT, PLAYING, WON
from snakery.core.grid import GRID, distance
from snakery.rules.battlesnake.kernels import moves_toward, safe_moves
from snakery.rules.battlesnake.settings import MAX_HEALTH
from snakery.rules.battlesnake.state import (
    battlesnake_of,
    hazards_on,
    size_in_use,
    snake_at,
    snake_table,
)
from snakery.rules.battlesnake.step import play_turn

SMALL, LARGE = bitboards(128), bitboards(640)
STANDARD, WITH_HAZARDS, WRAPPED, CONSTRICTOR = range(len(MODES))
NETWORKS_A_MODE = len(FIELDS)
PINCER_TURNS = 3
USUAL_WORK = 4 * USUAL_CELLS
"""A node takes about as long as its snakes times its cells."""
WORD_BITS = np.left_shift(np.uint32(1), np.arange(32, dtype=np.uint32)).view(np.int32)


def set_up(game: Any, networks: network.Floats | None = None) -> Setup:
    boards = boards_for(game)
    masks = [as_words(bits, boards.size) for bits in _fixed_masks(game) + [0] * game.seats]
    networks = network.trained_networks() if networks is None else networks
    seats = game.seats
    workspace = tables.pack(
        ModelTables(np.concatenate(masks), seats, seats, seats, networks, seats)
    )
    if game.spec.is_variant:
        root_of(workspace).own_turn = address_of(game.spec.play_turn)
    size = max(len(game.state), GRID + boards.size)
    explain = functools.partial(_explain, boards.size)
    node_cost = max(1, seats * game.width * game.height // USUAL_WORK)
    return Setup(_model_for(boards), size, workspace, explain, node_cost)


def boards_for(game: Any) -> Bitboards:
    return SMALL if game.width * game.height <= SMALL.size else LARGE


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
def _model_for(boards: Bitboards) -> Model:
    describe, words = describer_for(boards), boards.size // 32

    @kernel
    def set_root(
        state: Words, seat: int, wants_value: bool, position: Words, workspace: Words
    ) -> bool:
        copy(position, 0, state, 0, size_in_use(state))
        game, root = battlesnake_of(position), root_of(workspace)
        root.seat, root.ticks, root.length = seat, game.ticks, snake_at(position, seat).length
        root.is_bold = game.living > 2 and not (wants_value or game.constricts)
        game.rng = root.is_bold * root.length  # The search must not mix values of different roots.
        mode = (
            WRAPPED
            if game.wrap
            else WITH_HAZARDS
            if game.has_hazards or game.shrink_every
            else STANDARD
        )
        root.networks = NETWORKS_A_MODE * (CONSTRICTOR if game.constricts else mode)
        mark_hazards(position, workspace, words)
        return bool(root.is_bold)

    @kernel
    def evaluate(position: Words, workspace: Words) -> int:
        if battlesnake_of(position).shows_depth:  # Such hazards change from turn to turn.
            mark_hazards(position, workspace, words)
        value = log_odds(workspace, describe(position, workspace)) + appetite(position, workspace)
        return max(-SURE, min(SURE, int(SCALE * value)))

    return Model(set_root, size_in_use, list_options, play, evaluate)


@kernel
def mark_hazards(position: Words, workspace: Words, words: int) -> None:
    """Fill in the masks, of so many `words`, of the cells that hurt and those that do not kill."""
    game, masks = battlesnake_of(position), tables_of(workspace).masks
    for word in range(words):
        hurts, passable = 0, 0
        for cell in range(32 * word, min(32 * word + 32, game.cells)):
            damage = hazards_on(position, cell) * game.hazard_damage
            hurts |= WORD_BITS[cell & 31] * (damage > 0)
            passable |= WORD_BITS[cell & 31] * (damage < MAX_HEALTH - 1)
        masks[HAZARDS * words + word], masks[PASSABLE * words + word] = hurts, passable


@kernel
def list_options(position: Words, workspace: Words, options: Any) -> None:
    """All rivals make their first choice in one reply, their second in the next, and so on.

    That tries every move of every rival, in no more replies than a duel has. It can miss a pincer,
    so in its first turns a bold search tries every pair of moves of two rivals that are near.
    """
    game, root = battlesnake_of(position), root_of(workspace)
    own, safe, count = snake_at(position, root.seat), safe_moves(position, root.seat), 0
    options.moves[0] = own.heading
    for move in range(4):
        if safe >> move & 1:
            options.moves[count], count = move, count + 1
    options.move_count, options.reply_count = max(1, count), 1
    tries_pairs, pairs = root.is_bold and game.ticks - root.ticks < PINCER_TURNS, 1
    replies = MAX_REPLIES if tries_pairs else 4
    for reply in range(replies):
        options.replies[reply] = 0
    for other in range(game.seats):
        safe = 0 if other == root.seat else safe_moves(position, other)
        if safe:
            head = snake_at(position, other).head
            choices, count = choices_of(safe, moves_toward(position, head, own.head)[0])
            is_paired = tries_pairs and distance(position, head, own.head) <= 2 * PINCER_TURNS
            is_paired = is_paired and pairs * count <= MAX_REPLIES
            for reply in range(replies):
                index = reply // pairs % count if is_paired else min(reply, count - 1)
                options.replies[reply] |= (choices >> 2 * index & 3) << 2 * other
            pairs *= count if is_paired else 1
            options.reply_count = max(options.reply_count, count, pairs)


@inlined
def choices_of(safe: int, toward: int) -> tuple[int, int]:
    """A rival's safe moves in two bits each, those toward the snake first, and their count."""
    choices, count = 0, 0
    for wanted in (safe & toward, safe & ~toward):
        for move in range(4):
            choices |= (wanted >> move & 1) * move << 2 * count
            count += wanted >> move & 1
    return choices, count


@inlined
def play(position: Words, workspace: Words, move: int, reply: int) -> int:
    game, seat, moves = (
        battlesnake_of(position),
        root_of(workspace).seat,
        tables_of(workspace).moves,
    )
    for other in range(game.seats):
        moves[unsigned(other)] = move if other == seat else reply >> 2 * other & 3
    if is_sacrifice(position, workspace, moves):
        return SURE  # The search then prefers any other reply.
    if root_of(workspace).own_turn:
        call(root_of(workspace).own_turn, position, moves, 0)
    else:
        play_turn(position, moves, 0)
    end = snake_at(position, seat).end
    if end == PLAYING:
        return UNDECIDED
    is_draw = end == LIMIT or (game.living == 0 and game.last_standing)
    return WIN if end == WON else DRAW if is_draw else -WIN


@inlined
def log_odds(workspace: Words, snakes: int) -> float:
    """That the searching snake wins, given each snake's own inputs."""
    model, root = tables_of(workspace), root_of(workspace)
    weights, inputs = model.networks[root.networks + min(snakes, NETWORKS_A_MODE) - 1], model.inputs
    share, own, rivals = np.float32(1 / max(1, snakes - 1)), 0.0, -math.inf
    for index in range(snakes):
        for feature in range(OWN):
            inputs[index, OWN + feature] = 0
        for other in range(snakes):
            if other != index:
                add_share(inputs[index], inputs[other], share)
    for index in range(snakes):
        forward(weights, inputs[index], model.activity[index])
        score = float(model.activity[index, HIDDEN])
        if model.fronts[index].seat == root.seat:
            own = score
        elif rivals == -math.inf:
            rivals = score
        else:  # This is the log of the sum of their exponentials.
            rivals = max(rivals, score) + math.log1p(math.exp(-abs(rivals - score)))
    return own - rivals if snakes > 1 else own - LINEAR_BIAS


@inlined
def add_share(inputs: Any, rival: Any, share: Any) -> None:
    for feature in range(OWN):
        inputs[OWN + feature] += share * rival[feature]


def _explain(
    size: int, line: list[Words], workspace: Words
) -> tuple[tuple[int, ...], dict[int, tuple[int, ...]]]:
    mark_hazards(line[0], workspace, size // 32)
    snakes = describer_for(SMALL if size == SMALL.size else LARGE)(line[0], workspace)
    model, seat = tables_of(workspace), root_of(workspace).seat
    owned = map(from_words, model.masks.reshape(-1, size // 32)[Mask.OWNED :])
    territory = {
        other: tuple(cell for cell in range(size) if bits >> cell & 1 and line[0][GRID + cell] <= 0)
        for other, bits in zip(model.fronts["seat"][:snakes].tolist(), owned, strict=False)
    }
    return tuple(int(snake_table(position)["head"][seat]) for position in line[1:]), territory
