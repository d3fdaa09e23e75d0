"""What tests share: running the command, and writing bots."""

import os
import shlex
import signal
import subprocess
import sys
import textwrap
import time
import tracemalloc
from contextlib import contextmanager
from pathlib import Path

import msgspec
import pytest

from snakery.rules.built_in import built_in_games

GAMES = built_in_games()
ROOT = Path(__file__).parents[1]
CLASS = ROOT / "examples" / "class"
SNAKERY = [sys.executable, "-m", "snakery"]
WINDOWS = sys.platform == "win32"
SYSTEMS = {"linux": sys.platform == "linux", "posix": not WINDOWS}
"""The markers of tests that need a kind of system, and whether this is one."""
SIGKILL = getattr(signal, "SIGKILL", None)
"""Windows has none, and still has to collect the tests that take it as a parameter."""

SMALL = {"columns": 16, "rows": 10}
SETUPS = {
    "battlesnake": {"players": 3, "ruleset": "royale", "width": 7, "height": 7, "shrink_every": 9},
    "classic": {"width": 8, "height": 6},
    "serpent": {"width": 16, "height": 12, "walls": 6, "bonus_chance": 0.05, "max_ticks": 200},
    "sneks": {"players": 3, "world": SMALL | {"food_count": 6}, "turn_limit": 120},
    "space": {"players": 3, "world": SMALL | {"asteroid_count": 2}, "turn_limit": 120},
    "toroidal": {"players": 3, "world": SMALL},
}

ROOMIEST = "return max(Direction, key=self.look)"
FIRST_LINE = 7
"""Where `bot` puts the first line of the method, if there is at most one line on top."""


def skip_unless(system):
    """What the markers do, for a helper or a fixture."""
    if not SYSTEMS[system]:
        pytest.skip(f"needs {system}")


def stop(process):
    """End it as Ctrl-C would. Windows cannot send that to one process, so there it is killed."""
    process.send_signal(signal.SIGTERM if WINDOWS else signal.SIGINT)


def words_of(printed):
    """Split a command that Snakery has printed. On Windows a backslash escapes nothing."""
    return shlex.split(printed.replace("\\", "\\\\") if WINDOWS else printed)


def command(*arguments, **options):
    line = [*SNAKERY, *map(str, arguments)]
    if WINDOWS:
        options["env"] = (options.get("env") or os.environ) | {"PYTHONIOENCODING": "utf-8"}
    return subprocess.run(line, capture_output=True, encoding="utf-8", timeout=300, **options)


def git(*words):
    who = ["-c", "user.name=Ada", "-c", "user.email=ada@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *who, *words], check=True, capture_output=True).stdout


def bot(*lines, top="", name="CustomSnek"):
    """The source of a Sneks bot whose method has these lines."""
    method = textwrap.indent("\n".join(lines or [ROOMIEST]), " " * 8)
    return (
        f"{top}\n"
        "from sneks.engine.core.direction import Action, Direction\n"
        "from sneks.engine.core.snek import Cell, Snek\n"
        f"class {name}(Snek):\n"
        "    turn = 0\n"
        "    def get_next_action(self):\n"
        f"{method}\n"
    )


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def hold_open(monkeypatch, *paths):
    """Refuse to replace or delete these files, as Windows does while Excel has them open.

    They are let go when they leave the set that is returned.
    """
    held = set(paths)

    def guarded(call):
        def refuse_or_call(*arguments, **options):
            if Path(arguments[-1]) in held:
                raise PermissionError(13, "Access is denied", str(arguments[0]))
            return call(*arguments, **options)

        return refuse_or_call

    for name in ("replace", "unlink"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))
    return held


@contextmanager
def little_memory(megabytes=60):
    """Fail if Python and NumPy ever hold more than this for the block."""
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < megabytes << 20
    finally:
        tracemalloc.stop()


def by_name(results):
    return {player.name: player for player in results.players}


def plain(results):
    return msgspec.to_builtins(results.players)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (met := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)
    return met
