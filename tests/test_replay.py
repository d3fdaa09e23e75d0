import time
import zlib

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace
from support import CLASS, GAMES, ROOT, bot, command, little_memory, write

import snakery
from snakery import InputError, Replay
from snakery.errors import Mismatch
from snakery.frame import Change, Delta, Figure, Frame, Reasoning
from snakery.replay import FORMAT, MAGIC, FrameRecorder, MoveRecorder, Summary

STORED = ROOT / "tests" / "stored"
MINEFIELD = f"{ROOT}/examples/minefield.py:Minefield"


def record(folder, game, players, **settings):
    snakery.run(game, players, games=1, seed=4, out=folder, **settings)
    return next(folder.glob("replays/*.replay"))


@pytest.fixture(scope="module")
def long_game(tmp_path_factory):
    return Replay.load(record(tmp_path_factory.mktemp("out"), "classic", ["floodfill"]))


@pytest.mark.parametrize("name", [*GAMES, "custom"])
def test_replays_of_released_versions_still_open(name):
    replay = Replay.load(STORED / f"{name}-v1.replay")
    replay.verify()
    assert [frame.tick for frame in replay.frames()] == list(range(replay.ticks + 1))


def test_a_replay_needs_no_bots_and_keeps_their_faults(tmp_path):
    write(tmp_path, {"ada/submission.py": bot("self.turn += 1", "return ['up'][self.turn // 4]")})
    file = record(tmp_path / "out", "sneks", [tmp_path / "ada", "greedy"])
    (tmp_path / "ada" / "submission.py").unlink()
    replay = Replay.load(file)
    replay.verify()
    assert "tick 3: IndexError" in replay.faults[0]
    assert [frame.figures[0].end for frame in replay.frames()][3:5] == [None, "fault"]


def test_a_custom_mode_plays_back_without_its_code(tmp_path):
    replay = Replay.load(record(tmp_path, MINEFIELD, [CLASS / "wary"], turn_limit=60))
    replay.verify()
    *_, last = replay.frames()
    assert last.tick == 60
    assert sum(figure.name == "Mine" for figure in last.figures) == 6
    assert last.figures[0].score == replay.standings[0].measures["length"]
    with pytest.raises(Mismatch):
        replace(replay, film=replace(replay.film, deltas=replay.film.deltas[:-1])).verify()


def test_a_replay_is_small(long_game):
    assert long_game.ticks > 2000
    assert len(long_game.to_bytes()) < long_game.ticks / 2


def test_tampering_is_found(long_game):
    moves, (standing,) = long_game.moves, long_game.standings
    better = replace(standing, measures=standing.measures | {"score": 399})
    for change in (
        {"seed": 1},
        {"moves": moves[:-1]},
        {"moves": moves + b"\0"},
        {"moves": moves[:50] + b"\4" + moves[51:]},
        {"moves": moves[:50] + bytes([(moves[50] + 1) % 4]) + moves[51:]},
        {"standings": [better]},
        {"checksums": [0, *long_game.checksums[1:]]},
    ):
        with pytest.raises(Mismatch):
            replace(long_game, **change).verify()


def test_verify_command(tmp_path, long_game):
    good = long_game.to_bytes()
    cases = {
        "good": (good, 0, "ok "),
        "forged": (replace(long_game, seed=1).to_bytes(), 1, "FAIL"),
        "cut": (good[:-9], 2, "damaged"),
        "other": (b"hello", 2, "not a Snakery replay"),
        "newer": (MAGIC + bytes([FORMAT.version + 1]), 2, "newer Snakery"),
        "newer rules": (replace(long_game, rules_version=99).to_bytes(), 2, "upgrade"),
    }
    for name, (content, status, words) in cases.items():
        run = command("verify", write(tmp_path, {name: content}) / name)
        said = [line for line in (run.stdout + run.stderr).splitlines() if "Compiling" not in line]
        assert run.returncode == status and len(said) == 1 and words in said[0]


MILLION = 10**6
HOLE = "the hole"


def inflating(replay, opening, piece, times):
    """A file with `opening`, and then `piece` so many times, in the place of HOLE."""
    before, after = msgspec.msgpack.encode(replay).split(msgspec.msgpack.encode(HOLE))
    deflater = zlib.compressobj(wbits=-15)
    start, block = (
        deflater.compress(part) + deflater.flush(zlib.Z_FULL_FLUSH)
        for part in (before + opening, piece)
    )
    checksum = zlib.adler32(before + opening)
    for part in (*[piece] * times, after):
        checksum = zlib.adler32(part, checksum)
    end = deflater.compress(after) + deflater.flush() + checksum.to_bytes(4)
    return MAGIC + b"\1\x78\x9c" + start + block * times + end


