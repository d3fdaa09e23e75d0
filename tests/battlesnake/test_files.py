"""Positions, and the official tool's files."""

import json

import pytest
from battlesnakes import main_py, request
from hypothesis import given
from hypothesis import strategies as st
from support import command, write

import snakery
from snakery.errors import InputError, Mismatch

LINE = [(2, 2), (1, 2), (0, 2)]


def exported(folder, seed=1, **settings):
    snakery.run("battlesnake", ["greedy"] * 4, games=1, seed=seed, out=folder, **settings)
    replay = snakery.Replay.load(next(folder.glob("replays/*.replay")))
    snakery.record(replay, folder / "game.jsonl")
    return replay, folder / "game.jsonl"


@pytest.fixture(scope="module")
def game_file(tmp_path_factory):
    return exported(tmp_path_factory.mktemp("game"), ruleset="royale", shrink_every=4)[1]


@pytest.mark.parametrize(
    ("position", "words"),
    [
        ("[]", "not a request"),
        (request(LINE, size=(26, 7)), "width"),
        (request([(2, 2), (4, 2)]), r"breaks after \(2, 2\)"),
        (request([(2, 2), (2, 2), (2, 3)]), "breaks after"),
        (request(LINE, [(1, 3), (1, 2)]), r"Two segments are on \(1, 2\)"),
        (request([(7, 2)]), "off the 7 x 7 board"),
        (request(LINE, health=[0]), "no health"),
    ],
)
def test_a_bad_position_is_refused_with_its_cause(position, words):
    with pytest.raises(snakery.InputError, match=words):
        snakery.make("battlesnake", position=position)


def test_a_position_brings_its_settings_and_its_seats():
    ruleset = {"name": "wrapped", "settings": {"hazardDamagePerTurn": 3}}
    given = request(LINE, [(5, 5)]) | {"game": {"ruleset": ruleset, "map": "arcade_maze"}}
    game = snakery.make("battlesnake", position=json.dumps(given), timeout=80)
    assert (game.seats, game.settings.ruleset, game.settings.hazard_damage) == (2, "wrapped", 3)
    assert [game.request(1)["game"][name] for name in ("map", "timeout")] == ["arcade_maze", 80]
    assert snakery.run("battlesnake", ["greedy"] * 4, games=2, position=given).seats == 2
    with pytest.raises(snakery.InputError, match="multiple"):
        snakery.run("battlesnake", ["greedy"] * 4, position=request(LINE, [(5, 5)], [(6, 6)]))


@pytest.mark.parametrize("ruleset", ["standard", "wrapped", "royale", "wrapped_constrictor"])
def test_a_game_comes_back_whole_from_its_export(tmp_path, ruleset):
    ours, file = exported(tmp_path, ruleset=ruleset, shrink_every=5)
    theirs = snakery.Replay.from_bytes(snakery.Replay.load(file).to_bytes())
    theirs.verify()
    assert theirs.players == ours.players
    for one, other in zip(ours.games(), theirs.games(), strict=True):
        assert (one.bodies, one.health, one.food) == (
            other.bodies,
            other.health,
            other.food,
        ) or one.done
        assert one.hazards == other.hazards
    assert [one.measures["score"] for one in theirs.standings] == [
        one.measures["score"] for one in ours.standings
    ]


def test_a_folder_of_official_files_is_verified_and_other_lines_of_json_are_left(
    game_file, tmp_path
):
    (tmp_path / "Game.JSONL").write_bytes(b"\xef\xbb\xbf" + game_file.read_bytes())
    (tmp_path / "log.jsonl").write_text('{"level": "info"}\n')
    done = command("verify", tmp_path)
    assert done.returncode == 0 and done.stdout.count("ok ") == done.stdout.count("Game.JSONL") == 1


