"""Which hand-ins are servers, and the commands that are chosen for them. Nothing is run here."""

import json
import shutil
from contextlib import closing

import pytest
from battlesnakes import main_py
from hypothesis import given, settings
from hypothesis import strategies as st
from servers import server_py
from support import GAMES, bot, write

from snakery.errors import InputError
from snakery.players.handins import Finder
from snakery.players.handins.server_commands import BOT_TOML, RUN_COMMANDS
from snakery.players.starters import game_for, starter_source

JS = "require('http').createServer(() => ({apiversion: '1'})).listen(8000)"
GO = 'package main\nfunc main() { handle("/move") }'
JAVA = 'public class Snake { public static void main(String[] a) { on("/move"); } }'
FLASK = "from flask import Flask\napp = Flask('x')\n@app.post('/move')\ndef on(): pass\n"
STARTERS_MAIN = main_py() + (
    "if __name__ == '__main__':\n"
    "    from server import run_server\n"
    "    run_server({'info': info, 'start': start, 'move': move, 'end': end})\n"
)
STARTERS_SERVER = """
from flask import Flask, request

def run_server(handlers):
    app = Flask("mine")

    @app.post("/move")
    def on_move():
        state = request.get_json()
        return handlers["move"](state)

    app.run(port=1)
"""
STARTER = {"main.py": STARTERS_MAIN, "server.py": STARTERS_SERVER, "requirements.txt": "flask"}


def package(**scripts):
    return json.dumps({"scripts": scripts, "dependencies": {"left-pad": "1"}})


def found_in(path, game="battlesnake"):
    with closing(Finder(GAMES[game])) as finder:
        return {entry.name: entry for entry in finder.find(path)}, finder.notes


def only(tmp_path, files):
    entries, notes = found_in(write(tmp_path / "it", files))
    assert list(entries) == ["it"]
    return entries["it"], notes


@pytest.mark.parametrize(
    ("files", "source", "build", "run"),
    [
        ({"Bot.TOML": '\ufeffRun = "./x"\r\nbuild = "make"', "a.c": ""}, "Bot.TOML", "make", "./x"),
        (
            {
                "Procfile": "web: python3.8 app/s.py\r\n",
                "app/s.py": FLASK,
                "runtime.txt": "python-3.8.3",
                "static/a.css": "",
            },
            *("Procfile", "", "python3 app/s.py"),
        ),
        ({"Procfile": "web: gunicorn a:app", "a.py": FLASK}, "Procfile", "", "gunicorn a:app"),
        ({"Procfile": 'web: node "a b.js"', "a b.js": JS}, "Procfile", "", 'node "a b.js"'),
        ({"a.py": "import x\nx.Server('/move').serve_forever()"}, "a.py", "", "python3 a.py"),
        ({"Procfile": "web: node gone.js", "index.js": JS}, "index.js", "", "node index.js"),
        (
            {".replit": 'run = "pip install x && poetry run python a.py"', "a.py": FLASK},
            *(".replit", "", "python3 a.py"),
        ),
        (
            {"package.json": package(start="node out/a.js", build="tsc"), "src/a.ts": JS},
            *("package.json", "npm run build", "node out/a.js"),
        ),
        (
            {"Dockerfile": 'FROM x\nWORKDIR /w\nCMD ["a"]\nCMD ["node", "/w/b.js"]', "b.js": JS},
            *("Dockerfile", "", "node b.js"),
        ),
        (
            {"go.mod": "module x.org/viper/v2", "a.go": GO, ".replit": 'run = "go run ."'},
            *("go.mod", "go build -o bin/ .", "bin/viper"),
        ),
        (
            {"go.mod": "module m", "cmd/aa/a.go": GO, "cmd/server/a.go": GO},
            *("go.mod", "go build -o bin/ ./cmd/server", "bin/server"),
        ),
        (
            {"Cargo.toml": '[package]\nname = "asp"', "src/main.rs": '"/move"'},
            *("Cargo.toml", "cargo install", "bin/asp"),
        ),
        ({"main.py": FLASK}, "main.py", "", "python3 -m flask --app main:app run --port $PORT"),
        (
            {"src/a/Snake.java": f"package a;\n{JAVA}"},
            "a/Snake.java",
            "javac",
            "java -cp classes a.Snake",
        ),
        ({"my bot.c": 'int main() { "/move"; }'}, "my bot.c", "cc ", "./bot"),
        ({"bot.toml": 'path = "/a"', "index.js": JS}, "bot.toml and index.js", "", "node index.js"),
    ],
)
def test_commands_come_from_what_a_repository_has(tmp_path, files, source, build, run):
    entry, notes = only(tmp_path, files)
    assert (entry.server.source, entry.server.run) == (source, run)
    assert entry.server.build.startswith(build) and bool(entry.server.build) == bool(build)
    assert f"run with `{run}`, going by {source}" in notes[0]
    assert game_for(tmp_path / "it") == "battlesnake"
    shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "it")
    (packed,) = found_in(tmp_path / "packed.zip")[0].values()
    assert packed.server.run == run


