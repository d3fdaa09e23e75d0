import csv
import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from importlib.metadata import version

import psutil
import pytest
from support import CLASS, GAMES, SIGKILL, SNAKERY, bot, command, wait_until, write


def test_json_has_the_promised_form_and_a_drawn_seed_repeats():
    arguments = ["run", "sneks", CLASS, "greedy", "--games", 3, "--set", "turn_limit=80", "--json"]
    run = command(*arguments)
    results = json.loads(run.stdout)
    assert results["game"] == "sneks" and results["seconds"] > 0
    assert f"--seed {results['seed']}" in run.stderr
    scores = [player["mean"]["score"] for player in results["players"]]
    assert scores == sorted(scores, reverse=True) and len(scores) == 7
    assert sum(player["wins"] for player in results["players"]) <= 3
    for player in results["players"]:
        assert (player["games"], sum(player["ends"].values()), player["faults"]) == (3, 3, [])
        assert {"score", "length", "ticks", "age", "crashes", "distance"} == set(player["mean"])
        assert player["mean"]["score"] == pytest.approx(sum(player["normalised"].values()))
    again = command(*arguments, "--seed", results["seed"], "--jobs", 1)
    assert json.loads(again.stdout)["players"] == results["players"]


@pytest.mark.posix
def test_a_terminal_gets_a_progress_bar_and_a_leaderboard_that_fits():
    screen, terminal = os.openpty()
    line = [*SNAKERY, "run", "space", "greedy", "floodfill", "--games", "200"]
    environment = os.environ | {"COLUMNS": "80", "TERM": "xterm"}
    with subprocess.Popen(line, stdout=terminal, stderr=terminal, env=environment):
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # the terminal closes
            while more := os.read(screen, 9999):
                shown += more
    text = shown.decode()
    assert "Playing" in text and "/200" in text
    assert all(words in text for words in ("floodfill", "Crashes", "±", "obstacle"))
    assert "…" not in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run snek greedy", "Did you mean 'sneks'"),
        ("run sneks gredy", "Did you mean 'greedy'"),
        ("run sneks nowhere/ada.py", "no file or folder"),
        ("run sneks greedy --set vision_range=3", "Did you mean 'snek.vision_range'"),
        ("run sneks greedy --set turn_limit", "key=value"),
        ("run sneks greedy --set runs=3", "use --games"),
        ("run classic greedy --set width=5000", "use 2 to 1,024"),
        ("run classic greedy --games 0", "games = 0 is out of range"),
        ("run classic greedy --seats 2", "leave out --seats"),
        ("run classic greedy --limit mov=1", "Did you mean 'move'"),
        ("run classic greedy --config none.toml", "Cannot read none.toml"),
        ("run mode.py greedy", "file.py:Class"),
        ("validate .", "No bots in"),
        ("new ada --game spice", "Did you mean 'space'"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, arguments, message):
    run = command(*arguments.split(), cwd=tmp_path)
    assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (2, "", 1)
    assert message in run.stderr


@pytest.mark.parametrize("arguments", [["--help"], ["list"]])
def test_help_and_list_do_not_load_numba(arguments):
    line = [sys.executable, "-X", "importtime", "-m", "snakery", *arguments]
    run = subprocess.run(line, capture_output=True, text=True, check=True)
    assert "numba" not in run.stderr and "games" in run.stdout.lower()


def test_list_shows_settings_with_ranges():
    listed = command("list").stdout
    assert all(f"\n{name}: " in listed for name in [*GAMES, "greedy"])
    assert "world.asteroid_count = 20" in listed and "(2 to 1,024)" in listed


@pytest.mark.parametrize("game", GAMES)
def test_a_new_bot_passes_at_once(tmp_path, game):
    assert command("new", tmp_path / "ada", "--game", game).returncode == 0
    run = command("validate", tmp_path / "ada", "--games", 1)
    assert run.returncode == 0 and f"1 of 1 passed in {game}" in run.stdout
    assert "exists already" in command("new", tmp_path / "ada", "--game", game).stderr


