"""`snakery verify` checks a results folder's ranking against its replays."""

import json
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest
from support import ROOT, bot, command, plain, write

import snakery
from snakery import InputError
from snakery.arena.audit import discrepancies

PLAYERS = ["floodfill", "greedy", "random", "random"]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("audit"), {"broken.py": bot("return (")})
    players, out = [*PLAYERS, folder / "broken.py"], folder / "out"
    snakery.run("sneks", players, games=8, seats=2, seed=1, turn_limit=60, out=out)
    return out


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "out")


def execute(folder, statement):
    with closing(sqlite3.connect(folder / "results.sqlite")) as database, database:
        assert database.execute(statement).rowcount


def rewrite(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def swap_replays(folder):
    shutil.copy(folder / "replays/00001-001.replay", folder / "replays/00002-001.replay")


CHANGES = {
    "has another result than results.sqlite": lambda folder: execute(
        folder,
        "UPDATE matches SET outcomes = json_set(outcomes, '$[0].standing.measures.score', 9)",
    ),
    "00003-002.replay is missing": lambda folder: (folder / "replays/00003-002.replay").unlink(),
    "is not the game that this contest's seed": swap_replays,
    "leaves out 4 of the replays": lambda folder: execute(
        folder, "DELETE FROM matches WHERE round > 5"
    ),
    "results.sqlite has been lost": lambda folder: (folder / "results.sqlite").unlink(),
    "results.json has another place": lambda folder: rewrite(
        folder / "results.json", '"greedy"', '"mine"'
    ),
    "results.csv has another place": lambda folder: rewrite(
        folder / "results.csv", "greedy", "mine"
    ),
    "score or id for broken": lambda folder: rewrite(
        folder / "results.csv", "broken,5,5", "broken,1,1"
    ),
    "score or id for eve": lambda folder: rewrite(
        folder / "results.csv", "broken,5,5", "eve,1,1\nbroken,5,5"
    ),
}


def test_an_untouched_folder_passes_and_stays_untouched(folder):
    before = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
    run = command("verify", folder)
    assert run.returncode == 0 and "agree with its replays" in run.stdout
    assert {path: path.stat().st_mtime_ns for path in folder.rglob("*")} == before


@pytest.mark.parametrize("finding", CHANGES)
def test_a_change_is_found(folder, finding):
    CHANGES[finding](folder)
    assert finding in "; ".join(discrepancies(folder))


def test_a_finding_fails_the_command(folder):
    swap_replays(folder)
    run = command("verify", folder.parent)
    assert run.returncode == 1 and f"FAIL {folder}" in run.stdout


@pytest.mark.parametrize(
    "empty",
    [
        lambda folder: (folder / "results.sqlite").write_bytes(b""),
        lambda folder: execute(folder, "DELETE FROM matches"),
    ],
)
def test_an_emptied_database_lets_no_other_contest_over_the_replays(folder, empty):
    empty(folder)
    before = {path: path.read_bytes() for path in folder.glob("replays/*")}
    with pytest.raises(InputError, match="new folder"):
        snakery.run("classic", "greedy", games=8, out=folder)
    assert {path: path.read_bytes() for path in folder.glob("replays/*")} == before


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_class_opens_whole_and_carries_on(tmp_path, version):
    """Twelve entries, of which one is empty and one has a syntax error, played two games each."""
    with zipfile.ZipFile(ROOT / f"tests/stored/class-v{version}.zip") as stored:
        stored.extractall(tmp_path)
    out = tmp_path / "results"
    assert command("verify", out).returncode == 0
    published = json.loads((out / "results.json").read_bytes())["players"]
    replays = {path: path.read_bytes() for path in out.glob("replays/*")}

    def run(**more):
        return snakery.run("sneks", tmp_path / "class", turn_limit=30, out=out, **more)

    reopened = run(games=2)
    assert len(reopened.players) == 12
    means = {player["name"]: pytest.approx(player["mean"]) for player in published}
    assert {player.name: player.mean for player in reopened.players} == means
    assert plain(run(games=3)) != plain(reopened)
    with pytest.raises(snakery.InputError, match=r"changed: snek\.extras"):
        run(games=4, snek={"extras": False})
    assert {path: path.read_bytes() for path in replays} == replays
    assert command("verify", out).returncode == 0


def test_a_folder_with_no_ranking_is_not_said_to_have_one(folder):
    (folder / "results.json").unlink()
    assert "It has no ranking" in command("verify", folder).stdout
