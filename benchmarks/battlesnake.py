"""Battlesnake's speed on one core, beside the official tool and hisss.

    uv run python benchmarks/battlesnake.py [bots] [stepping] [batch]

`bots` needs the official `battlesnake` on the PATH. It plays the starter, or the bot in the folder
that BATTLESNAKE_BOT names.
"""

import json
import os
import random
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from harness import HERE, SNAKERY, ask_peer, main, one_core, peer_python, row, table

import snakery

SEED, SECONDS = 20270102, 4
CONFINED_GAMES, URL_GAMES = 200, 60


def official_rate(urls, scratch):
    """Its start-up, of a few milliseconds a game, is counted, as is ours."""
    snakes = [word for n, url in enumerate(urls) for word in ("-n", f"s{n}", "-u", url)]
    moves = seconds = 0
    for game in range(URL_GAMES):
        began, out = time.perf_counter(), scratch / "game.jsonl"
        line = ["battlesnake", "play", *snakes, "-r", str(SEED + game), "-o", out]
        subprocess.run(line, check=True, capture_output=True)
        seconds += time.perf_counter() - began
        turns = [json.loads(line) for line in out.read_text().splitlines()[1:-2]]
        moves += sum(len(turn["board"]["snakes"]) for turn in turns)
    return moves / seconds


def our_rates(players, games):
    """Bot moves a second while it plays, and over the whole command."""
    line = [*SNAKERY, "run", "battlesnake", *players, "--json", "--seed", str(SEED), "--games"]
    subprocess.run([*line, "1"], check=True, capture_output=True)
    began = time.perf_counter()
    results = json.loads(subprocess.check_output([*line, str(games)], stderr=subprocess.DEVNULL))
    seconds = time.perf_counter() - began
    assert not any(player["faults"] for player in results["players"])
    moves = sum(player["moves"] for player in results["players"])
    return moves / results["seconds"], moves / seconds


def bots():
    with one_core(), ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if not (bot := os.environ.get("BATTLESNAKE_BOT")):
            bot = str(scratch / "starter")
            subprocess.run([*SNAKERY, "new", bot, "--game", "battlesnake"], capture_output=True)
        urls, line = [], [peer_python(), HERE / "peers" / "flask_server.py", bot]
        for _ in range(4):
            server = stack.enter_context(subprocess.Popen(line, stdout=subprocess.PIPE, text=True))
            stack.callback(server.kill)
            urls.append(server.stdout.readline().strip())
        official = official_rate(urls, scratch)
        table("Four bots", "Bot moves a second", "Ratio", "Ratio with the command's start")
        row("The official tool, with Flask", f"{official:,.0f}", "1", "1")
        for name, players, games in [
            ("Snakery, the same servers", urls, URL_GAMES),
            ("Snakery, confined", [bot] * 4, CONFINED_GAMES),
        ]:
            playing, whole = our_rates(players, games)
            row(name, f"{playing:,.0f}", f"{playing / official:.2f}", f"{whole / official:.2f}")


def stepping():
    game, turns = snakery.make("battlesnake", SEED), 0
    seats = range(game.seats)
    game.step([game.safe_moves(seat)[0] for seat in seats])
    with one_core():
        began = time.process_time()
        while time.process_time() - began < SECONDS:
            game.reset(SEED + turns)
            while not game.done:
                game.step([random.choice(game.safe_moves(seat) or [0]) for seat in seats])
                turns += 1
        ours, theirs = turns / (time.process_time() - began), ask_peer("time_hisss.py", SECONDS)
    table("One game from Python, random safe moves", "Turns a second", "Ratio")
    row("hisss", f"{theirs:,.0f}", "1")
    row("Snakery", f"{ours:,.0f}", f"{ours / theirs:.1f}")


def batch():
    table("`Batch.play`, million turns a second", "Two snakes", "Four", "Sixteen on 25 x 25")
    for agent in ("random", "greedy", "floodfill"):
        rates = []
        for players, side, size in [(2, 11, 10_000), (4, 11, 10_000), (16, 25, 200)]:
            settings = {"players": players, "width": side, "height": side}
            snakery.Batch("battlesnake", 1, SEED, **settings).play([agent] * players)
            games = snakery.Batch("battlesnake", size, SEED, **settings)
            began = time.process_time()
            rates.append(games.play([agent] * players) / (time.process_time() - began))
        row(f"`{agent}`", *(f"{rate / 1e6:.2f}" for rate in rates))


main({"bots": bots, "stepping": stepping, "batch": batch})
