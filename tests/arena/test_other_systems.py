"""Systems that lack or refuse a guard, imitated by making their system calls fail for real."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import FIRST_LINE, bot, write

import snakery
from snakery.players.sandbox import launcher
from snakery.worker.confine import CALLS, EMPTYING, FILES, missing_guards

needs_guards = pytest.mark.skipif(bool(missing_guards()), reason="needs Landlock and libseccomp")

RUN = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
def fail(call, error, *first):
    arguments = [pyseccomp.Arg(0, pyseccomp.EQ, value) for value in first]
    rules.add_rule(pyseccomp.ERRNO(error), call, *arguments)
def pretend_landlock(version):
    from landlockpy import _syscall
    _syscall.abi_version = lambda: version
exec(sys.argv.pop(1))
rules.load()
from snakery.cli import main
main()
"""
NO_SECCOMP = "fail('prctl', errno.EINVAL, 22); fail('seccomp', errno.EINVAL)"


def run_on(system, folder, source):
    write(folder, {"ada/submission.py": source, "ada/notes.txt": "kept"})
    options = ["--games", "2", "--set", "turn_limit=3", "--json"]
    line = [sys.executable, "-c", RUN, system, "run", "sneks", folder / "ada", *options]
    run = subprocess.run(line, capture_output=True, text=True, timeout=300)
    assert "Traceback" not in run.stderr
    return json.loads(run.stdout)["players"][0], run.stdout + run.stderr


@needs_guards
@pytest.mark.parametrize(
    ("system", "gaps"),
    [
        (NO_SECCOMP, {CALLS}),
        ("fail('landlock_create_ruleset', errno.EPERM)", {FILES}),
        ("fail('landlock_restrict_self', errno.EPERM)", {FILES}),
        ("fail('landlock_restrict_self', 0)", {FILES}),  # It claims success, and does nothing.
        (f"fail('landlock_create_ruleset', errno.ENOSYS); {NO_SECCOMP}", {FILES, CALLS}),
        (f"pretend_landlock(2); {NO_SECCOMP}", {EMPTYING, CALLS}),
        ("del os.memfd_create; fail('memfd_create', errno.ENOSYS)", set()),
    ],
)
def test_the_run_says_which_guards_it_lacks_and_carries_on(tmp_path, system, gaps):
    ada, said = run_on(system, tmp_path, bot())
    assert ada["faults"] == [] and ada["mean"]["ticks"] == 3
    assert {gap for gap in (FILES, EMPTYING, CALLS) if gap in " ".join(said.split())} == gaps


@needs_guards
@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("access", ["os.O_RDONLY", "os.O_ACCMODE"])
def test_an_early_landlock_lets_no_file_be_emptied(tmp_path, version, access):
    lines = [
        "with suppress(PermissionError):",
        f"    os.open('notes.txt', {access} | os.O_TRUNC)",
        "assert open('notes.txt').read() == 'kept'",
        "open(tempfile.gettempdir() + '/a', 'w').close()",
        "return 'up'",
    ]
    source = bot(*lines, top="import os, tempfile; from contextlib import suppress")
    ada, said = run_on(f"pretend_landlock({version})", tmp_path, source)
    assert ada["faults"] == [] and "bots can" not in said


@needs_guards
def test_a_guard_that_fails_in_a_worker_stops_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr("snakery.worker.guards.call_filter", lambda: b"nonsense")
    with pytest.raises(snakery.InputError, match="refused seccomp"):
        snakery.run("sneks", write(tmp_path, {"submission.py": bot()}), games=1, jobs=1)


@needs_guards
def test_paths_with_a_rule_stay_open(tmp_path):
    """On the Windows drives of WSL 2, a rule lapses once nobody has its path open."""
    held = set()

    class Onlooker(snakery.Agent):
        def move(self, game, seat=0):
            held.update(map(os.path.realpath, Path("/proc/self/fd").iterdir()))
            return "up"

    paths = "print(os.getcwd(), tempfile.gettempdir(), '/proc/cpuinfo')"
    write(tmp_path, {"ada/submission.py": bot(paths, "return 'up'", top="import os, tempfile")})
    results = snakery.run("sneks", [tmp_path / "ada", Onlooker()], games=1, jobs=1, turn_limit=1)
    assert set(results.output["ada"].split()) <= held


@pytest.mark.parametrize(
    "line", ["while True: pass", "time.sleep(999)", "raise KeyError('x' * 400)"]
)
def test_without_fork_or_signals_a_fault_has_its_line(tmp_path, monkeypatch, line):
    monkeypatch.setattr(launcher, "CAN_FORK", False)
    write(tmp_path, {"submission.py": bot(line, top="import time")})
    limits = {"bank": 0.1, "idle": 1}
    (fault,) = snakery.run("sneks", tmp_path, games=1, jobs=1, limits=limits).players[0].faults
    assert (fault.kind, fault.line) == ("exception" if "raise" in line else "timeout", FIRST_LINE)
