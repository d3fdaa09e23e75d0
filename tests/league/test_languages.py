"""A Battlesnake league whose bots are servers, in the languages that its organiser turns on."""

import json
import pickle
import re
import shlex
from contextlib import closing
from glob import glob
from pathlib import Path

import pytest
from battlesnakes import main_py
from editing import CODE, Computer, press, write
from leagues import League, wait_for, words, zipped
from playwright.sync_api import expect
from servers import need_language, server_py
from support import command, wait_until

from snakery.errors import InputError
from snakery.league import confined, home, playing, server_checks
from snakery.league.bot_files import BotFiles, from_upload
from snakery.league.database import Database
from snakery.league.rules import Rules
from snakery.league.similarity import fingerprint, similar_pairs
from snakery.players.handins import Finder
from snakery.players.handins.languages import JAVA, JAVASCRIPT, PYTHON
from snakery.players.servers import bubblewrap, building
from snakery.players.starters import server_lesson, starter_source
from snakery.rules.registry import find_game

GAME = find_game("battlesnake")
SETTINGS = {"max_ticks": 3, "timeout": 20_000}
JS, JAVA_CODE = server_lesson(GAME, JAVASCRIPT), server_lesson(GAME, JAVA)
OFFICIAL = main_py() + (
    "if __name__ == '__main__':\n"
    "    from server import run_server\n"
    "    run_server({'info': info, 'start': start, 'move': move, 'end': end})\n"
)
SERVER = (
    "from flask import Flask, request\n"
    "def run_server(handlers):\n"
    "    app = Flask('mine')\n"
    "    @app.post('/move')\n"
    "    def on_move():\n"
    "        return handlers['move'](request.get_json())\n"
    "    app.run()\n"
)
WEIGHTS = OFFICIAL.replace("    from server", "    WEIGHTS = [1]\n    from server")
MANIFESTS = {
    "bot.toml": 'run = "sh evil"\ninstall = "true"',
    "Procfile": "web: node other.js",
    "other.js": JS,
    "package.json": json.dumps({"scripts": {"build": "evil"}, "dependencies": {"a": "1"}}),
    "requirements.txt": "flask",
    "pom.xml": "",
}


def rules_with(*languages, **limits):
    return Rules("battlesnake", SETTINGS, limits, None, languages)


def bot_of(files):
    return BotFiles(next(iter(files)), {name: text.encode() for name, text in files.items()})


def js(line):
    return JS.replace('  console.log("My head is at", x, y);', line)


@pytest.mark.parametrize(
    ("files", "languages", "outcome"),
    [
        ({"main.py": starter_source(GAME)}, ["python"], "worker"),
        ({"main.py": OFFICIAL}, [], "worker"),
        ({"main.py": OFFICIAL, "server.py": SERVER}, [], "worker"),
        ({"main.py": "import no_such_library\n" + OFFICIAL, "server.py": SERVER}, [], "worker"),
        ({"main.py": "def (\n" + OFFICIAL, "server.py": SERVER}, [], "worker"),
        ({"main.py": "import tempfile\nopen(tempfile.mktemp(), 'w')\n" + OFFICIAL}, [], "worker"),
        ({"main.py": main_py() + "if __name__ == '__main__':\n    move({})"}, [], "worker"),
        ({"main.py": WEIGHTS}, ["python"], "server.py is missing"),
        ({"main.py": WEIGHTS, "server.py": SERVER}, ["java"], "`__main__` block does more"),
        ({"main.py": WEIGHTS, "server.py": SERVER}, ["python"], "python3 main.py"),
        ({"main.py": "from flask import request\n" + OFFICIAL}, [], "main.py imports flask"),
        ({"my/main.js": JS}, ["javascript"], "node main.js"),
        ({"main.js": JS}, ["java"], "does not take JavaScript"),
        ({"Main.java": JAVA_CODE}, ["java"], "java -cp classes Main"),
        ({"Main.java": "class Main {}"}, ["java"], "no `main` method"),
        ({"bot.toml": ""}, ["java"], "does not take its language"),
    ],
)
def test_only_the_file_that_plays_says_how_it_runs_in_a_league_and_in_its_final(
    tmp_path, files, languages, outcome
):
    bot = bot_of(files | MANIFESTS)
    bot.write_to(tmp_path / "a")
    listed = {"name": "a", "students": [], "folder": "a", "main": bot.main}
    (path := tmp_path / "final.entries").write_text(
        json.dumps({"version": 1, "entries": [listed], "servers": languages})
    )
    with closing(confined.PrivateCopies()) as copies, closing(Finder(GAME)) as finder:
        entry = copies.player(rules_with(*languages), "a", bot, 1).entry
        (in_final,) = finder.find(path)
        assert (in_final.server, in_final.fault) == (entry.server, entry.fault)
    server = entry.server
    assert outcome in (entry.fault.message if entry.fault else server.run if server else "worker")
    if server:
        assert not server.install and re.fullmatch("(javac -proc:none .*)?", server.build)


