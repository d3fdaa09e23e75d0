"""How Serpent's best agents last, and which measure is best to hold level.

python benchmarks/serpent.py [deaths endurance thesis thesis_again]
"""

from types import SimpleNamespace

import numpy as np
from harness import main, row, table

import snakery
from snakery.agents.compiled_games import SelfPlay
from snakery.core.seeds import derive
from snakery.parallel import open_pool
from snakery.study.plan import StudyPlan, StudySize
from snakery.study.play import play_thesis
from snakery.study.thesis_tables import kind_table, overall_table

SEED, STUDY_SEED = 20270101, 189946322683


def deaths():
    table("1,000 games", "Score", "Deaths")
    for one in snakery.run("serpent", ["planner", "pressure"], games=1000, seed=SEED).players:
        score, (_, high) = one.mean["score"], one.interval["score"]
        row(f"`{one.name}`", f"{score:,.0f} ± {high - score:.0f}", sum(one.deaths.values()))


def endurance():
    table("`planner`, 360,000 ticks", "End", "Score", "Mean pressure: first tenth", "Last", "Peak")
    for number in range(10):
        game = snakery.make("serpent", derive(SEED, number), max_ticks=360_000)
        bursts = SelfPlay().play(game, [snakery.agent("planner", seed=number)], pause=20)
        pressure = np.array([game.pressure for _ in bursts if game.ticks % 20 == 0])
        first, *_, last = (f"{part.mean():.0f}" for part in np.array_split(pressure, 10))
        row(f"game {number + 1}", game.end, f"{game.score:,}", first, last, pressure.max())


def thesis(seed=STUDY_SEED, games=200, jobs=None):
    """That part of `snakery study --seed SEED --games GAMES` alone."""
    plan = StudyPlan(StudySize(games=games), seed, {})
    with open_pool(jobs=jobs) as pool:
        study = SimpleNamespace(plan=plan, thesis=play_thesis(plan, pool, lambda: None))
    for rows in (list(overall_table(study)), list(kind_table(study))):
        table(*rows[0])
        for cells in rows:
            row(*cells.values())


def thesis_again():
    thesis(SEED, 50)


if __name__ == "__main__":
    main({one.__name__: one for one in (deaths, endurance, thesis, thesis_again)})
