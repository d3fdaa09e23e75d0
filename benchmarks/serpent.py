"""The agents of Serpent, timed: python benchmarks/serpent.py [speed endurance]"""

import time
from pathlib import Path

import numpy as np
from harness import main, row, table

import snakery
from snakery.agents.compiled import SelfPlay
from snakery.agents.ladder.strategy import RUNGS
from snakery.core.seeds import derive

SEED = 20270101
TEN_TIMES = {"width": 126, "height": 95, "foods": 30, "walls": 240, "hazards": 30}


def microseconds_a_tick(player, **settings):
    snakery.run("serpent", [player], games=1, jobs=1, max_ticks=1)
    began = time.process_time()
    (result,) = snakery.run("serpent", [player], games=3, seed=SEED, jobs=1, **settings).players
    return (time.process_time() - began) * 1e6 / (3 * result.mean["ticks"])


def speed():
    table("CPU us a tick, in `run`", "40 x 30", "Ten times the cells and items")
    for name in ["greedy", "floodfill", *RUNGS]:
        usual, large = microseconds_a_tick(name), microseconds_a_tick(name, **TEN_TIMES)
        row(f"`{name}`", f"{usual:.1f}", f"{large:.1f}")
    starter = Path(snakery.__file__).parent / "starters" / "serpent.py"
    results = snakery.run("serpent", [starter], games=1, seed=SEED)
    wall = results.seconds * 1e6 / results.players[0].mean["ticks"]
    row("the starter bot in a worker (wall time)", f"{wall:.0f}", "")


def endurance():
    table("`planner`, 360,000 ticks", "End", "Score", "Mean pressure: first tenth", "Last", "Peak")
    for number in range(10):
        game = snakery.make("serpent", derive(SEED, number), max_ticks=360_000)
        bursts = SelfPlay().play(game, [snakery.agent("planner", seed=number)], pause=20)
        pressure = np.array([game.pressure for _ in bursts if game.ticks % 20 == 0])
        first, *_, last = (f"{part.mean():.0f}" for part in np.array_split(pressure, 10))
        row(f"game {number + 1}", game.end, f"{game.score:,}", first, last, pressure.max())


if __name__ == "__main__":
    main({"speed": speed, "endurance": endurance})
