"""`play` and `watch` in a terminal."""

import re
import signal

import pytest
from scenery import rich_replay
from support import ROOT, command, wait_until
from terminal import Terminal

from snakery import Replay

UP, DOWN, RIGHT, LEFT = (f"\x1b[{letter}" for letter in "ABCD")
CTRL_C = "\x03"
ONE_APPLE_LEFT = "r d\n@ <"


@pytest.fixture
def start():
    opened = []

    def start(*arguments, module="snakery", **environment):
        opened.append(Terminal([module, *arguments], environment))
        return opened[-1]

    yield start
    for terminal in opened:
        terminal.close()


def test_serpent_fits_with_its_readings_and_its_whole_legend(start):
    terminal = start("play", "serpent", "--seed", 1)
    terminal.see("Press an arrow key to start")
    for words in ("Pressure", "Thickness", "30/30", "iron wall", "! hazard", "quit"):
        assert words in terminal.text()


def test_the_default_game_fits_waits_and_has_its_glyphs(start):
    terminal = start("play", "--seed", 1, "--set", "start_length=3")
    terminal.see("Press an arrow key to start")
    board = terminal.board()
    assert [len(row) for row in board] == [20] * 20
    assert "**>" in "".join(board) and "".join(board).count("@") == 1
    y = next(y for y, row in enumerate(board) if "@" in row)
    assert terminal.screen.buffer[y + 1][2 * board[y].index("@") + 1].fg == "f04848"
    assert terminal.see(r"Tick +(\d+)")[1] == "0"
    terminal.type("q")
    assert terminal.ends_restored() == 0


@pytest.mark.parametrize("keys", [UP + LEFT, "wA", "\x1bOA\x1bOD"])
def test_two_quick_keys_make_a_u_turn(start, tmp_path, keys):
    path = tmp_path / "game.replay"
    terminal = start("play", "--seed", 1, "--set", "start_length=5", "--speed", 30, "--save", path)
    terminal.see("to start")
    terminal.type(RIGHT + RIGHT + LEFT + keys)  # the repeat and the reversal are dropped
    terminal.see(r"Game over \(wall\)\. Score \d")
    assert any(row.startswith("<****") for row in terminal.board())
    terminal.type("q")
    assert terminal.ends_restored() == 0
    replay = Replay.load(path)
    replay.verify()
    assert replay.players == ["you"] and list(replay.moves[:4]) == [1, 0, 3, 3]


def test_pause_speed_autopilot_and_restart(start):
    terminal = start("play", "--seed", 1, "--speed", 40, "--set", "wrap=true")
    terminal.see("to start")
    terminal.type("\t")
    terminal.see("Autopilot")
    terminal.see(r"Score +[2-9]")
    terminal.type(" ")
    terminal.see("Paused")
    tick = terminal.see(r"Tick +(\d+)")[1]
    terminal.type("+")
    terminal.see(r"Speed +50/s")
    assert terminal.see(r"Tick +(\d+)")[1] == tick
    terminal.type("\t")
    wait_until(lambda: not re.search("Paused|Autopilot", terminal.text()))
    terminal.type("r")
    terminal.see(r"(?s)Tick +0\b.*Best +0\b.*to start")  # an agent's score is no high score


def test_the_last_apple_wins_and_the_score_is_kept(start):
    arguments = "play", "--set", f"position={ONE_APPLE_LEFT}"
    first = start(*arguments)
    first.see("to start")
    first.type(LEFT)
    first.see("Won! Score 1, a new best")
    start(*arguments).see(r"Best +1\b")


def test_a_resize_redraws_and_a_small_screen_follows_the_head(start):
    terminal = start("play", "--seed", 1, "--set", "start_length=3")
    terminal.see("to start")
    for size, sign in [((3, 3), "To"), ((60, 16), "[▀▄]"), ((30, 8), "[▀▄]"), ((120, 40), r"\* >")]:
        terminal.resize(*size)
        terminal.screen.reset()
        terminal.see(sign)
    terminal.see("to start")
    assert len(terminal.board()) == 20


@pytest.mark.parametrize("how", ["Ctrl-C", "terminate"])
def test_the_terminal_is_restored_when_interrupted(start, tmp_path, how):
    terminal = start("play", "--set", "wrap=true", "--save", tmp_path / "game.replay")
    terminal.see("to start")
    terminal.type("d")
    terminal.see(r"Tick +[1-9]")
    if how == "Ctrl-C":
        terminal.type(CTRL_C)
        assert terminal.ends_restored() == 130
        Replay.load(tmp_path / "game.replay").verify()
    else:
        terminal.process.terminate()
        assert terminal.ends_restored() == 128 + signal.SIGTERM


def test_a_snake_of_2000_segments(start):
    size = "--set", "width=50", "--set", "height=50", "--set", "start_length=2000"
    terminal = start("play", *size, "--seed", 1)
    terminal.resize(140, 56)
    terminal.see("to start")
    terminal.type("\t ")
    terminal.see(r"(?s)Tick +[1-9].*Paused")
    assert "".join(terminal.board()).count("*") >= 1999


@pytest.mark.parametrize("game", ["sneks", f"{ROOT}/examples/minefield.py:Minefield"])
def test_a_person_joins_bots(start, tmp_path, game):
    rivals = "greedy", ROOT / "examples/class/hungry"
    terminal = start("play", game, *rivals, "--seed", 1, "--save", tmp_path / "game.replay")
    terminal.see(r"(?s)\* you.*to start")
    terminal.type(LEFT)
    terminal.see(r"Tick +[3-9]")
    terminal.type("q")
    assert terminal.ends_restored() == 0
    replay = Replay.load(tmp_path / "game.replay")
    assert replay.players == ["greedy", "hungry", "you"]
    assert [frame.figures[2].heading for frame in replay.frames()][1:3] == [3, 3]


def test_watch_shows_thickness_gauges_and_a_legend(start, tmp_path):
    rich_replay().save(tmp_path / "rich.replay")
    terminal = start("watch", tmp_path / "rich.replay", "--set", "graphics.step_keypress_wait=true")
    terminal.see(r"(?s)clock.*150/300.*pressure +16.*\$ star.*! spike.*# iron wall.*each tick")
    board = terminal.board()
    assert board[1].startswith("·@·$·!·##")
    assert board[4] == board[5] == ">" + "·" * 11 + "***>"
    terminal.type("n")
    terminal.see("149/300")


def test_a_plain_terminal_gets_ascii_and_no_colour(start):
    terminal = start("watch", "classic", "greedy", NO_COLOR="1", PYTHONIOENCODING="ascii")
    terminal.see(r"Tick +[1-9]")
    assert terminal.raw.isascii() and b"38;" not in terminal.raw and len(terminal.board()) == 20


def test_the_teaching_edition_plays(start):
    terminal = start(module="snakery.examples.retro_snake")
    terminal.see("score: 0")
    terminal.type(RIGHT)
    terminal.see(">")
    terminal.type(CTRL_C)
    terminal.see(r"Score: \d")


@pytest.mark.parametrize("arguments", [["play"], ["watch", "classic", "greedy"]])
def test_with_no_terminal_it_offers_record(arguments):
    done = command(*arguments)
    assert done.returncode == 2 and done.stderr.count("\n") == 1
    assert "no terminal" in done.stderr and "snakery record" in done.stderr


def test_the_player_named_in_a_one_snake_game_is_the_autopilot(start):
    terminal = start(
        "play", "classic", "hamilton", "--set=width=4", "--set=height=4", "--speed=999"
    )
    terminal.see("to start")
    terminal.type("\t")
    terminal.see("Won!")
