"""The environments' figures.

    python benchmarks/envs.py [peer crowd battlesnake scaling crowds others threads before]

`before` compares with another checkout of Snakery, whose folder SNAKERY_BEFORE names.
"""

import functools
import itertools
import os
import subprocess
import sys
import time
from pathlib import Path

import gymnasium
import numpy as np
import pettingzoo
from harness import HERE, ask_peer, main, one_core, row, table

import snakery.envs
from snakery.core.grid import neighbour, tour_move

SEED = 20270101
SECONDS, BURST_SECONDS = 0.6, 0.02
OBSERVATIONS = ["planes", "window", "features", "pixels"]
SMALL = {"width": 12, "height": 12}
PUFFERLIB = 7.6e6
"""Its C snake of October 2024, on the machine of README.md. It is not run here."""


def jumanji_python():
    """JAX is too heavy for the other peers' environment."""
    if given := os.environ.get("SNAKERY_JUMANJI_PYTHON"):
        return given
    home = HERE / ".peers"
    if not home.exists():
        subprocess.run(["uv", "venv", "--python", "3.12", home], check=True)
        subprocess.run(["uv", "pip", "install", "-p", home, "-r", HERE / "jumanji.txt"], check=True)
    return home / "bin" / "python"


def best_rate(step, clock=time.process_time):
    """Of short bursts, as for the peer. `step` returns how many steps it has made."""
    best, until = 0, clock() + SECONDS
    for _ in range(3):
        step()
    while (began := clock()) < until or not best:
        steps, calls = 0, 1
        while (spent := clock() - began) < BURST_SECONDS:
            steps += sum(step() for _ in range(calls))
            calls *= 2
        best = max(best, steps / spent)
    return best


