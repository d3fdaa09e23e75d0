"""Bots, worlds and users' code go to workers that cannot read them, and play as they do at home."""

import json
import multiprocessing
import pickle
import re
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from battlesnakes import main_py, request
from support import CLASS, ROOMIEST, ROOT, bot, by_name, command, plain, wait_until, write
from typer.testing import CliRunner

import snakery
import snakery.study
from snakery import InputError
from snakery.cli import app
from snakery.parallel import open_pool, worker_side
from snakery.worker.confine import missing_guards

needs_guards = pytest.mark.skipif(bool(missing_guards()), reason="needs Landlock and libseccomp")

DRUNK = "if random.random() < 0.2: return helper.MOVE"
CLASS_FILES = {
    "class/ada/submission.py": bot(DRUNK, ROOMIEST, top="import random, helper"),
    "class/ada/helper.py": "MOVE = open('data/.move').read()",
    "class/ada/data/.move": "up",
    "class/bob.py": bot("print(open('bob.txt').read())", ROOMIEST),
    "class/bob.txt": "héllo",
    "class/broken/submission.py": bot("1 / 0"),
    "class/empty/readme.txt": "",
    "zoe/submission.py": bot(DRUNK, ROOMIEST, top="import random, helper"),
    "zoe/helper.py": "MOVE = 'left'",
}


def everything_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


@needs_guards
def test_the_test_cluster_is_on_loopback_and_shares_no_files(cluster, home):
    write(home, {"a.txt": ""})
    with pytest.raises(PermissionError):
        cluster.client.submit(Path.read_text, home / "a.txt").result()
    members = [psutil.Process(), *psutil.Process().children(recursive=True)]
    sockets = [one for member in members for one in member.net_connections()]
    assert {one.laddr.ip for one in sockets if one.status == "LISTEN"} == {"127.0.0.1"}


def test_a_class_plays_as_it_does_at_home(cluster, home):
    write(home, CLASS_FILES)
    shutil.make_archive("class/zoe", "zip", "zoe")
    options = {"games": 8, "seed": 1, "seats": 4, "turn_limit": 40}
    here = snakery.run("sneks", ["class", "greedy"], out="here", **options)
    assert [name for name, one in sorted(by_name(here).items()) if one.faults] == [
        "broken",
        "empty",
    ]

    arguments = ["--games", 8, "--seed", 1, "--seats", 4, "--set", "turn_limit=40", "--json"]
    arguments += ["--out", "there", "--cluster", cluster.address]
    before = cluster.tasks_done()
    run = command("run", "sneks", "class", "greedy", *arguments)
    assert json.loads(run.stdout)["players"] == here.to_dict()["players"], run.stderr
    assert everything_in(home / "there/replays") == everything_in(home / "here/replays")
    assert cluster.tasks_done() > before
    assert "héllo" in (home / "there/report.html").read_text("utf-8")
    wait_until(cluster.is_clean, 15)


@needs_guards
def test_bots_stay_confined(cluster, home):
    port = cluster.address.rpartition(":")[2]
    attempts = {
        "reader": f"open('{home}/writer/submission.py')",
        "linker": "open('link')",
        "writer": f"open('{cluster.folder}/new', 'w')",
        "snoop": f"open('{cluster.folder}/scheduler.json')",
        "caller": f"socket.create_connection(('127.0.0.1', {port}))",
    }
    files = {
        f"{name}/submission.py": bot(line, top="import os, socket")
        for name, line in attempts.items()
    }
    write(home, files)
    results = snakery.run("sneks", home, games=1, executor=cluster.client)
    kinds = {one.name: [fault.kind for fault in one.faults] for one in results.players}
    # A link is not copied into an entry, so there is nothing to open.
    assert kinds == {name: ["forbidden"] for name in attempts} | {"linker": ["exception"]}