def test_an_upload_plays_its_file_in_a_language_that_is_taken():
    def main_of(files, *languages):
        return from_upload("a.zip", zipped(files), GAME, [PYTHON, *languages]).main

    assert main_of(MANIFESTS | {"main.py": OFFICIAL}) == "main.py"
    assert main_of(MANIFESTS | {"src/Main.java": JAVA_CODE}, JAVA) == "src/Main.java"
    assert main_of({"main.js": "require('./server')", "server.js": JS}, JAVASCRIPT) == "main.js"
    assert from_upload("a/Bot.java", b"", GAME, [PYTHON, JAVA]).main == "Bot.java"
    with pytest.raises(InputError, match=r"put the \.py or \.java file"):
        main_of(MANIFESTS, JAVA)
    with pytest.raises(InputError, match=r"Upload a \.py file"):
        from_upload("main.js", b"", GAME, [PYTHON])


def test_languages_are_among_the_rules_and_need_confinement(tmp_path, monkeypatch):
    database = Database(tmp_path)
    home.keep_rules(database, rules_with("Java", "javascript"), False)
    home.keep_rules(database, rules_with("javascript", "java"), False)
    with pytest.raises(InputError, match="changed: --language"):
        home.keep_rules(database, rules_with(), False)
    with pytest.raises(InputError, match="leave out --limit unconfined"):
        rules_with(unconfined=True)
    with pytest.raises(InputError, match="leave out --language"):
        Rules("sneks", {}, {}, None, ["python"])
    monkeypatch.setattr(server_checks, "why_no_confinement", lambda: "Install it")
    with pytest.raises(InputError, match=r"this machine cannot confine\. Install it"):
        home.check_out_of_reach(database, rules_with("java"))
    with pytest.raises(InputError, match=r"the worker .* cannot confine"):
        pickle.loads(pickle.dumps(rules_with("java")))
    home.check_out_of_reach(database, rules_with())


def test_it_refuses_a_missing_language_and_a_folder_that_servers_could_read(tmp_path, monkeypatch):
    need_language("javascript")
    monkeypatch.setitem(server_checks.LANGUAGES, "java", JAVA._replace(check="no-such-javac"))
    with pytest.raises(InputError, match=r"not found.*install a JDK"):
        home.check_out_of_reach(Database(tmp_path), rules_with("java"))
    monkeypatch.setattr(bubblewrap, "SYSTEM", [*bubblewrap.SYSTEM, str(tmp_path)])
    with pytest.raises(InputError, match=r"Bots could read .* JavaScript"):
        home.check_out_of_reach(Database(tmp_path), rules_with("javascript"))


@pytest.mark.parametrize(
    "files",
    [
        {
            "main.js": js(
                "  for (const at = process.cpuUsage(); process.cpuUsage(at).user < 2e5; );"
            )
        },
        {"main.py": server_py("time.sleep(0.3)", top="import time")},
    ],
)
def test_a_practice_game_counts_a_servers_work_and_sleep(files):
    need_language("javascript")
    rules = rules_with("javascript", "python")
    seated = playing.with_partners_if_needed(rules, [playing.Contestant("slow", bot_of(files))])
    played = playing.play(rules, playing.GameSetup(seated, 1, patience=0.1))
    assert confined.CUT_OFF in [fault.message for fault in played.outcomes[0].faults]


