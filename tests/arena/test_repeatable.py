"""Results are called repeatable only if the same seed would give them again."""

import time
from time import perf_counter

import numpy as np
import pytest
from support import bot, write

import snakery

SHORT = {"games": 2, "seed": 0, "jobs": 1, "turn_limit": 3}


@pytest.mark.parametrize("debug", [False, True])
@pytest.mark.parametrize(
    ("top", "line", "repeats"),
    [
        ("import time", "time.perf_counter()", False),
        ("from time import monotonic_ns", "self.get_tick() == 2 and monotonic_ns()", False),
        ("import time; began = time.time()", "", False),
        ("import os", "os.urandom(1)", False),
        ("import time", "time.sleep(0)", True),
        ("import logging", "logging.warning('hello')", True),
        ("import random, numpy", "random.Random().random(), numpy.random.default_rng()", True),
    ],
)
def test_a_bot_that_reads_a_clock_does_not_repeat(tmp_path, top, line, repeats, debug):
    write(tmp_path, {"ada/submission.py": bot(line, "return 'up'", top=top)})
    results = snakery.run("sneks", [tmp_path / "ada", "greedy"], debug=debug, **SHORT)
    assert not results.players[0].faults + results.players[1].faults
    assert results.repeatable == repeats
    assert any("of ada" in note for note in results.notes) != repeats


@pytest.mark.parametrize(
    "top", ["from datetime import datetime", "import threading", "from uuid import uuid4"]
)
def test_nor_does_one_whose_timing_cannot_be_watched(tmp_path, top):
    write(tmp_path, {"ada/submission.py": bot(top="import helper"), "ada/helper.py": top})
    assert not snakery.run("sneks", tmp_path / "ada", **SHORT).repeatable


def test_a_resumed_contest_remembers_that_it_does_not_repeat(tmp_path):
    ada = write(tmp_path / "ada", {"submission.py": bot(top="import time; time.time()")})
    runs = [snakery.run("sneks", ada, out=tmp_path / "out", **SHORT) for _ in "12"]
    assert [results.repeatable for results in runs] == [False, False]


@pytest.mark.parametrize(
    ("think", "repeats"),
    [
        (lambda: perf_counter(), False),
        (lambda: time.time(), False),
        (lambda: np.random.default_rng(), False),
        (lambda: np.random.random(), True),
    ],
)
def test_the_same_holds_for_an_agent_in_this_process(think, repeats):
    class Mine(snakery.Agent):
        def move(self, game, seat=0):
            think()
            return "up"

    clock = time.perf_counter
    assert snakery.run("sneks", [Mine], **SHORT).repeatable == repeats
    assert time.perf_counter is perf_counter is clock
