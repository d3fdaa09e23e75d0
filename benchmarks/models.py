"""The time of a move by the models of `ppo`, as hand-ins: python benchmarks/models.py

Each figure is CPU time. The host's includes the observation, the rules and each game's set-up.
"""

import time
from pathlib import Path

from harness import row, table

import snakery
from snakery.envs import load_model
from snakery.policies import ppo

GAMES = 20
SETTINGS = {
    "classic": {"width": 10, "height": 10, "max_ticks": 500},
    "sneks": {"turn_limit": 500},
    "battlesnake": {},
}


def play(game, player):
    """The results, and the CPU seconds of this process."""
    began = time.process_time()
    results = snakery.run(game, player, games=GAMES, seed=0, jobs=1, settings=SETTINGS[game])
    return results, time.process_time() - began


def measure(game):
    file = Path(ppo.__file__).with_name(f"{game}.onnx")
    play(game, file)  # This compiles, and starts the fork server.
    confined, host = play(game, file)
    cpu = confined.cpu[file.stem]
    play(game, load_model(file))
    same, trusted = play(game, load_model(file))
    assert same.players[0].mean == confined.players[0].mean, "It played otherwise when confined."
    seconds = cpu.total, host, cpu.total + host, trusted
    row(game, *(f"{1000 * one / cpu.moves:.3f}" for one in seconds), f"{1000 * cpu.load:.0f}")


if __name__ == "__main__":
    table("Ms a move", "Worker", "Host", "Confined, in all", "Trusted", "Loading, once a game")
    for name in SETTINGS:
        measure(name)
