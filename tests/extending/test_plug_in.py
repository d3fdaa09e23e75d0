"""The example plug-in, found through its entry points, works wherever a built-in game does."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from contextlib import closing

import pytest
from support import ROOT, command, write
from terminal import Terminal

from snakery import InputError, Replay

PROJECT = ROOT / "examples" / "light-cycles"


def install(folder, name, entry_points):
    """Write what an installer would, so that the test needs no package index."""
    groups = (
        f"[{group}]\n" + "".join(f"{key} = {value}\n" for key, value in points.items())
        for group, points in entry_points.items()
    )
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n"
    home = f"{name}-1.dist-info"
    write(folder, {f"{home}/METADATA": metadata, f"{home}/entry_points.txt": "".join(groups)})


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plug-in") / "site-packages"
    shutil.copytree(PROJECT / "snakery_light_cycles", folder / "snakery_light_cycles")
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    install(folder, "light_cycles", project["entry-points"])
    return folder


@pytest.fixture(autouse=True)
def installed(site, monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.chdir(tmp_path)


def succeeds(*arguments):
    run = command(*arguments)
    assert run.returncode == 0 and "Warning" not in run.stderr, run.stderr
    return run.stdout


def python(*arguments):
    run = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def test_it_passes_the_conformance_test():
    file = ROOT / "tests" / "rules" / "test_conformance.py"
    assert " passed" in python("-m", "pytest", "-q", "-n0", "-k", "lightcycles", file)


def test_it_is_listed_with_its_settings_and_options():
    listed = succeeds("list")
    assert "lightcycles: Each snake leaves" in listed and "width = 30" in listed
    assert "roomiest: Takes the safe step" in listed and "sight = 200" in listed


def test_a_class_is_ranked_recorded_and_resumed(tmp_path):
    succeeds("new", "ada", "--game", "lightcycles")
    assert "1 of 1 passed in lightcycles" in succeeds("validate", "ada")
    players = ["ada", "roomiest:sight=50", *["random"] * 8]
    run = ["run", "lightcycles", *players, "--seed", "1", "--out", "out", "--json", "--games"]
    succeeds(*run, 2)
    results = json.loads(succeeds(*run, 12))
    assert results["seats"] == 8 and not any(one["faults"] for one in results["players"])
    assert {one["name"] for one in results["players"][:2]} == set(players[:2])
    assert "agree with its replays" in succeeds("verify", "out")
    replay = tmp_path / "out" / "replays" / "00001-001.replay"
    for name in ("game.png", "game.html"):
        succeeds("record", replay, name)
        assert (tmp_path / name).stat().st_size > 1000
    with pytest.raises(InputError, match="install the plug-in"):
        Replay.load(replay).verify()


def test_the_agent_is_watched_in_a_stock_game_and_in_its_own(site, tmp_path):
    for game, *rivals in (["classic"], ["lightcycles", "floodfill"]):
        line = ["snakery", "watch", game, "roomiest", *rivals, "--save", "a.replay", "--seed", "1"]
        with closing(Terminal(line, {"PYTHONPATH": str(site)})) as terminal:
            terminal.see(r"Tick +[3-9]")
            terminal.type("q")
            terminal.see("replay is")
        thoughts = Replay.load(tmp_path / "a.replay").thoughts
        assert max(value for one in thoughts[0].values() for value in one.values.values()) == 200


ENVIRONMENTS = """
import gymnasium, pettingzoo, snakery.envs
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test

for observation in ("planes", "window"):
    env = gymnasium.make("snakery/Lightcycles-v0", observation=observation, opponents=["roomiest"])
    check_env(env.unwrapped, skip_render_check=True)
window, info = env.reset(seed=0)
assert window[5, 5] == snakery.envs.Tile.HEAD
while not info["end"]:
    _, reward, terminated, _, info = env.step(0)
assert terminated and reward == -1
env.unwrapped.replay().verify()
parallel_api_test(pettingzoo.make("parallel", "snakery/Lightcycles-v0", players=3), 100)

envs = snakery.envs.make_parallel_vec("snakery/Lightcycles-v0", 2, players=3)
table = pettingzoo.make("parallel", "snakery/Lightcycles-v0", players=3)
envs.reset(seed=4), table.reset(seed=5)
while table.agents:
    seen, earned, *_ = table.step(dict.fromkeys(table.agents, 0))
    observations, rewards, terminated, *_ = envs.step([[0] * 3] * 2)
    for seat, name in enumerate(table.possible_agents):
        assert (observations[1, seat] == seen.get(name, 0)).all()
        assert rewards[1, seat] == earned.get(name, 0)
    assert (envs.state()[1] == table.state()).all() and table.state()[0].sum() >= 3
assert terminated[1].all()
"""


def test_it_is_an_environment():
    assert "Passed" in python("-c", ENVIRONMENTS)


@pytest.mark.parametrize("source", ["import nothing_such", "raise SystemExit", "Thing = 3"])
def test_a_broken_plug_in_gets_one_line_and_breaks_nothing(source, site, tmp_path, monkeypatch):
    broken = write(tmp_path / "broken", {"rotten.py": source})
    install(broken, "rotten", {"snakery.games": {"rot": "rotten:Thing"}})
    monkeypatch.setenv("PYTHONPATH", f"{site}{os.pathsep}{broken}")
    run = command("list")
    assert run.returncode == 0 and "lightcycles" in run.stdout
    (line,) = run.stderr.splitlines()
    assert "plug-in 'rot'" in line and "uninstall rotten" in line


def test_a_brain_is_evolved_for_it():
    line = "evolve", "lightcycles", "--seed=1", "--generations=30", "--out=run", "--json"
    small = "--set=width=10", "--set=height=10", "--set=players=2"
    result = json.loads(succeeds(*line, *small, "--opponent=self", "--opponent=random"))
    assert result["game"] == "lightcycles" and result["test"]["wins"] > 150
    assert "run/best" in succeeds("run", "lightcycles", "run/best.brain", "random", "--games=2")
