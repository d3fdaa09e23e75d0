"""From a slow move in a contest to the lines that made it slow."""

import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from support import bot, command, words_of, write

import snakery
from snakery import InputError, Replay
from snakery.arena.one_move import ask_again
from snakery.cli import profiler

# It is slow only if it remembers five earlier moves, and it prints what it drew in them.
CIRCLING = """\
import random
import time

drawn = []

def ponder():
    end = time.process_time() + 0.3
    while time.process_time() < end:
        sum(range(20_000))

def start(game_state):
    ponder()
    ponder()

def move(game_state):
    drawn.append(random.randrange(10**6))
    if len(drawn) == 6:
        print("drew", drawn)
        ponder()
    return {"move": ["up", "right", "down", "left"][game_state["turn"] % 4]}
"""
SHORT = ["--set=ruleset=solo", "--set=max_ticks=9", "--set=timeout=60000", "--games=1"]


def directly(ask, method):
    ask()


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("work"), {"my bot/main.py": CIRCLING})
    done = command("run", "battlesnake", "ada=my bot", *SHORT, "--out=out", "--json", cwd=folder)
    return folder, json.loads(done.stdout)


def test_the_command_for_a_slow_move_profiles_it_in_the_state_that_it_had(work):
    folder, results = work
    move = results["cpu"]["ada"]["slowest_move"]
    assert (move["game"], move["tick"], move["is_slow"]) == (1, 5, True) and move["ms"] >= 300
    report = (folder / "out/report.html").read_text("utf-8")
    assert '#tick=5&amp;follow=ada">Game 1, tick 5' in report and "--tick 5 --player ada" in report

    done = command(*words_of(move["command"])[1:], cwd=folder)
    assert done.returncode == 0 and "did not choose" not in done.stderr
    assert re.search(r"drew \[.*\]", report)[0] in done.stdout
    assert re.search(r"% +1  ponder \(main.py:6\)", done.stdout)
    assert re.search(r"\d  main.py:9: sum\(range\(20_000\)\)", done.stdout)


def test_a_game_with_a_slow_move_is_kept_without_a_results_folder(tmp_path):
    slow = "while self.turn == 4 and time.process_time() < began + 0.2: pass"
    lines = "self.turn += 1", "began = time.process_time()", slow, "return self.safe_moves()[0]"
    write(tmp_path, {"class/ada.py": bot(*lines, top="import time"), "class/bob.py": bot()})
    printed = command(
        "run", "sneks", "class", "--games=1", "--seed=1", "--set=turn_limit=6", cwd=tmp_path
    ).stdout
    found = re.search(
        r"ada\n  Its slowest move took .* game 1 at tick 3\.\n.*: snakery (.*)", printed
    )
    _, bots, kept, *options = words_of(found[1])
    assert (bots, options) == ("class", ["--tick", "3", "--player", "ada", "--profile"])
    (replay := Replay.load(kept)).verify()
    answer, changed = ask_again(directly, tmp_path / "class", replay, 3, "ada")
    assert answer.is_safe and not changed


def test_a_move_that_never_ends_is_found_and_cut_short(tmp_path, monkeypatch):
    source = bot("self.turn += 1", "while self.turn == 3: pass", "return self.safe_moves()[0]")
    write(tmp_path, {"ada.py": source})
    out, path = tmp_path / "out", tmp_path / "ada.py"
    results = snakery.run("sneks", [path], games=1, seed=1, limits={"bank": 0.3}, out=out)
    assert results.slowest_moves["ada"].tick == 2
    monkeypatch.setattr(profiler, "MOST_SECONDS", 0)
    replay, times = Replay.load(next(out.glob("replays/*"))), profiler.Profile()
    ask_again(times.run, path, replay, 2)
    assert times.was_stopped and "endless loop" in times.report[0]


def test_a_bot_that_has_changed_since_the_game_is_noticed(work, tmp_path):
    replay = Replay.load(next(work[0].glob("out/replays/*")))
    write(tmp_path, {"main.py": "def move(game_state):\n    return {'move': 'up'}\n"})
    assert ask_again(directly, tmp_path, replay, 5)[1] == [1, 2, 3]
    with pytest.raises(InputError, match="ada has no move at tick 9"):
        ask_again(directly, tmp_path, replay, 9)


def test_a_folder_whose_games_have_no_ticks_of_slow_moves_resumes(work, tmp_path):
    out = shutil.copytree(work[0] / "out", tmp_path / "out")
    with closing(sqlite3.connect(out / "results.sqlite")) as database, database:
        database.execute("UPDATE matches SET outcomes = json_remove(outcomes, '$[0].slowest')")
    settings = {"ruleset": "solo", "max_ticks": 9, "timeout": 60_000}
    results = snakery.run("battlesnake", {"ada": work[0] / "my bot"}, games=2, out=out, **settings)
    assert (results.slowest_moves["ada"].game, results.slowest_moves["ada"].tick) == (2, 5)
