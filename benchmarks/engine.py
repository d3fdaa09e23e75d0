"""The engine's figures: python benchmarks/engine.py [peers scaling room startup memory contest]"""

import itertools
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from harness import HERE, SNAKERY, ask_peer, main, one_core, row, seconds_of, table

import snakery

SEED = 20270101
BOT = HERE / "bot"
COPIES = 10
MODES = {"sneks": "classic", "space": "space", "toroidal": "toroidal"}

BROKEN = [
    "while True: pass",
    "import time; time.sleep(1000)",
    "hoard = [bytearray(1 << 20) for _ in range(1 << 20)]",
    "import os; os.abort()",
    "return (",
    "return None",
    "raise SystemExit",
    "return input()",
    "return 1 / 0",
    "return 'UP'",
]


def moves_a_second(game, players, games, **settings):
    results = snakery.run(game, players, games=games, seed=SEED, jobs=1, **settings)
    assert not any(player.faults for player in results.players)
    moves = sum(p.games * (p.mean["ticks"] + p.mean.get("crashes", 0)) for p in results.players)
    return moves / results.seconds


def steps_a_second(steps=500_000, **settings):
    """One classic game stepped from Python. The snake follows its wrapping row or its own tail."""
    game = snakery.make("classic", seed=SEED, wrap=True, starve_after=0, **settings)
    game.step("right")
    began = time.perf_counter()
    for move in itertools.islice(itertools.cycle(["right", "down", "left", "up"]), steps):
        game.step(move)
        if game.done:
            game.reset(SEED)
    return steps / (time.perf_counter() - began)


def peers():
    table("One core, moves a second", "Peer", "Snakery", "Ratio")
    with one_core():
        for game, mode in MODES.items():
            peer = ask_peer("time_sneks.py", mode, BOT, COPIES, 20)
            rates = {"Python bots": moves_a_second(game, [BOT] * COPIES, 20)}
            for agent in ("random", "greedy", "floodfill"):
                rates[f"`{agent}`"] = moves_a_second(game, [agent] * COPIES, 300)
            for players, rate in rates.items():
                row(f"`{game}`, {players}", f"{peer:,.0f}", f"{rate:,.0f}", f"{rate / peer:,.0f}x")
        peer, rate = ask_peer("time_retro.py"), steps_a_second()
        row("`classic`, `game.step`", f"{peer:,.0f}", f"{rate:,.0f}", f"{rate / peer:.1f}x")


def tick_nanoseconds(game, moves):
    """The compiled step alone, on moves that the game has to survive."""
    moves = np.array(moves, np.int32)
    game.clone().follow(moves[: game.seats])
    began = time.perf_counter()
    used = game.follow(moves)
    assert used == len(moves)
    return (time.perf_counter() - began) * 1e9 / (used / game.seats)


def scaling():
    from snakery.core.grid import neighbour, tour_move

    table("Compiled tick", "Board", "Length", "ns")
    for side, length in [(20, 2), (200, 2), (200, 20_000), (1024, 2), (1024, 500_000)]:
        game = snakery.make("classic", SEED, width=side, height=side, start_length=length)
        cell, moves = game.head[1] * side + game.head[0], []
        for _ in range(20_000):
            moves.append(tour_move(game.state, cell))
            cell = neighbour(game.state, cell, moves[-1])
        row("`classic`", f"{side} x {side}", f"{length:,}", f"{tick_nanoseconds(game, moves):.0f}")
    for side, length in [(100, 1), (1000, 1), (1000, 900)]:
        world = {"rows": side, "columns": side, "food_count": 0}
        game = snakery.make("sneks", SEED, world=world, turn_limit=10**6)
        game._entities["size"] = length
        ticks = tick_nanoseconds(game, [0] * 500_000)
        row("`sneks`, one snek", f"{side} x {side}", length, f"{ticks:.0f}")


def room():
    table("`classic`, a confined bot that calls `room`", "Starting length", "Moves a second")
    with one_core():
        for side, length, games in [(20, 3, 20), (20, 200, 20), (100, 3, 2), (1024, 3, 1)]:
            board = {"width": side, "height": side, "start_length": length, "max_ticks": 2000}
            rate = moves_a_second("classic", [HERE / "room_bot"], games, **board)
            row(f"{side:,} x {side:,}", length, f"{rate:,.0f}")


def startup():
    numba = seconds_of([sys.executable, "-c", "import numba"], 7)
    table("Warm command", "Seconds", "Over `import numba`")
    for command in [
        "--help",
        "run classic greedy --games 1",
        "run serpent greedy --games 1",
        "run sneks floodfill greedy --games 1",
        "run sneks benchmarks/bot --games 1",
        "run space examples/class/hungry greedy --games 1",
    ]:
        warm = seconds_of([*SNAKERY, *command.replace("run", f"run --seed {SEED}").split()], 7)
        row(f"`{command}`", f"{warm:.2f}", f"{warm / numba:.2f}")


def watched_run(*arguments):
    """The results of a run, its wall time, and its peaks in MB: all processes, and one worker."""
    with tempfile.TemporaryFile() as output:
        began, total, worker = time.perf_counter(), 0, 0
        command = [*SNAKERY, "run", *map(str, arguments), "--seed", str(SEED), "--json"]
        process = psutil.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                sizes = {member: member.memory_full_info() for member in family}
                workers = [one for one in family if "fork_server" in " ".join(one.cmdline())]
            except psutil.Error:
                continue
            total = max(total, sum(size.pss for size in sizes.values()))
            worker = max([worker, *(sizes[one].rss for one in workers)])
            time.sleep(0.05 + len(family) / 500)
        output.seek(0)
        return json.load(output), time.perf_counter() - began, total / 2**20, worker / 2**20


def memory():
    table("Run", "Games", "All processes, MB", "Largest worker, MB")
    for label, arguments in {
        "`sneks`, agents": ["sneks", "greedy", "floodfill", "random"],
        "`sneks`, two bots, 20 ticks": ["sneks", BOT, BOT, "--set", "turn_limit=20"],
    }.items():
        for games in (100, 10_000):
            _, _, total, worker = watched_run(*arguments, "--games", games)
            row(label, f"{games:,}", f"{total:.0f}", f"{worker:.0f}" if worker else "")


def contest():
    table("200 bots, 20 of them broken, 20 games each", "Seconds", "Peak MB")
    with tempfile.TemporaryDirectory() as folder:
        sound = itertools.cycle(sorted((HERE.parent / "examples" / "class").iterdir()))
        for number in range(180):
            shutil.copytree(next(sound), Path(folder, f"sound{number}"))
        for number, line in enumerate(BROKEN * 2):
            Path(folder, f"broken{number}.py").write_text(
                "from snakery.sneks import Snek\n"
                f"class CustomSnek(Snek):\n    def get_next_action(self):\n        {line}\n"
            )
        for seats in (6, 200):
            options = ["--seats", seats, "--games", 20]
            results, seconds, total, _ = watched_run("sneks", folder, *options)
            faulted = {player["name"] for player in results["players"] if player["faults"]}
            assert faulted == {f"broken{number}" for number in range(20)}, faulted
            row(f"`--seats {seats}`", f"{seconds:.0f}", f"{total:,.0f}")


if __name__ == "__main__":
    main(
        {section.__name__: section for section in (peers, scaling, room, startup, memory, contest)}
    )