@pytest.mark.linux
def test_a_worker_with_fewer_guards_than_home_is_refused(home, monkeypatch):
    write(home, {"site/pyseccomp.py": "raise RuntimeError('no libseccomp')"})
    monkeypatch.syspath_prepend(home / "site")
    monkeypatch.setattr("snakery.arena.match.missing_guards", list)
    with ThreadPoolExecutor(1) as pool, pytest.raises(InputError, match=r"bots could .*network"):
        snakery.run("sneks", CLASS / "hungry", games=1, executor=pool)


def test_a_worlds_file_takes_its_neighbours_along(cluster, home):
    source = (ROOT / "examples/minefield.py").read_text()
    source = source.replace("get_random_cluster(3)", "get_random_cluster(mines.size())")
    mines = "import random\ndef size(): return random.randint(1, int(open('mode/most.txt').read()))"
    files = {"mode/field.py": f"{source}\nimport mines", "mode/mines.py": mines}
    write(home, files | {"mode/most.txt": "9"})

    def results(**options):
        options |= {"games": 6, "seed": 2, "turn_limit": 80, "mine_every": 1}
        return plain(snakery.run("mode/field.py:Minefield", [CLASS / "drunk", "greedy"], **options))

    assert results(executor=cluster.client) == results(jobs=1)


SCRIPT = """
import random, sys
from dataclasses import dataclass
import snakery, tactics
from snakery.sneks import Config, Direction, Snek, World, WorldConfig

@dataclass(frozen=True)
class Tight(Config):
    turn_limit: int = 40
    world: WorldConfig = WorldConfig(rows=9, columns=11, food_count=3)

class Small(World):
    config: Tight

class Scripted(Snek):
    def get_next_action(self):
        assert Config().world.rows == 9
        return tactics.choose(self)

tactics.RISK = 0.3
here, there = (
    snakery.run(Small, [Scripted, tactics.Imported], games=30, seed=3, executor=executor).players
    for executor in (None, sys.argv[1])
)
assert here == there and not any(player.faults for player in here), there
"""
TACTICS = """
import random
from snakery.sneks import Direction, Snek
RISK = 0
def choose(snek):
    return random.choice([*Direction]) if random.random() < RISK else max(Direction, key=snek.look)
class Imported(Snek):
    get_next_action = choose
"""


def test_a_scripts_own_classes_and_modules_travel(cluster, home):
    write(home, {"script.py": SCRIPT, "tactics.py": TACTICS})
    run = subprocess.run([sys.executable, "script.py", cluster.address], capture_output=True)
    assert (run.returncode, run.stderr.decode()) == (0, "")


AGENT = """
import numpy as np
from snakery.agents.compiled import CompiledAgent
from snakery.kernels import kernel
from turns import turn

@kernel
def decide(state, memory, seat):
    memory[3] += 1
    return turn(memory[3] // memory[2])

class Square(CompiledAgent):
    def __init__(self, side: int = 1):
        self.side = side

    def build(self, game):
        return decide, np.array([0, 0, self.side, 0], np.int32)
"""
TURNS = """
from snakery.kernels import kernel

@kernel
def turn(count):
    return count % 4
"""


def test_a_compiled_agent_named_by_its_file_plays_as_it_does_at_home(cluster, home):
    write(home, {"square.py": AGENT, "turns.py": TURNS})
    arguments = ["classic", "square.py:Square:side=3", "square.py:Square:side=40", "--json"]
    arguments += ["--games", 6, "--seed", 1]
    before = cluster.tasks_done()
    run = command("run", *arguments, "--cluster", cluster.address)
    assert run.returncode == 0 and cluster.tasks_done() > before, run.stderr
    there = json.loads(run.stdout)["players"]
    assert there == json.loads(command("run", *arguments).stdout)["players"]
    assert there[0]["ends"] != there[1]["ends"]  # The option has arrived too.