def test_validate_explains_each_failure(tmp_path):
    write(tmp_path, {"ada/submission.py": bot(), "bob/submission.py": bot("return Action.FORWARD")})
    run = command("validate", tmp_path)
    assert run.returncode == 1
    for words in ("ok   ada", "FAIL bob", "submission.py:7: return Action.FORWARD", "Fix: "):
        assert words in run.stdout


def test_debug_has_a_debugger_and_no_clock(tmp_path):
    lines = ["secret = utils.NUMBER", "print('hello', secret)", "breakpoint()", "return 'up'"]
    files = {"ada/submission.py": bot(*lines, top="import utils"), "ada/utils.py": "NUMBER = 6"}
    slow = bot("import utils; print('other', utils.NUMBER)", "sum(range(10**7))", "return 'up'")
    write(tmp_path, files | {"bob/submission.py": slow, "bob/utils.py": "NUMBER = 5"})
    options = ["--debug", "--set", "turn_limit=1", "--limit", "move=0.001", "--limit", "bank=0"]
    run = command("run", "sneks", tmp_path, *options, input="p secret * 7\nc\n")
    assert all(words in run.stdout for words in ("hello 6", "(Pdb) 42", "other 5"))
    assert "fault" not in run.stdout


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("stop", [signal.SIGINT, SIGKILL])
@pytest.mark.linux
def test_no_process_is_left_behind(tmp_path, stop, jobs):
    stubborn = "import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN)"
    write(tmp_path, {"ada/submission.py": bot("while True: pass", top=stubborn), "tmp/a": ""})
    line = [*SNAKERY, "run", "sneks", tmp_path / "ada", "--limit", "bank=999", f"--jobs={jobs}"]
    environment = os.environ | {"TMPDIR": str(tmp_path / "tmp")}
    with psutil.Popen(line, stderr=subprocess.PIPE, env=environment, start_new_session=True) as run:
        wait_until(lambda: len(run.children(recursive=True)) == (3 if jobs == 1 else 7))
        family = run.children(recursive=True)
        time.sleep(0.3)
        (os.killpg if stop == signal.SIGINT else os.kill)(run.pid, stop)
        assert run.wait(10) == (130 if stop == signal.SIGINT else -stop)
        wait_until(lambda: not any(map(is_alive, family)), seconds=10)
        assert b"Traceback" not in run.stderr.read()
    assert [path.name for path in (tmp_path / "tmp").iterdir()] == ["a"]


@pytest.mark.posix
def test_ctrl_c_is_heard_inside_an_endless_compiled_game():
    settings = ["--set", "starve_after=0", "--set", "width=1024", "--set", "height=1024"]
    line = [*SNAKERY, "run", "classic", "random", "--games", "9999", "--jobs", "1", *settings]
    with subprocess.Popen(line, stderr=subprocess.PIPE) as run:
        while b"--seed" not in run.stderr.readline():
            assert run.poll() is None
        time.sleep(0.5)
        run.send_signal(signal.SIGINT)
        assert run.wait(10) == 130


def test_version():
    assert command("--version").stdout == f"snakery {version('snakery')}\n"


def test_a_roster_shows_who_handed_in_nothing(tmp_path):
    roster = "\ufeffName,Student ID\r\nAda Lee,007\r\nBo Kim,008\r\nCy Ash,009\r\n"
    files = {"class/ada lee/submission.py": bot(), "class/cy_ash.py": bot(), "roster.csv": roster}
    line = ["run", "sneks", "class", "--roster", "roster.csv", "--games", 2, "--out", "out"]
    run = command(*line, cwd=write(tmp_path, files))
    assert re.search(r"3 +Bo Kim +008 +cannot play: missing", run.stdout)
    rows = csv.DictReader((tmp_path / "out/results.csv").read_text("utf-8-sig").splitlines())
    games = {(row["name"], row["id"]): row["games"] for row in rows}
    assert games == {("Ada Lee", "007"): "2", ("Bo Kim", "008"): "0", ("Cy Ash", "009"): "2"}
