"""The starters in other languages, and the places of their errors."""

import json

import pytest
from battlesnakes import request
from servers import need_language
from support import command, write

import snakery
from snakery.players.handins.languages import JAVA, JAVASCRIPT
from snakery.players.servers.error_place import find_error
from snakery.players.starters import language_named, server_lesson, write_starter
from snakery.rules.registry import find_game

GAME = find_game("battlesnake")
SETTINGS = {"map": "empty", "timeout": 20_000, "max_ticks": 11}


def moves_of(folder, out):
    start = request([(0, 0)] * 3, food=[(0, 2), (3, 2), (3, 6), (5, 6)])
    start["you"]["name"] = 'a "{[,:\\\n é'
    snakery.run("battlesnake", [folder], games=1, out=out, position=json.dumps(start), **SETTINGS)
    return list(snakery.Replay.load(next(out.glob("replays/*"))).moves)


@pytest.mark.parametrize("language", [JAVASCRIPT, JAVA], ids=lambda one: one.name)
def test_a_starter_plays_as_pythons_does(tmp_path, language):
    need_language(language.name)
    write_starter(tmp_path / "python", GAME)
    write_starter(folder := tmp_path / 'a "[b, é', GAME, language)
    expected = moves_of(tmp_path / "python", tmp_path / "a")
    assert moves_of(folder, tmp_path / "b") == expected == [0, 0, 1, 1, 1, 0, 0, 0, 0, 1, 1]


def test_new_takes_a_language_in_any_case_and_only_where_there_is_a_starter(tmp_path):
    assert not command("new", tmp_path, "--game=battlesnake", "--language=JavaScript").returncode
    assert [file.name for file in tmp_path.iterdir()] == ["main.js"]
    with pytest.raises(snakery.InputError, match="python, javascript, java"):
        language_named("go", GAME)
    with pytest.raises(snakery.InputError, match="sneks is written in Python"):
        language_named("java", find_game("sneks"))


@pytest.mark.parametrize(
    ("language", "line", "said"),
    [
        (JAVASCRIPT, "gameState.bord.food;", "TypeError"),
        (JAVASCRIPT, "const = 1;", "SyntaxError"),
        (JAVA, "state.board().hazards().get(3);", "IndexOutOfBounds"),
        (JAVA, "int a = b;\nint c = d;", "error"),
    ],
)
def test_an_error_has_its_file_and_line(tmp_path, language, line, said):
    need_language(language.name)
    lines = server_lesson(GAME, language).splitlines()
    at = next(n for n, text in enumerate(lines) if "This runs before" in text)
    lines[at] = line
    folder = write(tmp_path / "it", {language.main: "\n".join(lines)})
    (fault,) = snakery.run("battlesnake", [folder], games=1, **SETTINGS).players[0].faults
    assert (fault.file, fault.line) == (language.main, at + 1) and said in fault.message


@pytest.mark.parametrize(
    ("printed", "place"),
    [
        (
            '  File "/bot/app/main.py", line 3\n  File "/bot/app/server.py", line 9, in go\n'
            '  File "/usr/lib/http/server.py", line 70',
            ("app/server.py", 9),
        ),
        ("\tat org.lib.A.b(A.java:1)\n\tat my.Main.move(Main.java:7)", ("app/my/Main.java", 7)),
        ("./my/Main.java:2: warning: old\n./my/Main.java:5: error: no", ("app/my/Main.java", 5)),
        ("    at async go (file:///bot/app/my bot.js:4:2)", ("app/my bot.js", 4)),
        ("    at /bot/app/my bot.js:4:2", ("app/my bot.js", 4)),
        ("Serving at main.py:8000 now\n/elsewhere/main.py:3", None),
    ],
)
def test_only_the_bots_own_files_are_an_errors_place(printed, place):
    sources = ["app/main.py", "app/server.py", "app/my/Main.java", "app/my bot.js"]
    found = find_error(printed.splitlines(), sources, "/bot", "/bot/app")
    assert (found and found[:2]) == place