def test_a_game_named_by_its_file_plays_as_it_does_at_home(cluster, home):
    game = "from growth import RATE\nfrom snakery.rules.sneks.spec import Toroidal\n"
    game += "class Quick(Toroidal):\n    name, growth = 'quick', RATE\n"
    write(home, {"quick.py": game, "growth.py": "RATE = 5"})
    players, options = [CLASS / "drunk", "random"], {"games": 2, "seed": 1, "turn_limit": 20}
    there = snakery.run("quick.py:Quick", players, executor=cluster.address, **options)
    assert plain(there) == plain(snakery.run("quick.py:Quick", players, **options))
    assert there.players[0].mean["length"] > 21


def test_the_docs_example(cluster):
    (example,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/cluster.md").read_text("utf-8"), re.S
    )
    names = {}
    exec(example.replace("tcp://head:8786", cluster.address), names)
    assert names["results"].players[0].name == "Beeline"


def test_a_study_gives_the_same_tables_and_replays(cluster, home, monkeypatch):
    monkeypatch.setattr("snakery.study.report._page", lambda *_: "")  # it takes most of the time
    before = cluster.tasks_done()
    options = ["--games", 2, "--seed", 3, "--set", "max_ticks=40", "--out", "there"]
    line = ["study", *map(str, options), "--cluster", cluster.address]
    assert CliRunner().invoke(app, line).exit_code == 0 and cluster.tasks_done() > before
    assert snakery.study.run("here", games=2, seed=3, max_ticks=40)
    assert everything_in(home / "there") == everything_in(home / "here")


def test_what_is_shared_goes_once_and_not_with_each_task(cluster, monkeypatch):
    sizes, submit = [], cluster.client.submit

    def weigh(*arguments, **options):
        sizes.append(len(pickle.dumps(arguments)))
        return submit(*arguments, **options)

    monkeypatch.setattr(cluster.client, "submit", weigh)
    with open_pool(bytes(1 << 20), executor=cluster.client) as pool:
        assert list(pool.map(lambda big, item: len(big), range(40))) == [1 << 20] * 40
    assert len(sizes) == 40 and max(sizes) < 2000


def test_errors_come_home(cluster):
    with open_pool(executor=cluster.client) as pool:
        with pytest.raises(ZeroDivisionError, match="On the worker"):
            list(pool.map(lambda item: 1 / item, [0]))
        with pytest.raises(InputError, match="cannot be sent"):
            list(pool.map(repr, [(n for n in ())]))
        assert list(pool.map(abs, [-1])) == [1]
    wait_until(cluster.is_clean, 15)


@pytest.mark.parametrize(
    "new_pool",
    [ThreadPoolExecutor, lambda n: ProcessPoolExecutor(n, multiprocessing.get_context("spawn"))],
    ids=["threads", "processes"],
)
def test_any_executor_will_do(new_pool):
    def results(**options):
        players = [CLASS / "drunk", "random"]
        return plain(snakery.run("sneks", players, games=9, seed=4, turn_limit=30, **options))

    with new_pool(2) as pool:
        assert results(executor=pool) == results()
        assert pool.submit(abs, -1).result() == 1


def test_an_executors_worker_that_has_dropped_what_is_shared_gets_it_again(monkeypatch):
    monkeypatch.setattr(worker_side, "IDLE_SECONDS", 0.05)
    with ThreadPoolExecutor(1) as executor, open_pool(2, executor=executor) as pool:
        assert list(pool.map(pow, [3])) == [8]
        wait_until(lambda: not worker_side._groups, 30)
        assert list(pool.map(pow, [4, 5, 6])) == [16, 32, 64]


def test_a_comparison_takes_its_options_and_positions_along(cluster, home):
    steered = main_py("return {'move': os.environ.get('WAY', 'up')}", top="import os")
    start = json.dumps(request([(0, 0)], [(0, 3)]))
    write(home, {"bot/main.py": steered, "starts/corner.json": start})
    how = {"positions": "starts", "seed": 0, "timeout": 20_000}
    sent = snakery.compare(
        "battlesnake", "bot:WAY=right", "bot:WAY=left", executor=cluster.address, **how
    )
    assert sent.verdict == "better" and sent.results.players[0].wins == sent.games