def test_the_commands_open_a_file_as_windows_saves_it(game_file, tmp_path):
    saved = tmp_path / "Game.LOG"
    saved.write_bytes(b"\xef\xbb\xbf" + game_file.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert command("verify", saved).stdout.startswith("ok")
    turn = tmp_path / "turn.json"
    assert command("position", saved, 7, "--player", "greedy (2)", "--out", turn).returncode == 0
    taken, line = json.loads(turn.read_text()), json.loads(game_file.read_text().splitlines()[8])
    assert taken["board"] == line["board"] and taken["you"]["name"] == "greedy (2)"
    players = ["random"] * len(line["board"]["snakes"])
    assert command("run", "battlesnake", *players, "--set", f"position={turn}").returncode == 0


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda lines: lines[5]["board"]["snakes"][0].update(health=50), "no moves lead"),
        (lambda lines: lines[2]["board"]["food"].pop(), "food of turn 1"),
        (lambda lines: lines[3]["board"].update(hazards=[{"x": 0, "y": 0}]), "hazards of turn 2"),
        (lambda lines: lines.pop(4), "does not follow"),
        (lambda lines: lines[-1].update(winnerId="nobody"), "result"),
    ],
)
def test_a_changed_file_fails(game_file, tmp_path, change, words):
    lines = [json.loads(line) for line in game_file.read_text().splitlines()]
    change(lines)
    (tmp_path / "x.jsonl").write_text("\n".join(map(json.dumps, lines)))
    with pytest.raises(Mismatch, match=words):
        snakery.Replay.load(tmp_path / "x.jsonl")


@given(data=st.data())
def test_a_damaged_file_opens_or_is_refused_clearly(game_file, data):
    content = b"\n".join(game_file.read_bytes().splitlines()[:6])
    at = data.draw(
        st.sampled_from([n for n, byte in enumerate(content) if byte in b'0123456789"['])
    )
    new = data.draw(st.sampled_from([b"", b"-1", b"7", b"99999999999999999999", b"\n", b"\xff"]))
    (file := game_file.with_name("damaged.jsonl")).write_bytes(
        content[:at] + new + content[at + 1 :]
    )
    try:
        frames = list(snakery.Replay.load(file).frames())
    except snakery.InputError as error:
        assert str(file) in str(error)
    else:
        assert len(frames) == 5


def test_a_replay_keeps_colours_and_shouts(tmp_path):
    shouter = main_py("if turn == 2: return {'move': 'down', 'shout': 'é' * 300}")
    write(tmp_path, {"a/main.py": shouter, "b/main.py": main_py()})
    snakery.run(
        "battlesnake", [tmp_path / "a", tmp_path / "b"], games=1, seed=0, out=tmp_path / "o"
    )
    replay = snakery.Replay.load(next(tmp_path.glob("o/replays/*")))
    first, second = next(replay.frames()).figures[:2]
    assert first.color == (255, 0, 128) != second.color and first.health == 100
    shouts = [replay.game_at(tick).request(1)["board"]["snakes"][0]["shout"] for tick in (2, 3, 4)]
    assert shouts == ["", "é" * 256, ""]


def test_a_game_that_was_cut_off_exports_and_namesakes_open_apart(tmp_path):
    snakery.run("battlesnake", ["greedy"] * 2, games=1, seed=1, max_ticks=4, out=tmp_path / "out")
    snakery.record(next(tmp_path.glob("out/replays/*")), file := tmp_path / "cut.jsonl")
    file.write_text(file.read_text().replace("greedy (2)", "greedy"))
    opened = snakery.Replay.load(file)
    assert (opened.ticks, opened.players) == (4, ["greedy", "greedy (2)"])
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(InputError, match="line 6"):
        snakery.Replay.load(file)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("\n", "is empty"),
        ('{"ruleset": {}}\n{"board": {}}', "snakery position"),
        (json.dumps(request([(0, 0)], [(3, 3)])), "has 2 snakes"),
    ],
    ids=["empty", "a whole game", "too many players"],
)
def test_a_position_that_cannot_be_played_says_why(tmp_path, text, advice):
    (file := tmp_path / "turn.json").write_text(text)
    refused = command("run", "battlesnake", *["greedy"] * 3, f"--set=position={file}")
    assert refused.returncode == 2 and advice in refused.stderr
