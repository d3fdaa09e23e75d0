"""The strength and speed of `tactician` in Battlesnake, on seeds that it was not tuned on.

    uv run python benchmarks/tactician.py speed|levels|parts
    uv run python benchmarks/tactician.py match GAMES PLAYER RIVAL... [SETTING=VALUE...]

In a match the snakes think in turn, so that each has the core to itself. A RIVAL may be the URL of
another engine that has been set to the same time as PLAYER, such as `tactician:ms=10`.
"""

import importlib
import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from harness import one_core, row, table

import snakery
import snakery.agents
from snakery.agents.built_in import AGENTS
from snakery.agents.options import LEVEL_NODES, TacticianOptions
from snakery.agents.tactician.memory import search_of
from snakery.core.moves import MOVE_CODES
from snakery.players.http_client import Connection

SEED = int(os.environ.get("SEED", "20270102"))
PATIENCE_SECONDS = 30
PARTS_NODES = 400
PARTS = {
    "The trained network: four weights set by hand": ("json.loads(FILE.read_bytes())", "{}"),
    "Bodies that give way, and not trained again": ("0 if game.constricts else snakes", "0"),
    "Looking further than one turn": ("MAX_DEPTH = 48", "MAX_DEPTH = 1"),
    "Reductions": ("REDUCE_FROM_DEPTH = 3", "REDUCE_FROM_DEPTH = 99"),
    "The transposition table": (
        "        if entry.key != key:",
        "        if ply or entry.key != key:",
    ),
}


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


def duels(first, second, games):
    """The first's score, with its standard error."""
    batch = snakery.Batch("battlesnake", games, SEED, players=2)
    batch.play([first, second])
    scores = [batch[index].standings()[0].measures["score"] for index in range(games)]
    return f"{statistics.mean(scores):.0f} ± {statistics.stdev(scores) / games**0.5:.0f}"


def levels():
    table("Level", "Nodes", "Score against the level below, or `floodfill`, %")
    players = ["floodfill", *(f"tactician:level={level}" for level in range(1, 6))]
    for level, games in enumerate([200, 200, 200, 200, 60], 1):
        row(level, LEVEL_NODES[level - 1], duels(players[level], players[level - 1], games))


def parts():
    """Each variant is a copy of the agent's package with one line changed."""
    table("Without", f"Score against the whole agent at {PARTS_NODES} nodes, %")
    spec, home = AGENTS["tactician"], Path(snakery.agents.__file__).parent
    with tempfile.TemporaryDirectory() as scratch:
        snakery.agents.__path__.append(scratch)
        for number, (part, (old, new)) in enumerate(PARTS.items()):
            name, changes = f"variant_{number}", 0
            for file in shutil.copytree(home / "tactician", Path(scratch, name)).rglob("*.py"):
                changes += (source := file.read_text()).count(old)
                file.write_text(
                    source.replace(old, new).replace("agents.tactician", f"agents.{name}")
                )
            assert changes == 1, part
            importlib.invalidate_caches()
            variant = replace(spec, agent_class=spec.agent_class.replace("tactician", name))
            options = TacticianOptions(nodes=PARTS_NODES)
            row(part, duels(variant.new(options, 0), spec.new(options, 0), 200))


def mover(player, seed, stack):
    if not player.startswith("http"):
        return snakery.agent(player, seed).move
    connection = stack.enter_context(closing(Connection(player, PATIENCE_SECONDS)))

    def move(game, seat):
        connection.send("move", game.encoder()(seat))
        return MOVE_CODES[json.loads(connection.receive())["move"]]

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
    {"speed": speed, "levels": levels, "parts": parts, "match": match}[sys.argv[1]](*sys.argv[2:])