def bombs():
    game, custom = (Replay.load(STORED / f"{name}-v1.replay") for name in ("classic", "custom"))
    film, wall = custom.film, Figure("obstacle", "", (0, 0, 0), HOLE)
    zeros, empty = bytes(MILLION), b"\x90" * MILLION
    binary, array, table = (
        lambda count, mark=mark: mark + count.to_bytes(4) for mark in (b"\xc6", b"\xdd", b"\xdf")
    )
    still = msgspec.msgpack.encode(Delta(0, 0, ())) * MILLION
    long_path = b"\0\x81\0\x81\xa4path" + array(MILLION) + zeros
    lengthened = replace(game, moves=HOLE, ticks=300 * MILLION, checksums=[0] * 300_001)
    settings, filmed = replace(game, settings={"a": HOLE}), replace(film, deltas=HOLE)
    huge_figure = replace(film, deltas=[Delta(0, 1, (Change(0, wall, 0),))])
    return {
        "no replay": (HOLE, b"", zeros, 1100),
        "moves": (replace(game, moves=HOLE), binary(900 * MILLION), zeros, 900),
        "moves and ticks": (lengthened, binary(300 * MILLION), zeros, 300),
        "a name": (replace(game, game=HOLE), b"\xdb" + (300 * MILLION).to_bytes(4), zeros, 300),
        "checksums": (replace(game, checksums=HOLE), array(300 * MILLION), zeros, 300),
        "lists": (settings, array(2 * MILLION), empty, 2),
        "lists of lists": (settings, array(300), array(MILLION) + zeros, 300),
        "frames": (replace(custom, film=filmed), array(20 * MILLION), still, 20),
        "a figure": (replace(custom, film=huge_figure), array(300 * MILLION), zeros, 300),
        "thoughts": (replace(game, thoughts=HOLE), table(50 * MILLION), b"\0\x80" * MILLION, 50),
        "paths": (replace(game, thoughts=HOLE), table(20), long_path, 20),
    }


@pytest.mark.parametrize("name", bombs())
def test_a_small_file_that_inflates_hugely_is_refused_at_once(name):
    Replay.load(STORED / "classic-v1.replay").verify()  # This loads the compiled rules.
    content, began = inflating(*bombs()[name]), time.process_time()
    assert len(content) < 2 * MILLION
    with little_memory(), pytest.raises(InputError, match="is damaged"):
        Replay.from_bytes(content)
    assert time.process_time() - began < 5


def test_a_small_file_cannot_claim_a_huge_board_or_figure():
    game, custom = (Replay.load(STORED / f"{name}-v1.replay") for name in ("classic", "custom"))
    thick = Change(0, Figure("snake", "", (0, 0, 0), (0,) * 100_000, thickness=64), 0)
    for replay in (
        replace(game, settings=game.settings | {"width": 10**6, "height": 10**6}),
        replace(custom, film=replace(custom.film, width=10**6)),
        replace(custom, film=replace(custom.film, deltas=[Delta(custom.ticks, 1, (thick,))])),
    ):
        with little_memory(), pytest.raises(InputError):
            next(Replay.from_bytes(replay.to_bytes()).frames())


def test_a_long_game_that_compresses_well_opens_whole():
    game = snakery.make("classic", seed=1, wrap=True, starve_after=0, max_ticks=6 * MILLION)
    recorder, moves = MoveRecorder(game), np.full(1000, game.heading, np.int32)
    while not game.done:
        recorder.note({0: Reasoning(path=tuple(range(400)))})
        recorder.add(moves[: game.follow(moves)])
    replay = recorder.replay(["straight"])
    content = replay.to_bytes()
    assert replay.ticks == 6 * MILLION and len(content) < replay.ticks / 50
    assert Replay.from_bytes(content) == replay
    assert Summary.from_bytes(content).standings == replay.standings
    for kind in (Replay, Summary):
        for spoilt in (content[:-9], content + b"more"):
            with pytest.raises(InputError, match="is damaged"):
                kind.from_bytes(spoilt)


def test_a_large_film_that_compresses_well_opens_whole():
    custom, recorder = Replay.load(STORED / "custom-v1.replay"), FrameRecorder()
    for tick in range(400):
        wall = Figure("obstacle", "blinking", (9, 9, 9), tuple(range(tick % 2 * 4000)))
        recorder.add(Frame(tick, 90, 60, True, (wall,)))
    facts = {name: getattr(custom, name) for name in Summary.__struct_fields__ if name != "ticks"}
    replay = recorder.replay(**facts)
    assert Replay.from_bytes(replay.to_bytes()) == replay
    with pytest.raises(InputError, match="not those that were recorded"):
        Replay.from_bytes(replace(replay, checksums=[0]).to_bytes())


def test_damage_is_told_in_plain_words():
    whole = (ROOT / "tests" / "stored" / "sneks-v1.replay").read_bytes()
    header = whole[: whole.index(b"\n") + 2]
    for content in (header + b"no", whole[:-2] + b"no", header + zlib.compress(b"\xc1")):
        with pytest.raises(InputError, match=r"damaged \(part of it is missing or"):
            Replay.from_bytes(content)
