"""The kernel cache never serves stale code, and kernels also run with the JIT off."""

import os
import re
import subprocess
import sys
from types import FunctionType

import numba
import numpy as np
import pyte
import pytest
from support import write

from snakery.kernels import kernel

CALLER = """
import colours
from callee import shade
from snakery.kernels import kernel

def scaled(factor):
    return kernel(lambda: factor * (shade() + colours.TABLE[1]))

print(scaled(1)(), scaled(2)())
"""
FILES = {
    "caller.py": CALLER,
    "callee.py": "from colours import RED\nfrom snakery.kernels import kernel\n"
    "shade = kernel(lambda: RED + 0)",
    "colours.py": "import numpy\nRED = 1\nTABLE = numpy.array([0, 10])",
}


def python(*arguments, **environment):
    line, env = [sys.executable, "-B", *arguments], os.environ | environment
    run = subprocess.run(line, capture_output=True, text=True, env=env)
    assert run.returncode == 0, run.stderr
    return run


def test_a_change_in_anything_that_is_compiled_in_is_noticed(tmp_path):
    def run():
        done = python(tmp_path / "caller.py", SNAKERY_CACHE=str(tmp_path / "cache"))
        return done.stdout.split(), "Compiling" in done.stderr

    write(tmp_path, FILES)
    assert run() == (["11", "22"], True)
    for name, old, new, outcome in [
        ("callee.py", "shade", "# a comment\nshade", (["11", "22"], False)),
        ("callee.py", "+ 0", "+ 1", (["12", "24"], True)),
        ("colours.py", "RED = 1", "RED = 2", (["13", "26"], True)),
        ("colours.py", "10", "20", (["23", "46"], True)),
    ]:
        write(tmp_path, {name: (tmp_path / name).read_text().replace(old, new)})
        assert run() == outcome, new


GAMES = """
import snakery
board = {"world": {"rows": 12, "columns": 12, "asteroid_count": 1}, "turn_limit": 20}
for game, players, settings in [
    ("classic", ["floodfill", "shortcut", "fsm:depth=3"], {"width": 4, "height": 4}),
    ("classic", ["perfect:effort=fast"], {"width": 4, "height": 4}),
    ("serpent", ["planner"], {"width": 14, "height": 12, "walls": 3, "max_ticks": 10}),
    ("space", ["greedy", "floodfill"], board),
]:
    print([one.mean for one in snakery.run(game, players, games=1, seed=1, **settings).players])
"""
LEARNING = """
import snakery, snakery.envs, snakery.evolve
envs = snakery.envs.SnakeVectorEnv("classic", 2, width=4, height=4, observation="window")
envs.reset(seed=2**63)
print([envs.step([0, 1])[0].tolist() for _ in range(12)])
small = {"population": 8, "test_games": 3, "validation_games": 2, "width": 4, "height": 4}
print(snakery.evolve.train("strong", seed=1, generations=1, jobs=1, **small).test.score)
"""


@pytest.mark.parametrize("script", [GAMES, LEARNING], ids=["games", "learning"])
def test_with_the_jit_off_the_results_are_the_same(script):
    plain = python("-c", script, NUMBA_DISABLE_JIT="1")
    assert (plain.stdout, plain.stderr) == (python("-c", script).stdout, "")


PLAIN_NUMBA = """
import sys
import numba, numpy
from snakery.kernels import kernel, layout, reader

pair_of = reader(layout(left="i4", right="i4"))

@kernel
def is_even(number):
    return True if number == 0 else is_odd(number - 1)

@kernel
def is_odd(number):
    return False if number == 0 else is_even(number - 1)

@kernel
def total(number):
    return 0 if number == 0 else number + total(number - 1)

@kernel
def tell(number):
    print(number * 0.5)

@kernel
def pair(words):
    return pair_of(words)

@numba.njit
def doubled(number):
    return 2 * total(number)

@kernel
def first(words):
    tell(words[1])
    return pair(words).right + total(words[0])

@kernel
def second(words):
    tell(words[0])
    return pair(words).left + is_even(7) + is_even(8)

words = numpy.array([3, 4], numpy.int32)
print(globals()[sys.argv[1]](words), pair(words)["right"], doubled(4), is_odd(9))
"""


