"""Evolution on a cluster, and brains as players there."""

import subprocess
import sys

from support import SNAKERY, command, plain, wait_until, write

import snakery
from snakery.evolve import train

SCRIPT = """
import sys
import snakery
from snakery.evolve import Sensors, train
from snakery.evolve import evaluator
from senses import clear_ahead

evaluator.MIN_TASK_TICKS = 1
parts = {
    "sensors": Sensors(clear_ahead, ["clear"], each_move=True),
    "fitness": lambda games: games.ticks,
    "hidden": [],
}
here = train(seed=1, generations=3, jobs=1, **parts)
there = train(seed=1, generations=3, executor=sys.argv[1], **parts)
assert here.history.tobytes() == there.history.tobytes()

game = snakery.make("classic")
here.brain.move(game)  # so that it holds a compiled kernel
here, there = (
    snakery.run("classic", here.brain, games=4, seed=1, executor=executor).players
    for executor in (None, sys.argv[1])
)
assert here == there
"""
SENSES = """
from snakery.core.grid import neighbour
from snakery.rules.classic.state import classic_of
from snakery.rules.classic.step import collision

def clear_ahead(state, move, out):
    out[0] = collision(state, neighbour(state, classic_of(state).head, move)) == 0
"""


def test_evolution_gives_the_same_brain_and_it_plays_there(cluster, home):
    options = ["--recipe", "strong", "--seed", 1, "--generations", 3]
    before = cluster.tasks_done()
    run = command("evolve", *options, "--out", "there", "--cluster", cluster.address)
    assert run.returncode == 0 and cluster.tasks_done() > before, run.stderr
    command("evolve", *options, "--out", "here")
    assert (home / "there/best.brain").read_bytes() == (home / "here/best.brain").read_bytes()

    def results(**options):
        return plain(snakery.run("classic", "there/best.brain", games=20, seed=2, **options))

    assert results(executor=cluster.client) == results()


def test_a_scripts_own_sensors_and_fitness_travel(cluster, home):
    write(home, {"script.py": SCRIPT, "senses.py": SENSES})
    before = cluster.tasks_done()
    run = subprocess.run([sys.executable, "script.py", cluster.address], capture_output=True)
    assert run.returncode == 0 and cluster.tasks_done() > before + 4, run.stderr.decode()


def test_an_evolution_resumes_after_its_scheduler(own_cluster, home):
    own_cluster.add_worker("--nthreads", "1", "--no-nanny")
    line = [*SNAKERY, "evolve", "--seed", "1", "--out", "there", "--cluster", own_cluster.address]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as run:
        wait_until((home / "there/best.brain").exists)
        own_cluster.client.close()
        own_cluster.scheduler.kill()
        assert "Lost the Dask scheduler" in run.communicate(timeout=100)[1]
    last = len(list(home.glob("there/champions/*"))) + 1
    resumed, whole = (train(seed=1, generations=last, out=out) for out in ("there", None))
    assert resumed.steps < whole.steps and resumed.history.tobytes() == whole.history.tobytes()


def test_self_play_gives_the_same_brain_and_it_plays_there(cluster, monkeypatch):
    monkeypatch.setattr("snakery.evolve.evaluator.MIN_TASK_TICKS", 1)
    options = {"game": "battlesnake", "opponents": ["self", "floodfill"], "pool_every": 1}
    options |= {"seed": 1, "generations": 3, "population": 8, "test_games": 10}
    before = cluster.tasks_done()
    here, there = (train(executor=executor, **options) for executor in (None, cluster.client))
    assert here.history.tobytes() == there.history.tobytes() and cluster.tasks_done() > before

    def results(executor):
        players = [here.brain, "random"]
        return plain(snakery.run("battlesnake", players, games=4, seed=2, executor=executor))

    assert results(cluster.client) == results(None)
