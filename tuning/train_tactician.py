"""Train the networks of `tactician`: python tuning/train_tactician.py ["standard duel" ...]

Each round plays games against itself at a small depth, and fits the network to the TD(lambda)
returns of the search's own values. Nothing else goes in. Every draw is seeded, so the same code on
the same kind of processor writes the same weights again.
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
from snakery.agents.tactician.battlesnake.model import boards_for, set_up
from snakery.agents.tactician.battlesnake.network import HIDDEN, INPUTS, OWN, Network
from snakery.agents.tactician.battlesnake.workspace import tables_of as model_tables_of
from snakery.agents.tactician.memory import new_memory, search_of, tables_of
from snakery.agents.tactician.model import SCALE
from snakery.agents.tactician.search import search_for
from snakery.core.seeds import derive
from snakery.kernels import PLAYING, below, kernel
from snakery.rules.battlesnake.kernels import safe_moves
from snakery.rules.battlesnake.state import battlesnake_of, snake_at
from snakery.rules.battlesnake.step import advance

BATCH, STEPS, RATE = 1024, 6000, 0.008
MOST_TURNS, MOST_RANDOM_TURNS = 1000, 8
SIDES = {11: 0.93, 7: 0.06, 19: 0.01}
"""The share of the games on each board."""
SETTINGS = {
    "standard": [{}],
    "hazards": [{"ruleset": "royale"}],
    "wrapped": [{"ruleset": "wrapped"}, {"ruleset": "wrapped", "map": "royale"}],
    "constrictor": [{"ruleset": "constrictor"}] * 4 + [{"ruleset": "wrapped_constrictor"}],
}


class Plan(NamedTuple):
    parent: str | None
    """The network that plays the first round."""
    depths: list[int]
    positions: int
    """For each round."""
    decay: float = 0.93
    """The lambda of TD(lambda)."""
    variants: tuple[dict, ...] = ()
    """More settings for some of its games."""


PLANS = {
    "standard duel": Plan(None, [2, 2, 2, 2, 3, 3, 3, 4, 4], 500_000),
    "standard many": Plan("standard duel", [1, 2, 2, 2, 2, 3, 3], 300_000),
    # Snakes that have learnt to leave food alone would starve among hungrier ones.
    "standard many again": Plan(
        "standard many", [2, 2, 2, 2, 2], 300_000, 0.96, ({"food_spawn_chance": 5},)
    ),
    "hazards duel": Plan("standard duel", [2, 2, 2, 3, 3], 300_000),
    "wrapped duel": Plan("standard duel", [2, 2, 2, 3, 3], 300_000),
    "constrictor duel": Plan(None, [2, 2, 2, 3, 3, 4, 4], 200_000),
    "hazards many": Plan("standard many", [2, 2, 2], 120_000),
    "wrapped many": Plan("standard many", [2, 2, 2], 120_000),
    "constrictor many": Plan("constrictor duel", [2, 2, 2], 120_000),
}


@functools.cache
def player_for(model, boards):
    think, describe = search_for(model).think, describer_for(boards)

    @kernel(boundscheck=False)
    def play(state, memory, moves, random_turns, features, chances):
        """Play until a snake wins, or many are down to two. Returns the number of positions."""
        game, search, own = battlesnake_of(state), search_of(memory), tables_of(memory).workspace
        for turn in range(len(chances)):
            for seat in range(game.seats):
                chances[turn, seat] = 0
                if snake_at(state, seat).end == PLAYING:
                    moves[seat] = think(state, memory, seat, True)
                    odds = np.exp(max(-12, min(12, search.value / SCALE)))
                    chances[turn, seat] = odds / (1 + odds)
                    move = below(search, 4)
                    if turn < random_turns and safe_moves(state, seat) >> move & 1:
                        moves[seat] = move
            if game.living == 2 < game.seats:
                return turn
            for index in range(describe(tables_of(memory).positions, own)):
                seat = model_tables_of(own).fronts[index].seat
                for feature in range(OWN):
                    features[turn, seat, feature] = model_tables_of(own).inputs[index, feature]
            if advance(state, moves, 0):
                for seat in range(game.seats):
                    snake = snake_at(state, seat)
                    drew = game.living == 0 and snake.out_at == game.ticks
                    chances[turn + 1, seat] = drew or snake.out_at == 0
                return turn + 1
        return 0

    return play


def self_play(name, plan, networks, depth, rng):
    """Each position's features by seat, which seats are in, and their target chances."""
    mode, field = name.split()
    variants, positions = [*SETTINGS[mode], *plan.variants], plan.positions
    seats, packed = 2 if field == "duel" else 4, network.pack(networks)

    @functools.cache
    def table(side, variant):
        settings = variants[variant] | {"width": side, "height": side}
        game = snakery.make("battlesnake", 0, seats, max_ticks=MOST_TURNS, **settings)
        setup = set_up(game, packed)
        memory = new_memory(setup, 1 << 12)
        search_of(memory).max_depth, search_of(memory).rng = depth, rng.integers(1 << 62)
        return game, memory, player_for(setup.model, boards_for(game))

    features = np.zeros((MOST_TURNS + 1, seats, OWN), np.float32)
    chances, moves = np.zeros((MOST_TURNS + 1, seats), np.float32), np.zeros(seats, np.int32)
    games, sides = [], rng.choice(list(SIDES), positions, p=list(SIDES.values())).tolist()
    while positions > 0:
        game, memory, play = table(sides.pop(), int(rng.integers(len(variants))))
        game.reset(int(rng.integers(1 << 62)))
        random_turns = int(rng.integers(MOST_RANDOM_TURNS + 1))
        turns = play(game.state, memory, moves, random_turns, features, chances)
        returns = chances[: turns + 1] / chances[: turns + 1].sum(1, keepdims=True)
        living, kept = chances[:turns] > 0, slice(random_turns, turns)
        bootstrap(returns, plan.decay)
        games.append((features[kept].astype(np.float16), living[kept], returns[kept]))
        positions -= len(games[-1][0])
    return [np.concatenate(part) for part in zip(*games, strict=True)]