@pytest.mark.parametrize(
    "files",
    [
        STARTER,
        STARTER | {"Procfile": "web: python main.py", "Dockerfile": 'CMD ["python", "main.py"]'},
        STARTER | {"main.py": "from server import run_server\n" + STARTERS_MAIN},
        STARTER | {"Dockerfile": "CMD pytest", "tools/index.js": JS},
        {"main.py": STARTERS_MAIN},
        STARTER | {"main.py": "import tempfile\nopen(tempfile.mktemp(), 'w')\n" + STARTERS_MAIN},
        {"main.py": starter_source(GAMES["battlesnake"])},
        {"main.py": main_py() + "if __name__ == '__main__':\n    print(move({'turn': 0}))"},
    ],
)
def test_the_starters_style_needs_no_server(tmp_path, files):
    entry, _ = only(tmp_path, files)
    assert (entry.file.name, entry.server, entry.fault) == ("main.py", None, None)


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"main.py": STARTERS_MAIN.replace("    from", "    load()\n    from")}, "`__main__`"),
        ({"main.py": STARTERS_MAIN.replace(": move,", ": other,")}, "`__main__`"),
        ({"main.py": "from flask import request\n" + STARTERS_MAIN}, "main.py imports flask"),
        ({"main.py": "import a\n" + STARTERS_MAIN, "a.py": "import bottle"}, "a.py imports bottle"),
        ({"main.py": "import multiprocessing as m; m.Pool()\n" + STARTERS_MAIN}, "processes"),
        ({"main.py": 'open("log", "a")\n' + STARTERS_MAIN}, "writes files"),
        ({"main.py": "LIVE = __name__ == '__main__'\n" + STARTERS_MAIN}, "main program"),
        ({"main.py": "import sqlite3; sqlite3.connect('a')\n" + STARTERS_MAIN}, "writes files"),
        ({"main.py": "import not_here\n" + STARTERS_MAIN}, "it needs not_here"),
        ({"server.py": STARTERS_SERVER.replace("(state)", "(flip(state))")}, "server.py does"),
        ({"server.py": STARTERS_SERVER.replace('"/move"', '"/end"')}, "server.py does"),
    ],
)
def test_any_other_python_bot_runs_as_its_server(tmp_path, changes, why):
    entry, notes = only(tmp_path, STARTER | changes)
    assert entry.server.run == "python3 main.py" and why in notes[1]


def test_a_class_may_mix_languages_layouts_and_the_teachers_own_files(tmp_path):
    files = {
        "ann/index.js": JS,
        "ben/repo-main/go.mod": "module ben",
        "ben/repo-main/main.go": GO,
        "cy.py": server_py(),
        "di.js": JS,
        "ed/main.py": main_py(),
        "flo/old/index.js": JS,
        "flo/main.py": main_py(),
        "gus/snake.rb": "post '/move'",
        "hal/bot.toml": "rn = 'x'",
        "Dockerfile": 'CMD ["python", "mark.py"]',
        "mark.py": "print('move')",
    }
    entries, _ = found_in(write(tmp_path, files))
    runs = {name: entry.server.run for name, entry in entries.items() if entry.server}
    assert runs == {
        "ann": "node index.js",
        "ben": "bin/ben",
        "cy": "python3 cy.py",
        "di": "node di.js",
    }
    assert entries["ben"].server.folder == "repo-main"
    assert not (entries["ed"].fault or entries["flo"].fault)
    assert 'run = "' in entries["gus"].fault.fix
    assert "'rn', and takes run" in entries["hal"].fault.message
    assert found_in(tmp_path / "di.js")[0]["di"].server.run == "node di.js"


def test_a_folder_that_nothing_fits_is_told_what_to_write(tmp_path):
    with pytest.raises(InputError, match=r'bot\.toml .* run = "'):
        found_in(write(tmp_path, {"snake.rb": "post '/move'"}))


def test_only_a_game_with_servers_looks_for_them(tmp_path):
    files = {"submission.py": bot(), "Procfile": "web: node index.js", "index.js": JS}
    (entry,) = found_in(write(tmp_path, files), "sneks")[0].values()
    assert (entry.file.name, entry.server) == ("submission.py", None)


def test_libraries_are_installed_for_the_python_that_they_were_written_for(tmp_path):
    poetry = '[tool.poetry.dependencies]\npython = "^3.8"\nFlask = "^2"'
    lock = '[[package]]\nname = "flask"\nversion = "2.0.1"'
    entry, _ = only(tmp_path, {"main.py": FLASK, "pyproject.toml": poetry, "poetry.lock": lock})
    assert entry.server.install.startswith("uv pip install Flask==2.0.1")
    assert entry.server.python == "3.8"


def test_the_fingerprint_covers_a_command_in_a_hidden_file(tmp_path):
    prints = set()
    for flag in ("-a", "-b"):
        write(tmp_path, {".replit": f'run = "node a.js {flag}"', "a.js": JS})
        with closing(Finder(GAMES["battlesnake"])) as finder:
            prints.add(finder.find(tmp_path)[0].fingerprint())
    assert len(prints) == 2


WORDS = st.sampled_from(
    [
        *(
            "web:",
            "run",
            "=",
            "[",
            "]",
            "{",
            "}",
            '"',
            ":",
            "1",
            "null",
            "\n",
            "\0",
            "CMD ",
            "a.js",
        ),
        *('{"scripts": ', '{"start": ', '{"main": ', "[package]\n", "name = ", "bin = ", "module "),
    ]
)


@settings(max_examples=60)
@given(st.sampled_from([BOT_TOML, *RUN_COMMANDS]), st.lists(WORDS, max_size=8).map("".join))
def test_a_damaged_file_stops_nobody(tmp_path_factory, name, text):
    folder = write(tmp_path_factory.mktemp("it"), {name: text, "a.js": JS})
    (entry,) = found_in(folder)[0].values()
    assert entry.server or (name == BOT_TOML and entry.fault)
