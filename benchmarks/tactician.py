"""The strength and speed of `tactician` in Battlesnake, on seeds that it was not tuned on.

    uv run python benchmarks/tactician.py speed
    uv run python benchmarks/tactician.py match GAMES PLAYER RIVAL... [SETTING=VALUE...]

In a match the snakes think in turn, so that each has the core to itself. A RIVAL may be the URL of
another engine that has been set to the same time as PLAYER, such as `tactician:ms=10`.
"""

import json
import os
import statistics
import sys
import time
from contextlib import ExitStack, closing

from harness import one_core, row, table

import snakery
from snakery.agents.tactician.memory import search_of
from snakery.core.moves import MOVE_CODES
from snakery.players.http_client import Connection

SEED = int(os.environ.get("SEED", "20270102"))
PATIENCE_SECONDS = 30


def speed():
    table("Game", "Million nodes a second", "Mean depth", "Seconds for a game")
    for label, players, settings in [
        ("Duel", 2, {}),
        ("Wrapped duel", 2, {"ruleset": "wrapped"}),
        ("Four snakes", 4, {}),
        ("Duel on 19 x 19", 2, {"width": 19, "height": 19, "max_ticks": 300}),
    ]:
        nodes, depths, seconds, games = 0, [], 0, 3
        for seed in range(SEED, SEED + games):
            game = snakery.make("battlesnake", seed, players, **settings)
            ours, rival = snakery.agent("tactician"), snakery.agent("tactician", level=3)
            ours.prepare(game)
            while 0 in game.playing():
                began = time.process_time()
                moves = [ours.move(game)]
                seconds += time.process_time() - began
                nodes += search_of(ours.memory).nodes
                depths.append(int(search_of(ours.memory).depth))
                game.step(moves + [rival.move(game, seat) for seat in range(1, players)])
        depth = statistics.mean(filter(None, depths))
        row(label, f"{nodes / seconds / 1e6:.2f}", f"{depth:.1f}", f"{seconds / games:.1f}")


def mover(player, seed, stack):
    if not player.startswith("http"):
        return snakery.agent(player, seed).move
    connection = stack.enter_context(closing(Connection(player, PATIENCE_SECONDS)))

    def move(game, seat):
        connection.send("move", game.encoder()(seat))
        return MOVE_CODES[json.loads(connection.receive().content)["move"]]

    return move


def match(games, *words):
    """A game is left as soon as PLAYER is out, unless all went out with it, which is a draw."""
    players = [word for word in words if ":" in word or "=" not in word]
    settings = dict(word.split("=") for word in words if word not in players)
    scores, times = [], [[] for _ in players]
    for seed in range(SEED, SEED + int(games)):
        game = snakery.make("battlesnake", seed, len(players), **settings)
        with ExitStack() as stack:
            movers = [mover(player, seed, stack) for player in players]
            for move in movers:
                if hasattr(move, "__self__"):
                    move.__self__.prepare(game)
            while 0 in game.playing():
                moves = [0] * len(players)
                for seat in game.playing():
                    began = time.perf_counter()
                    moves[seat] = movers[seat](game, seat)
                    times[seat].append(time.perf_counter() - began)
                game.step(moves)
        own = game.standings()[0]
        scores.append(1 if own.won else 0.5 if own.measures["place"] == 1 else 0)
        print(seed, scores[-1], own.end, game.ticks, sum(game.alive), file=sys.stderr, flush=True)
    table("Player", "Won-drawn-lost", "Score, %", "Its ms a move", "The first rival's")
    counts = "-".join(str(scores.count(score)) for score in (1, 0.5, 0))
    error = statistics.stdev(scores) / len(scores) ** 0.5
    means = (f"{1000 * statistics.mean(own):.1f}" for own in times[:2])
    row(players[0], counts, f"{100 * statistics.mean(scores):.1f} ± {100 * error:.1f}", *means)


with one_core():
    {"speed": speed, "match": match}[sys.argv[1]](*sys.argv[2:])
