"""Ctrl-Z, `bg` and `fg`, in a real shell on a real pseudo-terminal."""

import re
import shlex
import shutil
import signal
import sys

import psutil
import pytest
from support import bot, wait_until, write
from terminal import Terminal

termios = pytest.importorskip("termios", reason="needs posix")

CTRL_Z, RIGHT = "\x1a", "\x1b[C"


class Shell(Terminal):
    """Dash leaves the terminal's modes as a stopped job left them, where Bash would mend them."""

    def __init__(self):
        super().__init__([], {"PS1": "ready> ", "ENV": ""}, ["dash", "-i"])
        self.see("ready>")

    def launch(self, *arguments, module="snakery"):
        self.type(shlex.join([sys.executable, "-m", module, *map(str, arguments)]) + "\n")
        (self.job,) = wait_until(psutil.Process(self.process.pid).children)

    def await_stop(self):
        wait_until(lambda: self.text() and self.job.status() == psutil.STATUS_STOPPED)
        self.text()

    def suspend(self):
        self.type(CTRL_Z)
        self.await_stop()
        self.check_restored()
        self.screen.reset()  # the emulator has no alternate screen to leave

    def check_restored(self):
        assert termios.tcgetattr(self.device) == self.modes and not self.screen.cursor.hidden
        assert self.raw.rfind(b"\x1b[?1049l") >= self.raw.rfind(b"\x1b[?1049h")

    def await_exit(self):
        wait_until(lambda: self.text() and not self.job.is_running())
        self.text()
        self.check_restored()

    def close(self):
        if self.job.is_running():
            self.job.kill()
        super().close()


@pytest.fixture
def shell():
    if not shutil.which("dash"):
        pytest.skip("needs the dash shell")
    shell = Shell()
    yield shell
    shell.close()


def test_play_gives_the_terminal_back_and_takes_it_again(shell):
    shell.launch("play", "--seed", 1, "--set", "wrap=true")
    shell.see("to start")
    board = shell.board()
    for through_background in (False, True, False):
        shell.suspend()
        if through_background:
            shell.type("bg; echo sent''back\n")
            shell.see("sentback")
            shell.await_stop()
            shell.check_restored()
        shell.type("fg\n")
        shell.see("to start")
        assert shell.board() == board and shell.screen.cursor.hidden
    shell.type(RIGHT)
    shell.see(r"Tick +[1-9]")
    shell.type("q")
    shell.await_exit()


def test_a_stopped_game_can_be_killed(shell):
    shell.launch("play", "--seed", 1)
    shell.see("to start")
    shell.suspend()
    for number in (signal.SIGTERM, signal.SIGCONT):  # as Bash's `kill %1` sends
        shell.job.send_signal(number)
    wait_until(lambda: shell.text() and shell.job.status() == psutil.STATUS_ZOMBIE, 30)
    shell.check_restored()


def test_a_stop_that_cannot_be_caught_is_recovered_from(shell):
    shell.launch("play", "--seed", 1)
    shell.see("to start")
    shell.job.send_signal(signal.SIGSTOP)
    shell.see("Stopped")
    termios.tcsetattr(shell.device, termios.TCSANOW, shell.modes)
    shell.screen.reset()
    shell.type("fg\n")
    shell.see("to start")
    shell.type("q")
    shell.await_exit()


def test_a_bot_is_not_charged_for_the_time_that_watch_was_stopped(shell, tmp_path):
    busy = "start = time.process_time()", "while time.process_time() < start + 0.02: pass"
    write(tmp_path, {"busy.py": bot(*busy, "return Direction.UP", top="import time")})
    options = "--seed=1", "--speed=1000", "--limit=idle=0.5", "--set=turn_limit=150"
    shell.launch("watch", "space", tmp_path / "busy.py", "greedy", *options)
    shell.see(r"Tick +[1-9]")
    shell.suspend()
    shell.type("sleep 1; fg\n")
    shell.see("Winner|Tie")
    shell.type("q")
    shell.await_exit()
    assert b"is out" not in shell.raw


def test_the_teaching_edition_is_drawn_again(shell):
    shell.launch(module="snakery.examples.retro_snake")
    shell.see("score: 0")
    shell.suspend()
    shell.type("fg\n")
    shell.see("(?s)@.*score: ")
    shell.type(RIGHT)
    wait_until(lambda: re.search("║ *[*]*>", shell.text()))


@pytest.mark.parametrize(
    ("arguments", "sign"),
    [
        (["evolve", "--recipe=ga", "--minutes=60"], "Generation"),
        (["run", "classic", "floodfill", "--games=1000000", "--jobs=1"], "Playing"),
    ],
)
def test_a_progress_bar_leaves_the_shell_its_cursor(shell, arguments, sign):
    shell.launch(*arguments)
    shell.see(sign)
    shell.suspend()