@kernel
def bootstrap(chances, decay):
    for turn in range(len(chances) - 2, -1, -1):
        for seat in range(chances.shape[1]):
            chances[turn, seat] += decay * (chances[turn + 1, seat] - chances[turn, seat])


def fit(features, living, targets, rng):
    """Adam on the cross-entropy of the softmax over the living snakes, from a fresh start."""
    sample = features[::20][living[::20]].astype(np.float32)
    mean, scale = sample.mean(0), 1 / np.maximum(sample.std(0), 0.3)
    shapes = HIDDEN, (INPUTS, HIDDEN), HIDDEN
    biases, weights, outputs = parts = [rng.normal(0, 0.1, s).astype(np.float32) for s in shapes]
    weights[np.tile(sample.std(0) == 0, 2)] = (
        0  # What never varied here should not count elsewhere.
    )
    moments = [(0 * part, 0 * part) for part in parts]
    for step in range(1, STEPS + 1):
        rows = rng.integers(len(targets), size=BATCH)
        is_in = living[rows]
        own = (features[rows].astype(np.float32) - mean) * scale * is_in[..., None]
        others = (is_in.sum(1, dtype=np.float32) - 1)[:, None, None]
        inputs = np.concatenate([own, (own.sum(1, keepdims=True) - own) / others], 2)
        inputs = inputs.reshape(-1, INPUTS)
        hidden = np.maximum(inputs @ weights + biases, 0)
        scores = np.where(is_in, (hidden @ outputs).reshape(is_in.shape), -np.inf)
        odds = np.exp(scores - scores.max(1, keepdims=True))
        errors = (odds / odds.sum(1, keepdims=True) - targets[rows]).ravel() / BATCH
        back = np.outer(errors, outputs) * (hidden > 0)
        rate = RATE * min(step / 100, 1) * (1 - step / STEPS)
        gradients = back.sum(0), inputs.T @ back, errors @ hidden
        for part, (first, second), gradient in zip(parts, moments, gradients, strict=True):
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient * gradient - second)
            part -= rate * first / (np.sqrt(second) + 1e-8)
    weights *= np.tile(scale, 2)[:, None]  # The agent can then feed it plain counts.
    return Network(biases - np.tile(mean, 2) @ weights, weights, outputs)


def train(stage):
    plan, networks = PLANS[stage], json.loads(network.FILE.read_bytes())
    name, rng, rounds = stage.removesuffix(" again"), np.random.default_rng(derive(0, stage)), []
    networks[name] = networks[plan.parent] if plan.parent else network.BY_HAND
    for depth in plan.depths:
        rounds = [*rounds[-1:], self_play(name, plan, networks, depth, rng)]
        networks[name] = fit(*map(np.concatenate, zip(*rounds, strict=True)), rng)
        print(f"{stage}: depth {depth} done, at {time.process_time():.0f} CPU s", flush=True)
    rounded = np.vectorize(lambda number: float(f"{number:.5g}"))
    networks[name] = [rounded(part).tolist() for part in networks[name]]
    lines = (f'"{key}": {json.dumps(networks[key])}' for key in PLANS if key in networks)
    network.FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    for stage in sys.argv[1:] or PLANS:
        train(stage)
