"""A player's own name, its git revision and its options."""

import json
import os
import pickle
from contextlib import closing

import pytest
from battlesnakes import call, request, serving
from support import bot, git, skip_unless, write
from typer.testing import CliRunner

import snakery
from snakery import InputError
from snakery.cli import app
from snakery.envs import collect
from snakery.players.handins import Finder
from snakery.players.player_text import split_name, split_path
from snakery.players.resolve import resolve_one
from snakery.rules.registry import find_game

SHORT = {"games": 1, "seed": 0, "jobs": 1, "turn_limit": 3}
SAYS = {
    # A folder with no __init__.py is the kind of package that two copies could most easily share.
    "parts/words.py": "import os\nAT_IMPORT = os.environ.get('WORD', 'usual')\n",
    "submission.py": bot(
        "print(words.AT_IMPORT, os.environ.get('WORD', 'usual'))",
        "return 'up'",
        top="import os; from parts import words",
    ),
}
STEERED = "import os\nWAY = os.environ.get('W', 'up')\ndef move(game_state): return {'move': WAY}\n"
AGENT = (
    "import snakery, way\n"
    "class Mine(snakery.Agent):\n"
    "    def __init__(self, depth: int = 1): self.depth = depth\n"
    "    def move(self, game, seat=0): return way.WAY\n"
)


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write(tmp_path, {f"ada/{name}": text for name, text in SAYS.items()})


@pytest.fixture
def one():
    game = find_game("sneks")
    with closing(Finder(game)) as finder:
        yield lambda spec: resolve_one(spec, game, finder)


def commit():
    git("init", "-q"), git("add", "-A"), git("commit", "-qm", "Change the bot")


def said(*players):
    output = snakery.run("sneks", list(players), **SHORT).output
    return {name: text.splitlines()[-1].split()[-2:] for name, text in output.items()}


def test_each_copy_has_its_own_options_and_none_of_the_hosts(here, monkeypatch, capsys):
    monkeypatch.setenv("WORD", "hosts")
    players, before = ["ada", "ada:WORD=one", "b=ada:WORD=x=y@z"], dict(os.environ)
    wanted = {"ada": ["usual"] * 2, "ada:WORD=one": ["one"] * 2, "b": ["x=y@z"] * 2}
    assert said(*players) == wanted
    snakery.run("sneks", players, debug=True, **SHORT)
    assert {*capsys.readouterr().out.splitlines()} == {*map(" ".join, wanted.values())}
    assert os.environ == before


def test_options_reach_a_single_file_wherever_it_plays(here):
    write(here, {"solo/main.py": STEERED})
    player, board = "it=solo/main.py:W=left", request([(3, 3), (3, 2)], [(5, 5)])
    (here / "start.json").write_text(json.dumps(board))
    debugged = CliRunner().invoke(
        app, ["debug", player, "start.json", "--no-stop"], catch_exceptions=False
    )
    assert "left" in debugged.output.splitlines()[0]
    with serving(player) as server:
        assert call(server, "/move", board) == {"move": "left"}
    shown = collect("battlesnake", player, 2, seed=0, opponents=["greedy"], max_ticks=1)
    usual = collect("battlesnake", "solo/main.py", 2, seed=0, opponents=["greedy"], max_ticks=1)
    assert not {*shown.actions.tolist()} & {*usual.actions.tolist()}
    validated = CliRunner().invoke(app, ["validate", "x=ada:WORD=one", "--set", "turn_limit=2"])
    assert "ok   x" in validated.output and "one one" in validated.output


def test_options_count_in_a_fingerprint_and_travel_with_a_player(here, one):
    plain, first, second = one("ada"), one("ada:WORD=1"), one("ada").with_options({"WORD": 2})
    assert plain.fingerprint() == plain.entry.fingerprint()
    assert len({plain.fingerprint(), first.fingerprint(), second.fingerprint()}) == 3
    assert second.with_options({"WORD": 1}).fingerprint() == first.fingerprint()
    assert pickle.loads(pickle.dumps(first)).options == {"WORD": "1"}


