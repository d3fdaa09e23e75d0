import pytest
from msgspec.structs import replace
from support import CLASS, ROOT, bot, command, write

import snakery
from snakery import Replay
from snakery.games import GAMES
from snakery.replay import FORMAT_VERSION, MAGIC, Mismatch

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
    assert "tick 4: IndexError" in replay.faults[0]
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
        "newer": (MAGIC + bytes([FORMAT_VERSION + 1]), 2, "newer Snakery"),
        "newer rules": (replace(long_game, rules_version=99).to_bytes(), 2, "upgrade"),
    }
    for name, (content, status, words) in cases.items():
        run = command("verify", write(tmp_path, {name: content}) / name)
        said = [line for line in (run.stdout + run.stderr).splitlines() if "Compiling" not in line]
        assert run.returncode == status and len(said) == 1 and words in said[0]
