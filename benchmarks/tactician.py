"""The strength and speed of `tactician` in Battlesnake, on seeds that it was not tuned on.

    uv run python benchmarks/tactician.py speed|levels|openings
    uv run python benchmarks/tactician.py match GAMES PLAYER RIVAL... [SETTING=VALUE...]
    uv run python benchmarks/tactician.py threads [GAMES]

In a match the snakes think in turn, and `ms` is the thread's CPU time, so that a busy machine is
fair to both. A RIVAL may be the agent of a git revision, such as `tactician@082793b:ms=10`, or the
URL of another engine that has been set to the same time. `threads` needs two idle cores.
"""

import ctypes
import functools
import io
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from harness import HERE, row, table
from llvmlite import binding

import snakery
import snakery.agents
from snakery.agents.registry import find_agent
from snakery.agents.tactician.battlesnake.engine import LEVEL_NODES
from snakery.agents.tactician.battlesnake.tree import workspaces
from snakery.agents.tactician.battlesnake.workspace import root_of
from snakery.core.compiler import clock
from snakery.core.moves import MOVE_CODES
from snakery.players.http_client import UrlConnection

SEED = int(os.environ.get("SEED", "20270104"))
PATIENCE_SECONDS = 30
OPENING_TURNS = 12
THREAD_CLOCK = ctypes.CFUNCTYPE(ctypes.c_double)(time.thread_time)
SCRATCH = tempfile.TemporaryDirectory()


def speed():
    table("Game", "Thousand lines a second", "Turns in a line", "Seconds for a game")
    for label, players, settings in [
        ("Duel", 2, {}),
        ("Wrapped duel", 2, {"ruleset": "wrapped"}),
        ("Four snakes", 4, {}),
        ("Duel on 19 x 19", 2, {"width": 19, "height": 19, "max_ticks": 300}),
    ]:
        lines, turns, seconds, games = 0, 0, 0, 2
        for seed in range(SEED, SEED + games):
            game = snakery.make("battlesnake", seed, players, **settings)
            ours, rival = snakery.agent("tactician"), snakery.agent("tactician", level=3)
            ours.move(game)  # This loads its code.
            while 0 in game.playing():
                began = time.process_time()
                moves = [ours.move(game)]
                seconds += time.process_time() - began
                own = root_of(workspaces(ours.memory)[0])
                lines, turns = lines + own.lines, turns + own.turns
                game.step(moves + [rival.move(game, seat) for seat in range(1, players)])
        row(label, f"{lines / seconds / 1e3:.0f}", f"{turns / lines:.1f}", f"{seconds / games:.1f}")


def with_error(scores):
    error = statistics.stdev(scores) / len(scores) ** 0.5
    return f"{100 * statistics.mean(scores):.1f} ± {100 * error:.1f}"


def levels():
    table("Level", "Nodes", "Games", "Score against the level below, or `floodfill`, %")
    players = ["floodfill", *(f"tactician:level={level}" for level in range(1, 6))]
    for level, games in enumerate([200, 200, 200, 100, 30], 1):
        scores = [score(play([players[level], players[level - 1]], n)) for n in range(games)]
        row(level, LEVEL_NODES[level - 1], games, with_error(scores))


def openings(games=1000, player="tactician"):
    table("Against `floodfill`s", "Games", f"Dead by turn {OPENING_TURNS}, %")
    for label, seats, side in ("Four", 4, 11), ("Four on 7 x 7", 4, 7), ("Eight", 8, 11):
        players = [player, *["floodfill"] * (seats - 1)]
        settings = {"width": side, "height": side, "max_ticks": OPENING_TURNS}
        dead = [int(not play(players, number, **settings).alive[0]) for number in range(int(games))]
        row(label, games, with_error(dead))


@functools.cache
def class_at(revision):
    """It unpacks the agent's package as it was then, under another name. Give it no `level`."""
    name, folder = f"tactician_{revision}", f"{revision}:src/snakery/agents/tactician"
    packed = subprocess.check_output(["git", "archive", "--format=zip", folder], cwd=HERE.parent)
    zipfile.ZipFile(io.BytesIO(packed)).extractall(home := Path(SCRATCH.name, name))
    for file in home.rglob("*.py"):
        text = file.read_text().replace("options.node_limit", "options.nodes")
        file.write_text(text.replace("agents.tactician", f"agents.{name}"))
    snakery.agents.__path__.append(SCRATCH.name)
    return f"snakery.agents.{name}.agent:Tactician"


def mover(player, game, seed, stack):
    if not player.startswith("http"):
        name, _, options = player.partition(":")
        name, _, revision = name.partition("@")
        spec, options = find_agent(f"{name}:{options}".removesuffix(":"))
        agent = (replace(spec, agent_class=class_at(revision)) if revision else spec).new(
            options, seed
        )
        agent.prepare(game)
        return agent.move
    connection = stack.enter_context(closing(UrlConnection(player, PATIENCE_SECONDS)))

    def move(game, seat):
        connection.send("move", game.encoder()(seat))
        return MOVE_CODES[json.loads(connection.receive())["move"]]

    return move


def play(players, number, times=None, **settings):
    """A game is left as soon as the first player is out."""
    game = snakery.make("battlesnake", SEED + number, len(players), **settings)
    with ExitStack() as stack:
        seeds = range((SEED + number) * game.seats, (SEED + number + 1) * game.seats)
        movers = [mover(one, game, seed, stack) for one, seed in zip(players, seeds, strict=True)]
        while 0 in game.playing():
            moves = [0] * game.seats
            for seat in game.playing():
                began = time.process_time()
                moves[seat] = movers[seat](game, seat)
                if times:
                    times[seat].append(time.process_time() - began)
            game.step(moves)
    return game


def score(game):
    """It is a draw if all went out with the first player."""
    own = game.standings()[0]
    return 1 if own.won else 0.5 if own.measures["place"] == 1 else 0


def match(games, *words):
    players = [word for word in words if ":" in word or "=" not in word]
    settings = dict(word.split("=") for word in words if word not in players)
    scores, times = [], [[] for _ in players]
    for number in range(int(games)):
        scores.append(score(game := play(players, number, times, **settings)))
        print(number, scores[-1], game.standings()[0].end, game.ticks, file=sys.stderr, flush=True)
    table("Player", "Won-drawn-lost", "Score, %", "Its CPU ms a move", "The first rival's")
    counts = "-".join(str(scores.count(score)) for score in (1, 0.5, 0))
    means = (f"{1000 * statistics.mean(own):.1f}" for own in times[:2])
    row(players[0], counts, with_error(scores), *means)


def threads(games=400):
    match(games, "tactician:ms=10,threads=2", "tactician:ms=10")


if __name__ == "__main__":
    if sys.argv[1] != "threads":
        binding.add_symbol(clock.SYMBOL, ctypes.cast(THREAD_CLOCK, ctypes.c_void_p).value)
    sections = speed, levels, openings, match, threads
    {one.__name__: one for one in sections}[sys.argv[1]](*sys.argv[2:])