def random_actions(space, games):
    rows = max(16, min(4096, 200_000 // games))
    return np.random.default_rng(SEED).integers(space.n, size=(rows, games))


def laps(game, games):
    """Moves that follow the loop through every cell, so that a long snake lives."""
    cell, moves = game.head[1] * game.width + game.head[0], []
    for _ in range(game.width * game.height):
        moves.append(tour_move(game.state, cell))
        cell = neighbour(game.state, cell, moves[-1])
    return [np.full(games, move) for move in moves]


def vector_rate(name="Classic", games=1024, clock=time.process_time, **keywords):
    """A call that only resets a game is not counted as a step of it."""
    envs = gymnasium.make_vec(f"snakery/{name}-v0", games, **keywords)
    held = [envs.reset(seed=SEED)]  # as a trainer holds the last observation
    long = "start_length" in keywords
    actions = laps(envs.game(0), games) if long else random_actions(envs.single_action_space, games)
    actions = itertools.cycle(list(actions))

    def step():
        held[0] = envs.step(next(actions))
        return games

    rate, ended, calls = best_rate(step, clock), 0, max(8, min(2000, 200_000 // games))
    if keywords.get("autoreset_mode") != "SameStep":
        for _ in range(calls):
            step()
            ended += np.count_nonzero(held[0][2] | held[0][3])
    envs.close()
    return rate * (1 - ended / calls / games)


def single_rate(name, **keywords):
    env = gymnasium.make(f"snakery/{name}-v0", **keywords)
    env.reset(seed=SEED)
    actions = itertools.cycle(random_actions(env.action_space, 1).ravel().tolist())

    def step():
        if any(env.step(next(actions))[2:4]):
            env.reset()
        return 1

    return best_rate(step)


def parallel_rate(name, **keywords):
    env = pettingzoo.make("parallel", f"snakery/{name}-v0", players=10, **keywords)
    env.reset(seed=SEED)
    actions = itertools.cycle(random_actions(env.action_space("snek_0"), 10).tolist())

    def step():
        if not env.agents:
            env.reset()
        return len(env.step(dict(zip(env.agents, next(actions), strict=False)))[0])

    return best_rate(step)


def crowd_rate(games=1, players=256, columns=640, rows=360, food=4096, **keywords):
    """PufferLib's task: sneks that respawn, an 11 x 11 window, and random actions."""
    world = {"columns": columns, "rows": rows, "food_count": food}
    settings = {"world": world, "snek": {"respawn": True}, "turn_limit": 10**9} | keywords
    envs = snakery.envs.make_parallel_vec(
        "snakery/Sneks-v0", games, players=players, observation="window", **settings
    )
    held, lots = [envs.reset(seed=SEED)], np.random.default_rng(SEED)
    actions = itertools.cycle(list(lots.integers(4, size=(1000, games, players))))

    def step():
        held[0] = envs.step(next(actions))
        return games * players

    for _ in range(1000):  # by when the sneks have grown and died as they will from then on
        step()
    return best_rate(step)


def battlesnake_rate(games=256, **keywords):
    """Only living snakes are counted. Choosing their random safe moves is timed too."""
    envs = snakery.envs.make_parallel_vec("snakery/Battlesnake-v0", games, **keywords)
    observations, infos = envs.reset(seed=SEED)
    held, lots = [observations, infos], np.random.default_rng(SEED)

    def step():
        masks, living = held[1]["action_mask"], np.count_nonzero(held[1]["end"] == 0)
        actions = (masks * (1 + lots.random(masks.shape, np.float32))).argmax(axis=2)
        held[0], *_, held[1] = envs.step(actions)
        return living

    for _ in range(500):  # until the games are out of step with each other
        step()
    return best_rate(step)


@functools.cache
def jumanji_rate():
    command = [jumanji_python(), HERE / "peers" / "time_jumanji.py", "1024", "12"]
    return float(subprocess.check_output(command, text=True).split()[-1])


def millions(rate):
    return f"{rate / 1e6:.3g}"


def peer():
    table("12 x 12, 1,024 games, one core", "Million steps a second", "Ratio")
    with one_core():
        theirs = jumanji_rate()
        row("Jumanji", millions(theirs), "")
        for observation in OBSERVATIONS:
            ours = vector_rate(observation=observation, **SMALL)
            row(f"`{observation}`", millions(ours), f"{ours / theirs:.0f}x")


def crowd():
    table("256 sneks a board", "Million snake steps a second", "PufferLib's figure", "Jumanji")
    with one_core():
        theirs = jumanji_rate()
        row("Jumanji, on its own task", millions(theirs), "", "")
        for games, copy in itertools.product((1, 4), (False, True)):
            ours, label = crowd_rate(games, copy=copy), f"{games} at once, `copy={copy}`"
            row(label, millions(ours), f"{ours / PUFFERLIB:.1f}x", f"{ours / theirs:.0f}x")


def battlesnake():
    table("Battlesnake, four snakes", "Million snake steps a second", "hisss", "Its best")
    with one_core():
        modes = "observing", "only-observing"
        theirs = [ask_peer("time_hisss.py", 2 * SECONDS, mode) for mode in modes]
        row("hisss, stepping and observing", millions(theirs[0]), "", "")
        row("hisss, observing one position again and again", millions(theirs[1]), "", "")
        for games, observation in ((1, "planes"), (256, "planes"), (256, "window")):
            ours = battlesnake_rate(games, observation=observation)
            ratios = (f"{ours / rate:.1f}x" for rate in theirs)
            row(f"{games} at once, `{observation}`", millions(ours), *ratios)


def crowds():
    table("One board, `copy=False`", "Million snake steps a second")
    cases = {f"{food:,} foods": {"food": food} for food in (40, 4096, 10_000)}
    cases |= {f"{n:,} x {n:,}": {"columns": n, "rows": n} for n in (200, 1024)}
    cases |= {f"{players:,} sneks": {"players": players} for players in (26, 2560)}
    greedy = {"players": 128, "opponents": ["greedy"] * 128}
    cases |= {f"128 and 128 `greedy`, {n:,} foods": greedy | {"food": n} for n in (40, 800, 10_000)}
    with one_core():
        for label, case in cases.items():
            row(label, millions(crowd_rate(copy=False, **case)))


def before():
    source = Path(os.environ["SNAKERY_BEFORE"]).resolve() / "src"
    table("Million steps a second, before and now", *(f"`{one}`" for one in OBSERVATIONS))
    cases = {"Classic, 1,024 games": SMALL}
    for name, games in itertools.product(("Sneks", "Space"), (64, 256)):
        cases[f"{name}, {games} games"] = {"name": name, "games": games}
    with one_core():
        for label, case in cases.items():
            calls = [case | {"observation": one} for one in OBSERVATIONS]
            script = f"import envs; print(*(envs.vector_rate(**call) for call in {calls}))"
            there = {"cwd": HERE, "env": os.environ | {"PYTHONPATH": str(source)}}
            old = map(
                float, subprocess.check_output([sys.executable, "-c", script], **there).split()
            )
            pairs = zip(old, (vector_rate(**call) for call in calls), strict=True)
            row(label, *(f"{millions(a)}, {millions(b)}: {b / a:.1f}x" for a, b in pairs))


def scaling():
    table("Classic, million steps a second", "`planes`", "`window`")
    cases = {f"{games:,} at 12 x 12": SMALL | {"games": games} for games in (1, 64, 1024, 65_536)}
    cases |= {f"1,024 at {n} x {n}": {"width": n, "height": n} for n in (20, 40, 100)}
    cases |= {
        "1,024 at 12 x 12, length 60 and up": SMALL | {"start_length": 60},
        "1,024 at 100 x 100, length 5,000": {"width": 100, "height": 100, "start_length": 5000},
        "1,024 at 12 x 12, `copy=False`": SMALL | {"copy": False},
        "1,024 at 12 x 12, relative actions": SMALL | {"actions": "relative"},
        "1,024 at 12 x 12, `SameStep`": SMALL | {"autoreset_mode": "SameStep"},
    }
    with one_core():
        for label, case in cases.items():
            row(label, *(millions(vector_rate(observation=o, **case)) for o in OBSERVATIONS[:2]))


def others():
    table("Default settings, million steps a second", *(f"`{one}`" for one in OBSERVATIONS))
    cases = {f"{name}, `make`": (single_rate, name) for name in ("Classic", "Serpent", "Sneks")}
    cases |= {
        f"{name}, 64 games": (vector_rate, name, 64) for name in ("Serpent", "Sneks", "Space")
    }
    cases |= {
        f"{name}, PettingZoo, 10 sneks": (parallel_rate, name)
        for name in ("Sneks", "Space", "Toroidal")
    }
    with one_core():
        for label, (rate, *arguments) in cases.items():
            row(label, *(millions(rate(*arguments, observation=one)) for one in OBSERVATIONS))


def threads():
    """By the wall clock, so it needs two idle cores."""
    table("Million steps a second", "One thread", "Two")
    for label, case in {
        "1,024 at 12 x 12, `planes`": SMALL,
        "65,536 at 12 x 12, `planes`": SMALL | {"games": 65_536},
        "65,536 at 12 x 12, `window`": SMALL | {"games": 65_536, "observation": "window"},
        "1,024 of Serpent, `window`": {"name": "Serpent", "observation": "window"},
    }.items():
        rates = (vector_rate(clock=time.perf_counter, threads=count, **case) for count in (1, 2))
        row(label, *map(millions, rates))


if __name__ == "__main__":
    sections = [peer, crowd, battlesnake, scaling, crowds, others, threads]
    sections += [before] if "SNAKERY_BEFORE" in os.environ else []
    main({section.__name__: section for section in sections})
