"""A class with every kind of bot, in real processes."""

import os
import subprocess
import sys
import time

import pytest
from support import FIRST_LINE, ROOMIEST, bot, by_name, skip_unless, write

import snakery
from snakery.bots.output import MAX_OUTPUT
from snakery.players.sandbox import launcher

LIMITS = {"move": 0.05, "bank": 0.3, "load": 1.5, "idle": 0.5}
NUMPY_IMPORT = "import numpy as np"
OLD_IMPORT = "from sneks.engine.interface.snek import Snek"
DATACLASS = """from __future__ import annotations
import dataclasses
@dataclasses.dataclass
class ContestOptions:
    steps: int"""
SECOND_TICK = "self.turn += 1\nif self.turn == 2: "

SOUND = {
    "plain/submission.py": bot(),
    "Zoë 李 (late)/submission.py": "\ufeff" + bot().replace("\n", "\r\n"),
    "copier/submission.py": bot(
        "return max(Direction, key=copy.deepcopy(self).look)", top="import copy"
    ),
    "word/submission.py": bot("return 'up'"),
    "chatty/submission.py": bot("print('thinking ' * 500)", ROOMIEST),
    "mutates/submission.py": bot(
        "self.body.clear(); Cell.get_up = Snek.look = None", "return 'up'"
    ),
    "a/submission.py": bot("assert utils.OWNER == 'a'", ROOMIEST, top="import utils"),
    "a/utils.py": "OWNER = 'a'",
    "b/submission.py": bot("assert utils.OWNER == 'b'", ROOMIEST, top="from . import utils"),
    "b/utils.py": "OWNER = 'b'",
    "random/submission.py": bot("return random.choice(['up'])", top="import random"),
    "data/submission.py": bot("return open('move.txt').read()"),
    "data/move.txt": "up",
    "dataclass/submission.py": bot(top=DATACLASS),
    "numpy/submission.py": bot("np.linalg.inv(np.random.rand(9, 9))", ROOMIEST, top=NUMPY_IMPORT),
    "light/submission.py": bot(
        "assert not {'numba', 'numpy'} & {*sys.modules}", ROOMIEST, top="import sys"
    ),
    "thread/submission.py": bot(
        "t = threading.Thread(); t.start(); t.join()", ROOMIEST, top="import threading"
    ),
    "nested/src/submission/__init__.py": "",
    "nested/src/submission/submission.py": bot("return UP", top="from submission.moves import UP"),
    "nested/src/submission/moves.py": "UP = 'up'",
}
# name: source, kind, line, tick, words in the message or the fix
BROKEN = {
    "syntax": (bot("return ("), "syntax", FIRST_LINE, 0, "never closed"),
    "misnamed": (bot(name="MySnek"), "no class", 4, 0, "MySnek"),
    "empty": ("", "no class", None, 0, "CustomSnek"),
    "no method": (bot().replace("get_next", "next"), "no method", 4, 0, "get_next_action"),
    "old method": (bot().replace("_action", "_direction"), "old API", 4, 0, "rename"),
    "old import": (bot(top=OLD_IMPORT), "old API", 1, 0, "sneks.engine.core.snek"),
    "typo": (bot(top="import nunpy"), "import", 1, 0, "nunpy"),
    "raises": (
        bot(SECOND_TICK + "1 / 0", ROOMIEST),
        "exception",
        FIRST_LINE + 1,
        2,
        "ZeroDivision",
    ),
    "in the API": (bot("self.look(None)"), "exception", FIRST_LINE, 1, "None"),
    "recurses": (bot("return self.get_next_action()"), "exception", FIRST_LINE, 1, "calls itself"),
    "none": (bot("pass"), "bad move", FIRST_LINE - 1, 1, "returned None, not Action.UP"),
    "shouts": (bot("return 'UP'"), "bad move", FIRST_LINE - 1, 1, "returned 'UP'"),
    "list": (bot("return [1] * 10**6"), "bad move", FIRST_LINE - 1, 1, "[1, 1"),
    "exits": (bot("sys.exit()", top="import sys"), "exit", FIRST_LINE, 1, "exit()"),
    "asks": (bot("input()"), "input", FIRST_LINE, 1, "keyboard"),
    "vanishes": (bot("os._exit(3)", top="import os"), "crash", None, 1, "code 3"),
    "segfaults": (
        bot("ctypes.string_at(0)", top="import ctypes"),
        "crash",
        FIRST_LINE,
        1,
        "SIGSEGV",
    ),
    "loops": (
        bot(SECOND_TICK + "any(iter(int, 1))", ROOMIEST),
        "timeout",
        FIRST_LINE + 1,
        2,
        "loop",
    ),
    "loops early": (bot(top="while True: pass"), "timeout", 1, 0, "import"),
    "sleeps": (bot("time.sleep(999)", top="import time"), "timeout", FIRST_LINE, 1, "sleep"),
    "sleeps early": (bot(top="import time; time.sleep(999)"), "timeout", 1, 0, "sleep"),
    "hoards": (bot("[bytearray(10**6) for _ in iter(int, 1)]"), "memory", FIRST_LINE, 1, "memory"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    broken = {f"{name}/submission.py": case[0] for name, case in BROKEN.items()}
    folder = write(tmp_path_factory.mktemp("class"), SOUND | broken)
    limits = LIMITS | {"bank": 1.0, "memory": 150}
    return snakery.run("sneks", folder, games=2, seed=1, turn_limit=4, limits=limits)


@pytest.mark.parametrize("name", sorted({path.split("/")[0] for path in SOUND}))
def test_a_sound_bot_plays_on(results, name):
    player = by_name(results)[name]
    assert player.faults == [] and "fault" not in player.ends and player.mean["age"] > 1


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_bot_is_out_with_its_own_line(results, name):
    if name == "segfaults":  # On Windows, ctypes turns that into an exception.
        skip_unless("posix")
    _, kind, line, tick, words = BROKEN[name]
    player = by_name(results)[name]
    (fault,) = player.faults
    assert (fault.kind, fault.file, fault.line, fault.tick) == (kind, "submission.py", line, tick)
    assert words in fault.message + fault.fix
    assert all(frame.startswith("submission.py:") for frame in fault.trace.splitlines())
    assert (player.games, player.ends) == ((2, {"fault": 2}) if tick > 1 else (0, {}))


def test_output_is_kept_apart_and_capped(results):
    assert set(results.output) == {"chatty"}
    assert results.output["chatty"].startswith("thinking")
    assert MAX_OUTPUT < len(results.output["chatty"]) < MAX_OUTPUT + 50
    assert "thinking" not in str(results.to_dict())


def play_one(folder, source, games=1, turn_limit=30, limits=LIMITS, game="sneks", **options):
    write(folder, {"submission.py": source})
    options |= {"games": games, "seed": 0, "turn_limit": turn_limit, "limits": limits}
    return snakery.run(game, folder, **options).players[0]


def burn(seconds):
    return f"end = time.process_time() + {seconds}\nwhile time.process_time() < end: pass"


def test_slow_moves_draw_on_the_bank(tmp_path):
    player = play_one(tmp_path, bot(burn(0.17), "return 'up'", top="import time"))
    assert [(fault.kind, fault.tick) for fault in player.faults] == [("timeout", 3)]


@pytest.mark.linux
def test_naps_add_up(tmp_path):
    player = play_one(tmp_path, bot("time.sleep(0.3)", "return 'up'", top="import time"))
    assert [fault.kind for fault in player.faults] == ["timeout"]


@pytest.mark.linux
def test_a_busy_machine_costs_a_sound_bot_nothing(tmp_path):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    hog = [sys.executable, "-c", "while True: pass"]
    hogs = [subprocess.Popen(hog, start_new_session=True) for _ in range(5)]
    try:
        source = bot(burn(0.03), "return 'up'", top="import time")
        began = time.monotonic()
        player = play_one(tmp_path, source, turn_limit=12, limits={"bank": 0.05, "idle": 0.1})
        assert time.monotonic() - began > 12 * 0.05 + 0.15, "a wall clock would not have run out"
    finally:
        os.sched_setaffinity(0, cores)
        for process in hogs:
            process.kill()
            process.wait()
    assert player.faults == []


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_bot_that_keeps_hanging_loses_its_bank_but_still_plays(tmp_path, jobs):
    slow_start = "self.turn += 1\nif self.turn == 3:\n    " + burn(0.2).replace("\n", "\n    ")
    source = bot(slow_start, "while self.turn == 5: pass", "return 'up'", top="import time")
    player = play_one(tmp_path, source, games=6, jobs=jobs)
    assert player.mean["age"] == pytest.approx((2 * 4 + 4 * 2) / 6)


def test_failing_early_earns_nothing_for_few_crashes(tmp_path):
    write(tmp_path, {"submission.py": bot("return None")})
    results = snakery.run("space", [tmp_path, "greedy", "random"], games=3, seed=0)
    assert results.players[-1].mean["score"] == 0 and results.players[-1].faults


@pytest.mark.parametrize("words", [b"\\xff", b"\\x86", b"{\\x22kind\\x22: 1}", b"cos\\nsystem\\n"])
def test_nonsense_on_the_line_is_a_fault(tmp_path, words):
    find = "line = sys._getframe(2).f_locals['channel']"
    source = bot(find, f"line.send(b'{words.decode()}')", "return 'up'", top="import sys")
    assert [fault.kind for fault in play_one(tmp_path, source).faults] == ["crash"]


def test_workers_also_start_where_there_is_no_fork(tmp_path, monkeypatch):
    source = bot(
        "self.turn += 1",
        "1 / (9 - self.turn)",
        "return random.choice([*Direction])",
        top="import random",
    )
    forked = play_one(tmp_path, source)
    monkeypatch.setattr(launcher, "CAN_FORK", False)
    assert play_one(tmp_path, source) == forked and forked.faults[0].tick == 9


def test_a_stall_with_its_memory_full_is_put_down_to_memory(tmp_path):
    """A numerical library that is refused a buffer may ask for it again without end."""
    write(tmp_path, {"submission.py": bot("while True: pass", top="held = bytes(90 << 20)")})
    limits = {"memory": 128, "bank": 0.1}
    (fault,) = snakery.run("sneks", tmp_path, games=1, limits=limits).players[0].faults
    assert fault.kind == ("memory" if sys.platform == "linux" else "timeout")