def test_kernels_do_what_numbas_own_functions_do_whatever_is_in_the_cache(tmp_path):
    script = write(tmp_path, {"plain.py": PLAIN_NUMBA}) / "plain.py"
    for name, printed in [("first", "2.0 10"), ("second", "1.5 4")] * 2:
        run = python(script, name, SNAKERY_CACHE=str(tmp_path / "cache"))
        assert run.stdout.split() == f"{printed} 4 20 True".split()


NOTEBOOK = """
import importlib, pathlib, sys
from typing import NamedTuple
import helper
from snakery.kernels import kernel

class Local(NamedTuple):
    left: int

@kernel
def left(pair):
    return pair.left

@kernel
def scaled(number):
    return number * FACTOR

def adder(start, step):
    return kernel(lambda number, step=step: start + number + step)

FACTOR = 2
print(left(Local(5)), left(helper.Pair(left=1, right=2)), adder(1, 1)(0), adder(1, 2)(0), scaled(1))
if "edit" in sys.argv:
    FACTOR = 3
    scaled(1.0)
    print(kernel(lambda: helper.value())())
    file = pathlib.Path(helper.__file__)
    file.write_text(file.read_text().replace("10", "20").replace("left right", "right left"))
    importlib.reload(helper)
print(kernel(lambda: helper.value() + 1)())
if "edit" not in sys.argv:
    print(scaled(1.0))
"""
HELPER = """
import collections
from snakery.kernels import kernel

Pair = collections.namedtuple("Pair", "left right")
value = kernel(lambda: 10)
"""


def test_what_changes_while_a_process_runs_leaves_no_stale_code(tmp_path):
    script = write(tmp_path, {"notebook.py": NOTEBOOK, "helper.py": HELPER}) / "notebook.py"
    for action, printed in [("edit", "10 21"), ("keep", "21 2.0")]:
        run = python(script, action, SNAKERY_CACHE=str(tmp_path / "cache"))
        assert run.stdout.split() == f"5 1 2 3 2 {printed}".split()


def compiling_on_a_terminal(*arguments, **environment):
    """The kernels that the progress line named, and what it left on the screen."""
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    subprocess.run([sys.executable, *arguments], stderr=theirs, env=os.environ | environment)
    os.write(theirs, b"\0")
    written = b""
    while not written.endswith(b"\0"):
        written += os.read(ours, 4096)
    os.close(ours), os.close(theirs)
    screen = pyte.Screen(80, 5)
    pyte.ByteStream(screen).feed(written)
    return re.findall(r"Kernel \d+: (\S+)", written.decode()), "".join(screen.display).strip()


def test_a_terminal_shows_each_kernel_and_a_callee_is_translated_once(tmp_path):
    script, cache = write(tmp_path, FILES) / "caller.py", str(tmp_path / "cache")
    named, left = compiling_on_a_terminal("-B", script, SNAKERY_CACHE=cache)
    assert named == ["__main__.<lambda>", "callee.<lambda>", "__main__.<lambda>"]
    assert left == "Compiling for this machine. Each part is compiled only once."
    assert compiling_on_a_terminal("-B", script, SNAKERY_CACHE=cache) == ([], "")
    write(tmp_path, {"caller.py": CALLER.replace("scaled(2)", "scaled(3)")})
    assert compiling_on_a_terminal("-B", script, SNAKERY_CACHE=cache)[0] == ["__main__.<lambda>"]


def test_a_pipe_gets_the_notice_alone(tmp_path):
    run = python(write(tmp_path, FILES) / "caller.py", SNAKERY_CACHE=str(tmp_path / "cache"))
    assert run.stderr == "Compiling for this machine. Each part is compiled only once.\n"


def indexed(numbers, index, value):
    numbers[index] = value
    return numbers[index], min(numbers[0], value, 3), max(value, numbers[-1])


@pytest.mark.parametrize("item", ["int16", "uint8", "float32"])
def test_the_shortcuts_for_built_in_kernels_change_no_result(item):
    ours = FunctionType(indexed.__code__, {"__name__": "snakery.kernels"})
    both = (
        kernel(ours, boundscheck=True, debug=item == "int16"),
        numba.njit(indexed, boundscheck=True),
    )
    for index, value in [(0, 7), (-1, -300), (-3, 70_000), (2, 0)]:
        quick, usual = (one(np.arange(3).astype(item), index, value) for one in both)
        assert repr(quick) == repr(usual)
    for index in (3, -4):
        with pytest.raises(IndexError):
            both[0](np.arange(3).astype(item), index, 0)
