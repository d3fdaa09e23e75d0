"""Marking real bots, from Python and with `snakery grade`."""

import json
import os
import pickle

import pytest
from support import ROOT, bot, command, write

from snakery.errors import InputError
from snakery.goals import Grading, check, practise, read_course
from snakery.replay import Replay

GOALS = """game = "classic"
settings = { width = 7, height = 7, max_ticks = 20 }
[[goal]]
name = "Live <long>"
points = 10
measure = "ticks"
at_least = 20
games = 3
hint = "Turn."
[[goal]]
name = "Eat"
points = 2.5
measure = "score"
at_least = 2
games = 4
due = 2020-01-01
"""
EATS, STRAIGHT = "return view.toward(view.nearest_food)", "return view.heading"


def classic(*lines):
    body = "".join(f"        {line}\n" for line in lines)
    return f"from snakery import Bot\nclass MyBot(Bot):\n    def move(self, view):\n{body}"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    for name in ("CI", "SNAKERY_MARKING_SEED"):
        monkeypatch.delenv(name, raising=False)
    write(tmp_path, {"goals.toml": GOALS, "ada.py": classic(EATS), "bo.py": classic(STRAIGHT)})


def marks(players, examples=0, trust=False, **options):
    with Grading(read_course("goals.toml", trust), players, **{"jobs": 1} | options) as grading:
        return grading.mark(examples).players


def one_goal(folder, game, lines, **files):
    write(folder, {"goals.toml": f"game = '{game}'\n[[goal]]\nname = 'a'\n{lines}", **files})


def test_a_class_with_a_team_and_an_absent_student(tmp_path):
    roster = "Name,ID,Team\nAda Ash,1001,Red\nCy Cole,1003,Red\nBo Birch,1002,\nDi Dale,1004,\n"
    write(tmp_path, {"class.csv": roster})
    write(tmp_path, {"in/Ada Ash.py": classic(EATS), "in/Bo Birch.py": classic(STRAIGHT)})
    options = "--roster class.csv --json --out out --jobs 2 --seed 5"
    run = command("grade", "goals.toml", "in", *options.split())
    assert run.returncode == 1 and "Due dates are not applied" in run.stderr, run.stderr
    stored = json.loads((tmp_path / "out/marks.json").read_text())
    assert stored == json.loads(run.stdout) and stored["format"] == 1
    players = {one["name"]: one for one in stored["players"]}
    assert {name: (one["id"], one["points"]) for name, one in players.items()} == {
        "Red": (None, 12.5),
        "Bo Birch": ("1002", 0),
        "Di Dale": ("1004", 0),
    }
    assert [one["id"] for one in players["Red"]["students"]] == ["1001", "1003"]
    assert players["Red"]["goals"][0].items() >= {"name": "Live <long>", "value": 20}.items()
    (own,) = (tmp_path / "out").glob("Bo*")
    assert "it hit the border" in (own / "goals.txt").read_text("utf-8")
    assert "Live <long>" not in (own / "goal-1.html").read_text("utf-8")
    Replay.load(own / "goal-1.replay").verify()
    serial = marks("in", roster="class.csv", seed=5)
    assert [one.verdicts[1].value for one in serial] == [
        one["goals"][1]["value"] for one in players.values()
    ]


def test_one_bot_is_told_why_and_gradescope_gets_its_results(tmp_path):
    assert command("grade", "goals.toml", "ada.py", "--seed", 5).returncode == 0
    refused = command("grade", "goals.toml", "bo.py", "--gradescope", "results.json")
    assert refused.returncode == 2 and "add --seed" in refused.stderr
    run = command("grade", "goals.toml", "bo.py", "--gradescope", "results.json", "--seed", 5)
    assert run.returncode == 1 and "Turn." in run.stdout and "hit the border" in run.stdout
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["score"] == 0 and [one["max_score"] for one in results["tests"]] == [10, 2.5]
    assert "hit the border" in results["tests"][0]["output"]


def test_each_machine_keeps_a_secret_and_ci_repeats_without_one(tmp_path, monkeypatch):
    one_goal(tmp_path, "classic", "measure = 'ticks'\nat_least = 1\ngames = 4")

    def ticks(machine):
        monkeypatch.setattr("platformdirs.user_data_path", lambda name: tmp_path / machine)
        return marks("greedy")[0].verdicts[0].value

    assert len({ticks("a"), ticks("a")}) == 1 < len({ticks("a"), ticks("b"), ticks("c")})
    monkeypatch.setenv("CI", "true")
    assert ticks("d") == ticks("e")


def test_what_is_shown_is_the_same_under_any_secret_and_is_never_marked(tmp_path):
    write(tmp_path, {"spy.py": classic("print(view.food)", "raise ValueError(view.food)")})
    first, second = (marks("spy.py", 2, seed=seed)[0] for seed in (0, 1))
    assert first.examples == second.examples and first.verdicts == second.verdicts
    assert "ValueError" in first.examples[0].faults[0].message


