"""Train the networks of `tactician`: python tuning/train_tactician.py ["standard duel" ...]

Each round plays games against itself with a small search. The value network is then fitted to the
TD(lambda) returns of the search's own chances, and the policy to the moves that the search chose.
Nothing else goes in. Every draw is seeded, so the same code on the same kind of processor writes
the same weights again.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The order of its sums would depend on the cores.

import functools
import json
import sys
import time
from typing import NamedTuple

import numpy as np

import snakery
from snakery.agents.tactician.battlesnake import network
from snakery.agents.tactician.battlesnake.features import describer_for
from snakery.agents.tactician.battlesnake.model import boards_for, new_workspace
from snakery.agents.tactician.battlesnake.network import OWN, POLICY, VALUE
from snakery.agents.tactician.battlesnake.policy import policy_for
from snakery.agents.tactician.battlesnake.root import best_move, choose, situation_at_root, take_up
from snakery.agents.tactician.battlesnake.search import search_for
from snakery.agents.tactician.battlesnake.tree import new_memory, search_of, tree_of, workspace_of
from snakery.agents.tactician.battlesnake.workspace import root_of, tables_of
from snakery.core.seeds import derive
from snakery.kernels import PLAYING, below, kernel
from snakery.rules.battlesnake.kernels import safe_moves
from snakery.rules.battlesnake.state import battlesnake_of, snake_at
from snakery.rules.battlesnake.step import advance

BATCH, RATE, POSITIONS_A_STEP = 512, 0.004, 50
ROUNDS_KEPT, DECAY = 6, 0.95
"""A fit is to the games of so many rounds. DECAY is the lambda of TD(lambda)."""
EXPLORATION, CONFIDENCE = 0.8, 1.0
"""Self-play takes the networks at their word, or each round would make them less sure."""
MOST_TURNS, MOST_RANDOM_TURNS, TURNS_A_RANDOM_MOVE = 1000, 8, 200
MOVE_INPUTS = POLICY.inputs
SIDES = {11: 0.92, 7: 0.07, 19: 0.01}
"""The share of the games on each board."""
SETTINGS = {
    # Snakes that never run short of food would starve among hungrier ones.
    "standard": [{}] * 4 + [{"food_spawn_chance": 5}],
    "hazards": [{"ruleset": "royale"}],
    "wrapped": [{"ruleset": "wrapped"}, {"ruleset": "wrapped", "map": "royale"}],
    "constrictor": [{"ruleset": "constrictor"}] * 4 + [{"ruleset": "wrapped_constrictor"}],
    "snail": [{"map": "snail_mode"}],
}


class Plan(NamedTuple):
    parent: str | None
    """The networks that it starts from."""
    lines: list[int]
    """What the search has for a move, in each round."""
    positions: int
    """For each round."""


PLANS = {
    "standard duel": Plan(None, [24] * 8 + [48] * 8 + [96] * 12, 150_000),
    "standard many": Plan("standard duel", [24] * 6 + [48] * 6 + [80] * 6 + [160] * 4, 100_000),
    "hazards duel": Plan("standard duel", [32] * 4 + [64] * 6, 80_000),
    "wrapped duel": Plan("standard duel", [32] * 4 + [64] * 5, 80_000),
    "constrictor duel": Plan(None, [32] * 6 + [64] * 6, 60_000),
    "snail duel": Plan("hazards duel", [32] * 4 + [64] * 4, 60_000),
    "hazards many": Plan("standard many", [40] * 6, 50_000),
    "wrapped many": Plan("standard many", [40] * 6, 50_000),
    "constrictor many": Plan("constrictor duel", [40] * 8 + [100] * 10, 60_000),
    "snail many": Plan("hazards many", [40] * 6, 50_000),
}


class Record(NamedTuple):
    """One game, by turn and then by seat."""

    features: np.ndarray
    chances: np.ndarray
    move_features: np.ndarray
    choices: np.ndarray
    """How often the search chose each move, or -1 for a fatal one."""


@functools.cache
def player_for(boards):
    search, describe, set_priors = search_for(boards), describer_for(boards), policy_for(boards)
    words = boards.size // 32

    @kernel(boundscheck=False)
    def play(state, memory, moves, random_turns, features, chances, move_features, choices):
        """Play until a snake wins, or many are down to two. Returns the number of positions."""
        game, stream, workspace = battlesnake_of(state), search_of(memory), workspace_of(memory, 0)
        tree, model = tree_of(memory), tables_of(workspace)
        for turn in range(len(chances) - 1):
            take_up(state, memory, words)
            search(memory, 0)
            for seat in range(game.seats):
                if snake_at(state, seat).end == PLAYING:
                    situation = tree.situations[situation_at_root(memory, seat)]
                    chances[turn, seat] = situation.chances[best_move(memory, seat)] + 1e-6
                    set_priors(tree.root, workspace, seat, situation.priors)
                    safe = safe_moves(state, seat)
                    for move in range(4):
                        if safe >> move & 1:
                            choices[turn, seat, move] = model.seats[seat].choices[move]
                            for at in range(MOVE_INPUTS):
                                move_features[turn, seat, move, at] = model.move_inputs[move, at]
                    move = below(stream, 4)
                    is_random = turn < random_turns or below(stream, TURNS_A_RANDOM_MOVE) == 0
                    moves[seat] = move if is_random and safe >> move & 1 else choose(memory, seat)
            if game.living == 2 < game.seats:
                return turn
            for index in range(describe(tree.root, workspace)):
                for at in range(OWN):
                    features[turn, model.fronts[index].seat, at] = model.inputs[index, at]
            if advance(state, moves, 0):
                for seat in range(game.seats):
                    snake = snake_at(state, seat)
                    drew = game.living == 0 and snake.out_at == game.ticks
                    chances[turn + 1, seat] = drew or snake.out_at == 0
                return turn + 1
        return 0

    return play


def self_play(name, networks, lines, positions, rng):
    """The examples for each network: rows of features, which of them count, and their targets."""
    mode, field = name.split()
    variants, seats, packed = SETTINGS[mode], 2 if field == "duel" else 4, network.pack(networks)

    @functools.cache
    def table(side, variant):
        settings = variants[variant] | {"width": side, "height": side}
        game = snakery.make("battlesnake", 0, seats, max_ticks=MOST_TURNS, **settings)
        workspace = new_workspace(game, packed)
        root_of(workspace).confidence = CONFIDENCE
        memory = new_memory(game, workspace, 1 << 11)
        search_of(memory).max_lines, search_of(memory).rng = lines, rng.integers(1 << 62)
        search_of(memory).exploration = EXPLORATION
        return game, memory, player_for(boards_for(game.state))

    shapes = (OWN,), (), (4, MOVE_INPUTS), (4,)
    record = Record(*(np.zeros((MOST_TURNS + 1, seats, *shape), np.float32) for shape in shapes))
    moves, values, policies = np.zeros(seats, np.int32), [], []
    sides = rng.choice(list(SIDES), positions, p=list(SIDES.values())).tolist()
    while positions > 0:
        game, memory, play = table(sides.pop(), int(rng.integers(len(variants))))
        game.reset(int(rng.integers(1 << 62)))
        random_turns = int(rng.integers(MOST_RANDOM_TURNS + 1))
        record.chances[:], record.choices[:] = 0, -1
        turns = play(game.state, memory, moves, random_turns, *record)
        returns = record.chances[: turns + 1] / record.chances[: turns + 1].sum(1, keepdims=True)
        bootstrap(returns, DECAY)
        kept = slice(random_turns, turns)
        values.append(
            (record.features[kept].astype(np.float16), record.chances[kept] > 0, returns[kept])
        )
        seat = rng.integers(seats)
        choices = record.choices[:turns, seat]
        rows = np.flatnonzero(((choices >= 0).sum(1) > 1) & (choices.max(1, initial=0) > 0))
        shares = choices[rows].clip(0)
        shares /= shares.sum(1, keepdims=True)
        policies.append(
            (record.move_features[rows, seat].astype(np.float16), choices[rows] >= 0, shares)
        )
        positions -= len(values[-1][0])
    return {"value": joined(values), "policy": joined(policies)}


def joined(examples):
    return [np.concatenate(part) for part in zip(*examples, strict=True)]


@kernel
def bootstrap(chances, decay):
    for turn in range(len(chances) - 2, -1, -1):
        for seat in range(chances.shape[1]):
            chances[turn, seat] += decay * (chances[turn + 1, seat] - chances[turn, seat])


def fit(shape, start, steps, features, counts, targets, rng):
    """Adam on the cross-entropy of a softmax over the snakes, or the moves, that count."""
    copies = shape.inputs // features.shape[2]
    sample = features[::20][counts[::20]].astype(np.float32)
    mean, scale = sample.mean(0), 1 / np.maximum(sample.std(0), 0.3)
    means, scales = np.tile(mean, copies), np.tile(scale, copies)[:, None]
    if start:  # It learns on scaled features, where the agent feeds it plain counts.
        layers = [np.array(layer, np.float32) for layer in start]
        layers[0][0] += means @ layers[0][1:]
        layers[0][1:] /= scales
    else:
        layers = [rng.normal(0, size[0] ** -0.5, size).astype(np.float32) for size in shape.layers]
        layers[0][1:][np.tile(sample.std(0) == 0, copies)] = 0  # It knows nothing of these.
    moments = [(0 * layer, 0 * layer) for layer in layers]
    for step in range(1, steps + 1):
        rows = rng.integers(len(targets), size=BATCH)
        is_in = counts[rows]
        inputs = (features[rows].astype(np.float32) - mean) * scale * is_in[..., None]
        if copies > 1:
            others = (is_in.sum(1, dtype=np.float32) - 1)[:, None, None]
            inputs = np.concatenate([inputs, (inputs.sum(1, keepdims=True) - inputs) / others], 2)
        rate = RATE * min(step / 100, 1) * (1 - step / steps)
        slopes = gradients(layers, inputs[is_in], is_in, targets[rows])
        for layer, (first, second), slope in zip(layers, moments, slopes, strict=True):
            first += 0.1 * (slope - first)
            second += 0.01 * (slope * slope - second)
            layer -= rate * first / (np.sqrt(second) + 1e-6)
    layers[0][1:] *= scales
    layers[0][0] -= means @ layers[0][1:]
    return layers


def gradients(layers, inputs, is_in, targets):
    activity = [inputs]
    for layer in layers[:-1]:
        activity.append(np.maximum(activity[-1] @ layer[1:] + layer[0], 0))
    scores = np.full(is_in.shape, -np.inf, np.float32)
    scores[is_in] = activity[-1] @ layers[-1][1:, 0]
    odds = np.exp(scores - scores.max(1, keepdims=True))
    errors, slopes = (odds / odds.sum(1, keepdims=True) - targets)[is_in][:, None] / BATCH, []
    for layer, before in zip(layers[::-1], activity[::-1], strict=True):
        slopes.insert(0, np.vstack([errors.sum(0), before.T @ errors]))
        if before is not inputs:
            errors = errors @ layer[1:].T * (before > 0)
    return slopes


def train(name):
    plan, networks = PLANS[name], json.loads(network.FILE.read_bytes())
    rng, rounds = np.random.default_rng(derive(0, name)), []
    networks[name] = networks[plan.parent] if plan.parent else network.BY_HAND
    for number, lines in enumerate(plan.lines, 1):
        games = self_play(name, networks, lines, plan.positions, rng)
        rounds = [*rounds, games][-min(ROUNDS_KEPT, 1 + number // 3) :]
        steps = plan.positions // POSITIONS_A_STEP * (3 if number == len(plan.lines) else 1)
        before, networks[name] = networks[name], {}
        for kind, shape, share in ("value", VALUE, 1), ("policy", POLICY, 4):
            start = None if before is network.BY_HAND else before[kind]
            examples = joined(one[kind] for one in rounds)
            networks[name][kind] = fit(shape, start, steps // share, *examples, rng)
        print(f"{name}: round {number} done, at {time.process_time():.0f} CPU s", flush=True)
    save(name, networks[name])


def save(name, pair):
    """It reads the file again, so that plans can be trained side by side."""
    networks = json.loads(network.FILE.read_bytes())
    rounded = np.vectorize(lambda number: float(f"{number:.4g}"))
    networks[name] = {kind: [rounded(one).tolist() for one in pair[kind]] for kind in pair}
    lines = (f'"{key}": {json.dumps(networks[key])}' for key in PLANS if key in networks)
    network.FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    for name in sys.argv[1:] or PLANS:
        train(name)