def test_a_copy_that_is_dropped_takes_its_build_along(monkeypatch):
    monkeypatch.setattr(confined, "MAX_COPIES", 1)
    with closing(confined.PrivateCopies()) as copies:
        rules, bot = rules_with("javascript"), bot_of({"main.js": JS})
        (scratch := building.scratch_of(copies.player(rules, "a", bot, 1).entry)).mkdir()
        copies.player(rules, "b", bot, 1)
        assert not scratch.exists()


@pytest.mark.parametrize("language", [JAVASCRIPT, JAVA], ids=lambda one: one.name)
def test_copies_are_alike_but_starters_are_not(language):
    lesson, whole = server_lesson(GAME, language), starter_source(GAME, language)
    codes = lesson, lesson, whole, whole.replace("fewestSteps", "least") + "// mine"
    bots = [fingerprint(bot_of({language.main: code})) for code in codes]
    starters = fingerprint(bot_of({"main.py": OFFICIAL}), bot_of({language.main: lesson}))
    assert [pair[:2] for pair in similar_pairs(bots, starters)] == [(2, 3)]


def test_a_class_writes_javascript_from_the_editor_to_the_final(tmp_path, browser, monkeypatch):
    need_language("javascript")
    (temp := tmp_path / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temp))

    def server_folders():
        return glob(f"{temp}/*/*-server")  # noqa: PTH207

    options = "--language=javascript", *(f"--set={key}={value}" for key, value in SETTINGS.items())
    with League(tmp_path / "league", *options, game="battlesnake") as league:
        ada, bo = league.student("Ada"), league.student("Bo", OFFICIAL)
        with closing(Computer(browser, ada)) as computer:
            tab = computer.open()
            tab.once("dialog", lambda box: box.accept())
            tab.get_by_label("Language").select_option("JavaScript")
            expect(tab.locator("#files")).to_have_text("main.js plays")
            tab.wait_for_function("() => ace.edit('editor').session.$modeId.endsWith('javascript')")
            assert tab.evaluate(CODE) == starter_source(GAME, JAVASCRIPT)
            write(tab, js("  gameState.bord.food;"))
            press(tab, "Try")
            expect(tab.locator("#message")).to_contain_text("Line 7:", timeout=120_000)

        def printed(student, line):
            sent = {"main": "main.js", "files": [{"name": "main.js", "text": js(line)}]}
            page = student.post("/bot/try", data={"bot": json.dumps(sent)})
            return words(page).partition("What it printed")[2]

        assert "my secret" in printed(bo, 'console.log("my secret");')
        copies = (Path(one.removesuffix("-server"), "main.js") for one in server_folders())
        rival = next(str(one) for one in copies if "my secret" in one.read_text())
        paths = json.dumps([str(league.folder / "league.sqlite"), rival, "main.js"])
        spy = f"""
            console.log({paths}.map(require("fs").existsSync).join());
            return new Promise((answer) => require("net")
              .connect({league.listener.port}, "127.0.0.1", () => answer(console.log("reached")))
              .on("error", (error) => answer(console.log(error.code) ?? {{ move: "up" }})));"""
        assert "false,false,true\nECONNREFUSED" in printed(ada, spy)

        folder = tmp_path / "ada"
        bot_of({"main.js": js("  if (gameState.turn === 1) null.x;")}).write_to(folder)
        monkeypatch.setenv("SNAKERY_LINK", ada.link)
        assert "entered. The file that plays is main.js" in command("submit", folder).stdout
        wait_for(ada, f"/players/{ada.id}", r"main\.js:7")

        organiser = league.organiser()
        organiser.post("/finals", data={"games": 2})
        wait_for(organiser, "/organiser/finals", "/finals/1/report")
        ((again,),) = league.query("SELECT detail FROM finals")
    stored = json.loads((league.folder / "finals/1/results/results.json").read_text())
    repeated = json.loads(command(*shlex.split(again)[1:], "--json").stdout)
    for results in (stored, repeated):
        faults = {one["name"]: one["faults"] for one in results["players"]}
        assert [(one["file"], one["line"]) for one in faults["Ada"]] == [("main.js", 7)]
        assert not faults["Bo"]
    wait_until(lambda: not server_folders())