def test_no_fixed_reply_passes_a_position(tmp_path):
    corner = {"corner.txt": ". . . .\n. . . @\n. r r >\n", "up.py": classic("return 'up'")}
    one_goal(tmp_path, "classic", "position = 'corner.txt'\nmoves = 'up'", **corner)
    ada, up = marks(["ada.py", "up.py"], 1)
    assert (ada.verdicts[0].value, up.verdicts[0].value) == (1, 0.25) and up.points == 0
    assert up.examples[0].summary.startswith("It played up. It should play")
    assert up.examples[0].summary.endswith("Before that change, the right move was up.")


@pytest.mark.parametrize("threshold", ["at_least = 3", "at_most = 3"])
def test_missing_moves_earns_nothing(tmp_path, threshold):
    lines = f"measure = 'length'\n{threshold}\nsettings = {{ max_ticks = 1 }}\ngames = 2"
    bots = {"good.py": "def move(state): return {'move': 'up'}", "bad.py": "def move(state): 1 / 0"}
    one_goal(tmp_path, "battlesnake", lines, **bots)
    bad, good = marks(list(bots))
    assert (bad.points, good.points) == (0, 1)


def test_a_bot_that_fails_only_when_trapped_keeps_its_score(tmp_path):
    picks = classic("view.safe_moves()[0]", EATS)
    quits = classic("assert view.score < 4", EATS)
    lines = "measure = 'score'\nat_least = 3\nsettings = { width = 5, height = 5 }"
    one_goal(tmp_path, "classic", lines, **{"picks.py": picks, "quits.py": quits})
    picked, quit = (one.verdicts[0] for one in marks(["picks.py", "quits.py"], seed=1))
    assert picked.met and not picked.failed and (quit.met, quit.value) == (False, 0)


def test_a_custom_mode_with_the_teachers_own_opponent(tmp_path):
    lines = "measure = 'age'\nat_least = 4\ngames = 2\nsettings = { turn_limit = 5 }\n"
    files = {"boss.py": bot(), "kim.py": bot(), "lee.py": bot("1 / 0")}
    files["mode.py"] = (ROOT / "examples" / "minefield.py").read_text("utf-8")
    one_goal(tmp_path, "mode.py:Minefield", lines + "opponents = ['boss.py']", **files)
    kim, lee = marks(["kim.py", "lee.py"], 1, trust=True, seed=1, jobs=2)
    assert (kim.points, lee.points) == (1, 0) and lee.examples[0].page("a")


def test_a_check_can_be_sent_to_another_process():
    course = read_course("goals.toml")
    with Grading(course, "bo.py", seed=1) as grading:
        sent = pickle.loads(pickle.dumps((course.goals[0], grading.players[0])))
        assert check(*sent, 1) == grading.mark().players[0].verdicts[0]
        example = pickle.loads(pickle.dumps(practise(*sent)))
    assert example.falls_short and example.deaths[0].post_mortem.cause == "wall"


SPY = """import os, sys, tempfile
def move(state):
    path = os.path.join(tempfile.gettempdir(), "notes")
    if state["turn"] == 0:
        print(hasattr(sys, "notes"), os.path.exists(path), "SNAKERY_MARKING_SEED" in os.environ)
    sys.notes = open(path, "w").write(str(state))
    return {"move": "up"}
"""


def test_a_bot_cannot_carry_a_marking_game_or_the_seed_into_a_practice_game(tmp_path):
    one_goal(tmp_path, "battlesnake", "measure = 'ticks'\nat_least = 50", **{"spy.py": SPY})
    run = command("grade", "goals.toml", "spy.py", env=os.environ | {"SNAKERY_MARKING_SEED": "7"})
    assert "Printed at tick 0: False False False" in run.stdout, run.stdout + run.stderr


def test_a_broken_opponent_gives_nothing_away(tmp_path):
    lines = "measure = 'won'\nat_least = 0.5\nopponents = ['boss.py']"
    one_goal(tmp_path, "sneks", lines, **{"boss.py": bot("1 / 0")})
    with pytest.raises(InputError, match="the opponent boss cannot play"):
        marks("greedy")


def test_gradescope_is_told_of_a_hand_in_with_no_bot(tmp_path):
    write(tmp_path, {"submission/notes.txt": "Sorry."})
    command("grade", "goals.toml", "submission", "--gradescope", "results.json", "--seed", 5)
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["score"] == 0 and "No bots" in results["output"]


def test_a_bot_that_hangs_is_soon_given_up_on(tmp_path):
    goal = "measure = 'ticks'\nat_least = 5\nsettings = { timeout = 20 }\n"
    hangs = {"hangs.py": "def move(state):\n    while True: pass"}
    one_goal(tmp_path, "battlesnake", f"{goal}[[goal]]\nname = 'b'\n{goal}", **hangs)
    assert [(one.met, one.games) for one in marks("hangs.py", limits={"bank": 0})[0].verdicts] == [
        (False, 2),
        (False, 1),
    ]


def test_slow_bots_that_share_a_process_do_not_block_each_other(tmp_path):
    slow = {f"class/s{n}.py": classic("sum(range(3_000_000))", EATS) for n in range(5)}
    files = slow | {"corner.txt": ". . . .\n. . . @\n. r r >\n"}
    one_goal(tmp_path, "classic", "position = 'corner.txt'\nmoves = 'up'", **files)
    assert command("grade", "goals.toml", "class", "--jobs", 2).returncode == 0
