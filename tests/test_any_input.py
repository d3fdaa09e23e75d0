"""Whatever a user hands in is played or refused in one line, and never crashes.

For a long search: NUMBA_BOUNDSCHECK=1 pytest tests/test_any_input.py --hypothesis-profile soak
"""

import functools
import json
import shutil
import sqlite3
import tempfile
import zlib
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenery import Thinker, played, rich_replay
from support import GAMES, ROOT, bot, write

import snakery
from snakery import InputError, Replay
from snakery.agents.built_in import AGENTS
from snakery.cli.options import read_settings
from snakery.players.handins import Finder
from snakery.players.resolve import resolve_players
from snakery.replay import MAGIC
from snakery.settings import configure, describe
from snakery.views.panel import Caption, panel
from snakery.views.text_board import text_board
from snakery.views.web.replay_list import ReplayList

STORED = ROOT / "tests" / "stored"

numbers = st.integers(-3, 70) | st.sampled_from([-(2**63), 2**31, 2**63 - 1, 2**64 - 1])
ALIKE = {int: numbers, float: st.floats(), str: st.text(max_size=3), bytes: st.binary(max_size=9)}
junk = st.recursive(st.one_of(st.none(), st.booleans(), *ALIKE.values()), st.lists, max_leaves=3)
typed = st.text(max_size=8) | st.from_regex(r"[-\[\]()0-9,e._]{1,8}|nan|inf|none", fullmatch=True)


@contextmanager
def taken_or_refused():
    with tempfile.TemporaryDirectory() as folder:
        try:
            yield Path(folder)
        except InputError as error:
            assert "\n" not in str(error)


def places_in(part):
    """Each container with a key, at any depth. The first few of a long run stand for the rest."""
    for key in list(part)[:12] if isinstance(part, dict) else range(min(len(part), 4)):
        yield part, key
        if isinstance(part[key], dict | list):
            yield from places_in(part[key])


def spoil(data, whole):
    """Drop or renumber one thing, or replace it: mostly by its like, to get past the types."""
    places = list(places_in(whole))
    part, key = places[data.draw(st.randoms(use_true_random=True)).randrange(len(places))]
    how = data.draw(st.sampled_from(["like", "like", "junk", "drop", "renumber"]))
    if how in ("like", "junk"):
        part[key] = data.draw(ALIKE.get(type(part[key]), junk) if how == "like" else junk)
    elif (dropped := part.pop(key)) and how == "renumber" and isinstance(part, dict):
        part[data.draw(numbers)] = dropped


def scramble(data, content):
    start = data.draw(st.integers(0, len(content)))
    end = start + data.draw(st.integers(0, 8))
    return content[:start] + data.draw(st.binary(max_size=8)) + content[end:]


@functools.cache
def replays():
    made = [rich_replay(), played("classic", [Thinker()], width=9, height=4)]
    stored = [file.read_bytes() for file in sorted(STORED.glob("*.replay"))]
    packed = [*(replay.to_bytes() for replay in made), *stored]
    return [zlib.decompress(content[len(MAGIC) + 1 :]) for content in packed]


@given(st.data())
def test_a_replay(data):
    body = replays()[data.draw(st.integers(0, len(replays()) - 1))]
    if data.draw(st.integers(0, 3)):
        spoil(data, fields := msgspec.msgpack.decode(body))
        body = msgspec.msgpack.encode(fields)
    else:
        body = scramble(data, body)
    with taken_or_refused() as folder:
        (folder / "a.replay").write_bytes(MAGIC + b"\1" + zlib.compress(body))
        ReplayList(folder).page({"order": "best"})
        replay = Replay.load(folder / "a.replay")
        for frame in islice(replay.frames(), 20):
            cells = range(frame.width * frame.height)
            assert all(cell in cells for figure in frame.figures for cell in figure.cells)
            text_board(frame, None, (30, 10), (0, 0, 0), unicode=True)
            panel(frame, Caption(""), 20)
        snakery.record(replay, folder / "a.png")
        snakery.record(replay, folder / "a.html", end=20)
        replay.verify()


def resume(folder):
    results = snakery.run("sneks", ["greedy", "random"], games=3, turn_limit=50, out=folder, jobs=1)
    assert [player.games for player in results.players] == [3, 3]


