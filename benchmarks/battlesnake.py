"""Battlesnake's speed beside the official tool and hisss.

    uv run python benchmarks/battlesnake.py [bots] [servers] [stepping] [batch]

`bots` and `servers` need the official `battlesnake` on the PATH, and `servers` needs Go. Their
Python bot is the starter, or the one in the folder that BATTLESNAKE_BOT names.
"""

import json
import os
import random
import shutil
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from harness import HERE, SNAKERY, ask_peer, main, one_core, peer_python, row, table

import snakery
from snakery.players.handins import Finder
from snakery.players.servers.building import libraries_of
from snakery.rules.registry import find_game

SEED, SECONDS = 20270102, 4
CONFINED_GAMES, URL_GAMES, GO_GAMES = 200, 60, 800
FLASK_SERVER, GO_SERVER = HERE / "peers" / "flask_server.py", HERE / "peers" / "go_server"


def official_rate(urls, scratch, games=URL_GAMES, at_once=1):
    """Its start-up, of a few milliseconds a game, is counted, as is ours."""
    snakes = [word for n, url in enumerate(urls) for word in ("-n", f"s{n}", "-u", url)]
    files = [scratch / f"{game}.jsonl" for game in range(games)]

    def play(game):
        line = ["battlesnake", "play", *snakes, "-r", str(SEED + game), "-o", files[game]]
        subprocess.run(line, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    began = time.perf_counter()
    with ThreadPoolExecutor(at_once) as pool:
        list(pool.map(play, range(games)))
    seconds = time.perf_counter() - began
    turns = (json.loads(line) for file in files for line in file.read_text().splitlines()[1:-2])
    return sum(len(turn["board"]["snakes"]) for turn in turns) / seconds


def python_bot(scratch):
    if not (bot := os.environ.get("BATTLESNAKE_BOT")):
        bot = str(scratch / "starter")
        subprocess.run([*SNAKERY, "new", bot, "--game", "battlesnake"], capture_output=True)
    return bot


def four_servers(line, stack):
    """Start them by hand, and return the addresses that they print."""
    urls, environment = [], os.environ | {"PORT": "0"}
    for _ in range(4):
        server = subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=environment)
        stack.enter_context(server)
        stack.callback(server.kill)
        urls.append(server.stdout.readline().strip())
    return urls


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
        bot = python_bot(scratch)
        urls = four_servers([peer_python(), FLASK_SERVER, bot], stack)
        official = official_rate(urls, scratch)
        table("Four bots", "Bot moves a second", "Ratio", "Ratio with the command's start")
        row("The official tool, with Flask", f"{official:,.0f}", "1", "1")
        for name, players, games in [
            ("Snakery, the same servers", urls, URL_GAMES),
            ("Snakery, confined", [bot] * 4, CONFINED_GAMES),
        ]:
            playing, whole = our_rates(players, games)
            row(name, f"{playing:,.0f}", f"{playing / official:.2f}", f"{whole / official:.2f}")


def servers():
    """Snakery starts them from their folders. The official tool gets them started by hand."""
    table("Four servers", "Bot moves a second", "Ratio", "Ratio with the command's start")

    def compare(kind, folder, games, official):
        playing, whole = our_rates([str(folder)] * 4, games)
        row(f"{kind}: the official tool", f"{official:,.0f}", "1", "1")
        row(
            f"{kind}: Snakery",
            f"{playing:,.0f}",
            *(f"{x / official:.2f}" for x in (playing, whole)),
        )

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        flask = shutil.copytree(python_bot(scratch), scratch / "flask")
        shutil.copy(FLASK_SERVER, flask)
        (flask / "bot.toml").write_text(f'run = "python {FLASK_SERVER.name} ."')
        subprocess.run([*SNAKERY, "install", flask], check=True, capture_output=True)
        (entry,) = stack.enter_context(closing(Finder(find_game("battlesnake")))).find(flask)
        python = libraries_of(entry) / ".venv" / "bin" / "python"
        with one_core():
            urls = four_servers([python, FLASK_SERVER, flask], stack)
            compare("Flask, one core", flask, URL_GAMES, official_rate(urls, scratch))
        subprocess.run(["go", "build", "-o", scratch / "go"], cwd=GO_SERVER, check=True)
        urls = four_servers([scratch / "go"], stack)
        official = official_rate(urls, scratch, GO_GAMES // 4)
        compare("Go, all cores", GO_SERVER, GO_GAMES, official)
        busy = official_rate(urls, scratch, GO_GAMES // 4, at_once=os.cpu_count())
        row(
            "Go: the official tool, a game on each core",
            f"{busy:,.0f}",
            f"{busy / official:.2f}",
            "",
        )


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


main({"bots": bots, "servers": servers, "stepping": stepping, "batch": batch})
