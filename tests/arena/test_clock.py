"""The clock charges a bot for what it does, wherever it sits and however busy the machine is."""

import os

import pytest
from support import bot, by_name, skip_unless, write

import snakery

TOP = """import threading, time
def burn(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end: pass"""


def play(folder, bots, ticks, **limits):
    files = {
        f"{name}/submission.py": bot(*lines, "return 'up'", top=TOP) for name, lines in bots.items()
    }
    options = {"games": 1, "seats": max(2, len(bots)), "seed": 0, "jobs": 1, "turn_limit": ticks}
    return by_name(snakery.run("sneks", write(folder, files), limits=limits, **options))


@pytest.fixture
def one_core():
    skip_unless("linux")
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    yield
    os.sched_setaffinity(0, cores)


def test_a_helper_thread_that_queues_for_a_core_is_not_asleep(tmp_path, one_core):
    helper = ["t = threading.Thread(target=burn, args=[0.02])", "t.start(); t.join()"]
    classmates = {f"busy {number}": ["burn(0.02)"] for number in range(10)}
    players = play(tmp_path, {"ada": helper, **classmates, "zoe": helper}, 6, idle=0.1)
    assert [name for name, player in players.items() if player.faults] == []


@pytest.mark.linux
def test_sleepers_are_charged_in_every_seat(tmp_path):
    sleep = ["time.sleep(1)"]
    players = play(tmp_path, {"ada": sleep, "kim": ["burn(1.2)"], "zoe": sleep}, 1, idle=0.3)
    assert {name for name, player in players.items() if player.faults} == {"ada", "zoe"}


@pytest.mark.linux
def test_a_slow_bot_is_told_what_it_used_and_a_stuck_one_where_to_look(tmp_path):
    players = play(tmp_path, {"slow": ["burn(0.1)"], "stuck": ["burn(99)"]}, 20, bank=0.28)
    (slow,), (stuck,) = players["slow"].faults, players["stuck"].faults
    assert slow.message == stuck.message and "0.05 s" in slow.message
    assert "bank of 0.28 s" in slow.message
    assert "6 moves used 0." in slow.fix and "loop" not in slow.fix and "loop" in stuck.fix


def test_a_bot_that_ignores_the_stop_is_killed(tmp_path):
    deaf = [
        "import signal; signal.signal(getattr(signal, 'SIGUSR1', 2), signal.SIG_IGN)",
        "burn(999)",
    ]
    (fault,) = play(tmp_path, {"ada": deaf}, 2, bank=0.1)["ada"].faults
    assert fault.kind == "timeout"