def test_agents_take_options_in_the_same_way(here, one):
    write(here, {"mine.py": AGENT, "way.py": "WAY = 'up'"})
    assert one("mine.py:Mine").with_options({"depth": "3"}).new_agent().depth == 3
    assert one(type(one("mine.py:Mine").new_agent())).with_options({"depth": 4}).options.depth == 4
    with pytest.raises(InputError, match="Unknown greedy option"):
        one("greedy").with_options({"depth": 3})
    with pytest.raises(InputError, match="takes no options"):
        one(one("mine.py:Mine").new_agent()).with_options({"depth": 3})


@pytest.mark.parametrize(
    ("player", "message"),
    [
        ("ada:word=1", "mentions the option word. Did you mean WORD"),
        ("ada:WOR=1", "mentions the option WOR"),
        ("ada:WORD=1,WORD=2", "given twice"),
        ("ada:WORD=1,MORE", "ada:key=value"),
        ("ada:A B=1", "letters, digits"),
        ("ada:WORD=a\0b", "one line"),
        *((f"ada:{key}=1", "how ada is run") for key in ["PATH", "PORT", "LD_PRELOAD", "PYTHONX"]),
        ("=ada", "A name goes before"),
        ("ada@", "revision follows the @"),
        ("ada@--help", "revision follows the @"),
        ("ada@nowhere", "no revision 'nowhere'"),
        ("new@HEAD", "new is not in the revision"),
    ],
)
def test_a_mistake_is_explained(here, one, player, message):
    commit()
    write(here, {"new/submission.py": bot()})
    with pytest.raises(InputError, match=message):
        one(player)


def test_a_revision_plays_as_it_was_and_the_repository_is_left_alone(here):
    write(here, {".gitattributes": "*.py export-ignore"})
    commit()
    write(here, {"ada/parts/words.py": "AT_IMPORT = 'edited'"})
    status = git("status", "--porcelain")
    assert said("ada", "ada@HEAD", "ada@HEAD@{0}:WORD=then") == {
        "ada": ["edited", "usual"],
        "ada@HEAD": ["usual", "usual"],
        "ada@HEAD@{0}:WORD=then": ["then", "then"],
    }
    assert git("status", "--porcelain") == status


def test_two_revisions_of_an_agent_keep_their_own_modules(here, one):
    write(here, {"mine.py": AGENT, "way.py": "WAY = 'left'"})
    commit()
    write(here, {"way.py": "WAY = 'right'"})
    players = [one("mine.py:Mine"), one("mine.py@HEAD:Mine:depth=2"), one("mine.py:Mine")]
    assert [player.new_agent().move(None) for player in players] == ["right", "left", "right"]
    assert players[1].options.depth == 2


def test_a_shallow_clone_is_named_as_the_cause(here, one):
    commit()
    write(here, {"notes.txt": "more"})
    commit()
    git("clone", "-q", "--depth=1", here.as_uri(), "clone")
    with pytest.raises(InputError, match="fetch-depth: 0"):
        one("clone/ada@HEAD~1")


@pytest.mark.parametrize("folder", ["kim@uni.edu", "lr=0.1", "a=b@c", "C:bot", "ada:WORD=1"])
def test_a_path_that_holds_the_signs_is_still_a_path(here, one, folder):
    if ":" in folder:
        skip_unless("posix")
    write(here / folder, SAYS)
    assert (one(folder).name, one(folder).options) == (folder, {})
    assert one(f"{folder}:WORD=2").entry.origin == one(folder).entry.origin
    assert split_name(f"new={folder}@v1") == ("new", f"{folder}@v1")
    assert split_path(f"{folder}@v1:WORD=2") == (folder, "v1", ":WORD=2")