@given(st.data(), st.sampled_from(["identity", "round", "number", "players", "outcomes", "replay"]))
def test_a_results_folder(data, column):
    table = "contest" if column == "identity" else "matches"
    with taken_or_refused() as folder:
        file = shutil.copy(STORED / "results-v1.sqlite", folder / "results.sqlite")
        with closing(sqlite3.connect(file, isolation_level=None)) as database:
            (value,) = database.execute(f"SELECT {column} FROM {table}").fetchone()
            if column in ("identity", "players", "outcomes") and data.draw(st.integers(0, 3)):
                spoil(data, fields := json.loads(value))
                value = msgspec.json.encode(fields).decode()
            else:
                value = data.draw(st.none() | st.integers(-9, 9) | typed)
            database.execute(f"UPDATE OR IGNORE {table} SET {column} = ? WHERE rowid = 1", [value])
        resume(folder)


def test_a_results_folder_that_lost_a_game_is_refused(tmp_path):
    resume(tmp_path)
    with closing(sqlite3.connect(tmp_path / "results.sqlite", isolation_level=None)) as database:
        database.execute("DELETE FROM matches WHERE round = 1")
    with pytest.raises(InputError, match="game 2 is missing"):
        resume(tmp_path)


def value_of(setting):
    """Mostly what is allowed, the ends of its range above all."""
    low, high = setting.about.low, setting.about.high
    if low is None:
        return st.sampled_from([setting.value, True, False]).map(str) | typed
    return st.sampled_from([low, low + 1, high, min(high, 40)]).map(str) | typed


def changes_to(settings):
    each = [st.tuples(st.just(one.name), value_of(one)) for one in describe(settings)]
    pairs = st.one_of(each) if each else st.tuples(typed, typed)
    return st.lists(pairs.map("=".join), max_size=3)


def play_a_little(name, settings, spec):
    game, agent = snakery.make(name, 0, **settings), snakery.agent(spec, 0)
    while not game.done and game.ticks < 5:
        game.step(agent.move(game))
    assert game.frame().tick == game.ticks


def fuzz(attempt, *strategies):
    """Try many inputs, of which a fair share must be taken: refusing them all is no success."""
    taken = []

    @given(st.data(), st.tuples(*strategies))
    def try_one(data, arguments):
        taken.append(False)
        with taken_or_refused() as folder:
            attempt(data, folder, *arguments)
            taken[-1] = True

    try_one()
    assert 0.1 < sum(taken) / len(taken) < 1


def test_set():
    def attempt(data, folder, name):
        assignments = data.draw(changes_to(GAMES[name].defaults))
        play_a_little(name, read_settings(None, assignments), "floodfill")

    fuzz(attempt, st.sampled_from(list(GAMES)))


def test_a_config_file():
    def attempt(data, folder, name):
        content = "\n".join(data.draw(changes_to(GAMES[name].defaults))).encode()
        file = folder / "a.toml"
        file.write_bytes(data.draw(st.just(content) | st.just(scramble(data, content))))
        play_a_little(name, read_settings(file, []), "floodfill")

    fuzz(attempt, st.sampled_from(list(GAMES)))


def test_an_agents_options():
    def attempt(data, folder, agent, name):
        play_a_little(name, {}, f"{agent.name}:{','.join(data.draw(changes_to(agent.defaults)))}")

    fuzz(attempt, st.sampled_from(list(AGENTS.values())), st.sampled_from(["classic", "serpent"]))


@given(st.text("~:.,=xq *", max_size=6) | st.just("x" * 5000))
def test_a_player(spec):
    with taken_or_refused() as folder, pytest.MonkeyPatch.context() as patch:
        write(folder, {"home/class/xq.py": bot()})
        for name in ("HOME", "USERPROFILE"):
            patch.setenv(name, str(folder / "home"))
        patch.chdir(folder / "home" / "class")
        assert resolve_players([spec], GAMES["sneks"], Finder(GAMES["sneks"])) and spec


@dataclass(frozen=True)
class Typed:
    share: float = 0
    sizes: tuple[int, ...] = (1,)
    names: tuple[str, ...] = ("a",)
    pairs: list[tuple[int, int]] = field(default_factory=list)


@pytest.mark.parametrize(
    ("name", "texts", "value"),
    [
        ("share", [".5", "+0.5", "5e-1", " 0.50 "], 0.5),
        ("share", ["1", "1."], 1),
        ("sizes", ["18,10", "18, 10", "[18,10]", "(18, 10,)"], (18, 10)),
        ("sizes", ["8"], (8,)),
        ("sizes", ["", "[]"], ()),
        ("names", ["food,8", "[food, 8]", '["food", "8"]'], ("food", "8")),
        ("pairs", ["[(1, 2), [3, 4]]"], [(1, 2), (3, 4)]),
    ],
)
def test_numbers_and_lists_as_people_type_them(name, texts, value):
    for text in texts:
        assert getattr(configure(Typed(), {name: text}), name) == value
