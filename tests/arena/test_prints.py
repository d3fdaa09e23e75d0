"""What bots print is kept by tick, and their CPU time is counted."""

import json
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenery import played
from support import bot, plain, write

import snakery
from snakery.bots.output import CUT, MAX_OUTPUT, prints_in
from snakery.prints import load_with_prints, read_prints
from snakery.replay import MAGIC

COUNTING = bot(
    "if self.turn % 2: print('secret', self.turn)",
    "self.turn += 1",
    "return 'up'",
    top="print('loading')",
)
WEB_COUNTING = (
    "def start(state): print('loading')\n"
    "def move(state):\n"
    "    if state['turn'] % 2: print('secret', state['turn'])\n"
    "    return {'move': ['up', 'right', 'down', 'left'][state['turn'] % 4]}\n"
)
EXPECTED = {0: "loading\n", 1: "secret 1\n", 3: "secret 3\n", 5: "secret 5\n"}


def shown(frames, name="ada"):
    texts = ((f.tick, f.figures[n].name, text) for f in frames for n, text in f.prints.items())
    return {tick: text for tick, who, text in texts if who == name}


@pytest.mark.parametrize(
    ("game", "source", "limit"),
    [("sneks", COUNTING, {"turn_limit": 6}), ("battlesnake", WEB_COUNTING, {"max_ticks": 6})],
)
def test_prints_show_at_their_tick_live_and_from_the_folder_alone(tmp_path, game, source, limit):
    players, frames = ["floodfill", write(tmp_path / "ada", {"submission.py": source})], []
    played(game, players, lambda frame: frames.append(frame) or True, **limit)
    assert shown(frames) == EXPECTED

    snakery.run(game, players, games=1, seed=1, out=tmp_path / "out", **limit)
    (path,) = (tmp_path / "out/replays").iterdir()
    replay = load_with_prints(path)
    assert shown(replay.frames()) == EXPECTED
    assert replay.to_bytes() == snakery.Replay.load(path).to_bytes()
    assert b"secret" not in zlib.decompress(path.read_bytes()[len(MAGIC) + 1 :])
    replay.save(tmp_path / path.name)
    for source, name in ((path, "a.html"), (tmp_path / path.name, "b.html")):
        snakery.record(source, tmp_path / name)
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()


@pytest.mark.parametrize("width", [10, 3_000, 500_000])
def test_the_first_and_the_last_are_kept(tmp_path, width):
    ticks = 900 if width < 10**5 else 5
    lines = f"print('é' * {width}, self.turn)", "self.turn += 1", f"1 / ({ticks} - self.turn)"
    ada = write(tmp_path / "ada", {"submission.py": bot(*lines, "return 'up'")})
    options = {"world": {"food_count": 0}, "out": tmp_path / "out"}
    results = snakery.run("sneks", ada, games=1, seed=0, **options)
    (prints,) = read_prints(next((tmp_path / "out/replays").iterdir())).values()
    assert prints[0].startswith("é" * 10) and prints[ticks - 1].endswith(f"é {ticks - 1}\n")
    assert all(text.endswith(f" {tick}\n") for tick, text in prints.items() if CUT not in text)
    assert len(results.output["ada"]) == MAX_OUTPUT + len(CUT)
    assert results.output["ada"].count(CUT) == 1


@given(st.lists(st.sampled_from([b"\xfe", b"\xff", b"7", b"9" * 20, b"\xc3", b"x" * 3000])))
def test_any_log_is_read_within_the_cap(pieces):
    prints = prints_in(b"".join(pieces), 0)
    assert len("".join(prints.values()).encode().decode()) <= MAX_OUTPUT + len(CUT)


@pytest.mark.parametrize("content", ["{", '{"format": 2}', '{"format": 1, "prints": {"0": 5}}'])
def test_damaged_prints_are_passed_over(tmp_path, capsys, content):
    write(tmp_path, {"prints/1.json": content})
    assert read_prints(tmp_path / "replays/1.replay") == {}
    assert "1.json is " in capsys.readouterr().err


@pytest.mark.linux
def test_cpu_time_is_counted_apart_from_the_repeatable_results(tmp_path):
    work = "end = time.process_time() + {}\nwhile time.process_time() < end: pass"
    slow = bot("self.turn += 1", work.format("0.08 * (self.turn == 2)"), "return 'up'")
    files = {
        "slow/submission.py": "import time\n" + work.format(0.1) + slow,
        "stuck/submission.py": bot("self.turn += 1", "while self.turn == 3: pass", "return 'up'"),
    }
    options = {"games": 1, "seed": 0, "turn_limit": 4, "limits": {"bank": 0.2}}
    first, second = (snakery.run("sneks", write(tmp_path, files), **options) for _ in range(2))
    slow, stuck = first.cpu["slow"], first.cpu["stuck"]
    assert slow.moves == 4 and slow.total >= slow.slowest >= 0.08 and slow.load >= 0.1
    assert slow.bank == pytest.approx(slow.slowest - 0.05)
    assert (stuck.moves, stuck.bank) == (3, 0.2) and stuck.slowest > 0.25
    assert json.dumps(plain(first)[0]) == json.dumps(plain(second)[0])
    assert first.to_dict()["limits"]["bank"] == 0.2
