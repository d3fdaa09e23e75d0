"""Whatever bytes a bot puts on its line, the game ends soon and its record can be kept."""

import json
import time
import tracemalloc

import msgspec
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import bot, write

import snakery
from snakery.arena.match import Fixture, Outcome, Referee, open_runner
from snakery.arena.schedule import Match
from snakery.bots.faults import KINDS
from snakery.players.handins import Finder
from snakery.players.limits import Limits
from snakery.players.resolve import resolve_players
from snakery.players.sandbox import watchdog
from snakery.players.sandbox.launcher import end_all_workers

BABBLER = """
import gc, os, socket, sys, time
import snakery
from snakery.sneks import Snek

frame = sys._getframe()
while "channel" not in frame.f_locals:
    frame = frame.f_back
tick, ending = open("options.txt").read().split()

def babble(now):
    if now == int(tick):
        frame.f_locals["channel"].sendall(open("words.bin", "rb").read())
        {"exit": os._exit, "sleep": time.sleep, "play": int}[ending](99)
    return "up"

babble(0)
ticks = iter(range(1, 10**9))

class CustomSnek(Snek):
    def get_next_action(self):
        return babble(next(ticks))

class Solo(snakery.Bot):
    def move(self, view):
        return babble(next(ticks))
"""
GAMES = {
    "sneks": {"turn_limit": 3000, "snek.respawn": True},
    "classic": {"wrap": True, "max_ticks": 30},
    "serpent": {"max_ticks": 30},
}

text = st.text(st.characters(), max_size=9) | st.sampled_from(
    ["x" * 9000, "\x1b[2J", "../a", "\ud800"]
)
numbers = st.integers() | st.sampled_from([10**30, 10**4000, 1e999, None])
forged_faults = st.fixed_dictionaries(
    {"kind": st.sampled_from(sorted(KINDS)) | text, "message": text, "fix": text},
    optional={"file": text, "line": numbers, "trace": text, "tick": numbers},
).map(lambda fault: json.dumps(fault).encode())
dump_lines = st.builds(
    '  File "FOLDER/{}", line {} in f\n'.format,
    st.sampled_from(["submission.py", "odd.py", "words.bin", "../x.py"]),
    st.integers(0, 40) | numbers,
).map(str.encode)
replies = st.lists(st.integers(0x80, 0xFF), max_size=6).map(bytes)
floods = st.sampled_from([b"\x80", b"[", b'File "', b"\xbe"]).map(lambda bit: bit * 100_000)
words = st.lists(replies | forged_faults | dump_lines | st.binary() | floods, max_size=3)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    files = {"submission.py": BABBLER, "odd.py": "# coding: hex\nx = 1"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(watchdog, "REPORT_SECONDS", 0.05)
        yield write(tmp_path_factory.mktemp("babbler"), files)
    end_all_workers()


@given(
    st.sampled_from(list(GAMES)),
    words,
    st.integers(0, 2),
    st.sampled_from(["exit", "sleep", "play"]),
)
@example("sneks", [b"\x80" * 5000], 1, "sleep")  # every move in advance, and then it reads no more
@example("sneks", [b'  File "FOLDER/odd.py", line 2 in f\n'], 1, "exit")
@example("classic", [b'File "' * 10_000], 1, "exit")
def test_any_reply_is_a_move_or_a_fault(folder, game, words, tick, ending):
    said = b"".join(words).replace(b"FOLDER", bytes(folder))
    write(folder, {"words.bin": said, "options.txt": f"{tick} {ending}"})
    long_game = said.startswith(b"\x80" * 999)
    runner = open_runner(
        game, GAMES[game] | ({"turn_limit": 9} if game == "sneks" and not long_game else {})
    )
    players = resolve_players([folder], runner.spec, Finder(runner.spec))
    referee = Referee(runner, players, Limits(idle=0.1), record=True, partners=[])
    referee.warm_up(1)

    tracemalloc.start()
    try:
        began = time.process_time()
        (outcome,), replay, *_ = referee.play(Fixture(Match(0, 0, 0, (0,)), ()))
        assert time.process_time() - began < 1 and tracemalloc.get_traced_memory()[1] < 20 << 20
    finally:
        tracemalloc.stop()

    snakery.Replay.from_bytes(replay).verify()
    stored = msgspec.json.encode(outcome)
    assert msgspec.json.decode(stored, type=Outcome) == outcome and len(stored) < 40_000
    if fault := outcome.fault:
        assert fault.kind in KINDS and len(str(fault)) < 2000 and 0 <= (fault.line or 0) < 10**9


@pytest.mark.parametrize("message", [r"'\ud800'", r"'\U0001f40d' * 999"])
def test_an_honest_fault_arrives_whatever_its_text(tmp_path, message):
    deep = f"def f(n): return f(n - 1) if n else g()  # {chr(0x1F40D) * 999}"
    top = f"{deep}\ndef g(): raise ValueError({message})"
    write(tmp_path, {"submission.py": bot("f(9)", top=top)})
    (fault,) = snakery.run("sneks", tmp_path, games=1).players[0].faults
    assert (fault.kind, fault.line) == ("exception", 2)
