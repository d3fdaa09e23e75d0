"""The environments' figures: python benchmarks/envs.py [peer scaling others threads]"""

import itertools
import os
import subprocess
import time

import gymnasium
import numpy as np
import pettingzoo
from harness import HERE, main, one_core, row, table

import snakery.envs  # noqa: F401
from snakery.core.grid import neighbour, tour_move

SEED = 20270101
SECONDS, BURST_SECONDS = 0.6, 0.02
OBSERVATIONS = ["planes", "window", "features", "pixels"]
SMALL = {"width": 12, "height": 12}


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


def millions(rate):
    return f"{rate / 1e6:.3g}"


def peer():
    table("12 x 12, 1,024 games, one core", "Million steps a second", "Ratio")
    with one_core():
        command = [jumanji_python(), HERE / "peers" / "time_jumanji.py", "1024", "12"]
        theirs = float(subprocess.check_output(command, text=True).split()[-1])
        row("Jumanji", millions(theirs), "")
        for observation in OBSERVATIONS:
            ours = vector_rate(observation=observation, **SMALL)
            row(f"`{observation}`", millions(ours), f"{ours / theirs:.0f}x")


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
    main({section.__name__: section for section in (peer, scaling, others, threads)})
