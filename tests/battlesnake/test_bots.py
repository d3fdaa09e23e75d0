"""Python bots in the official starter's style, played from their folders."""

import json
import os
import subprocess
import sys

import pytest
from battlesnakes import circling, main_py, request
from support import by_name, command, plain, write

import snakery
from snakery.worker.confine import missing_guards

ALONE = {"position": request([(3, 3)] * 3), "map": "empty"}


def alone(tmp_path, source, ticks=8, **options):
    write(tmp_path, {"bot/main.py": source})
    settings = ALONE | {"max_ticks": ticks, "out": tmp_path / "out"} | options
    results = snakery.run("battlesnake", [tmp_path / "bot"], games=1, seed=0, **settings)
    replay = snakery.Replay.load(next(tmp_path.glob("out/replays/*")))
    return results.players[0], [game.bodies[0][:1] for game in replay.games()], results.output


@pytest.mark.parametrize("debug", [False, True])
@pytest.mark.parametrize(
    ("line", "kind", "number"),
    [
        ("1 / 0", "exception", 7),
        ("raise SystemExit", "exit", 7),
        ("return None", "bad move", 5),
        ("return {'move': 'DOWN'}", "bad move", 5),
        ("return 'down'", "bad move", 5),
    ],
)
def test_a_bad_move_repeats_the_last_and_is_reported(tmp_path, line, kind, number, debug):
    bot, heads, _ = alone(tmp_path, main_py(f"if turn == 2: {line}"), ticks=3, debug=debug)
    assert heads == [[(3, 3)], [(3, 4)], [(4, 4)], [(5, 4)]]
    assert (bot.moves, bot.missed_moves, bot.ends) == (3, 1, {"limit": 1})
    assert [(one.kind, one.line, one.tick) for one in bot.faults] == [(kind, number, 3)]


@pytest.mark.parametrize(
    ("line", "kind", "number"),
    [
        ("any(time.process_time() > 0.3 for _ in iter(int, 1))", "late", None),
        pytest.param("time.sleep(0.5)", "late", None, marks=pytest.mark.linux),
        ("any(False for _ in iter(int, 1))", "timeout", 7),
        ("os._exit(3)", "crash", None),
    ],
)
def test_a_late_hung_or_crashed_bot_misses_that_move_alone(tmp_path, line, kind, number):
    source = main_py(
        f"if turn == 1: {line}", "if turn: return {'move': 'left'}", top="import os, time"
    )
    bot, heads, _ = alone(tmp_path, source, ticks=3, timeout=60, limits={"bank": 0.5})
    assert heads[1:] == [[(3, 4)], [(3, 5)], [(2, 5)]] and bot.missed_moves == 1
    assert [(one.kind, one.line, one.tick) for one in bot.faults] == [(kind, number, 2)]


def test_a_bot_that_always_crashes_misses_every_move(tmp_path):
    bot, _, output = alone(tmp_path, main_py("print('x'); os._exit(1)", top="import os"))
    assert (bot.missed_moves, bot.ends, output) == (4, {"wall-collision": 1}, {"bot": "x\n" * 3})


def test_the_calls_come_in_order_and_a_snake_that_is_out_is_told_of_the_end(tmp_path):
    logger = (
        "def info(): print('info')\n"
        "def start(s): print('start', s['board']['snakes'][1]['customizations']['color'])\n"
        "def move(s): print('move', s['turn']); return {'move': 'left'}\n"
        "def end(s): print(s['turn'], len(s['board']['snakes']), *s['you']['head'].values())\n"
    )
    write(tmp_path, {"a/main.py": logger, "b/main.py": main_py(), "c/main.py": main_py()})
    start = request([(1, 0)] * 3, [(2, 3)] * 3, [(5, 3)] * 3)
    results = snakery.run("battlesnake", [tmp_path], games=1, position=start, max_ticks=5)
    told = ["info", "start #ff0080", "move 0", "move 1", "5 2 -1 0"]
    assert results.output["a"].splitlines() == told


SERVER = (
    "from flask import request\ndef run_server(handlers):\n return handlers['move'](request.json)"
)
STYLES = {
    "server_on_top": {
        "main.py": main_py(top="from server import run_server")
        + "if __name__ == '__main__':\n    run_server({'move': move})\n",
        "server.py": SERVER,
    },
    "logic_apart": {"main.py": "from logic import info, start, move, end", "logic.py": main_py()},
    "with_drafts": {
        "main.py": main_py(),
        "main_old.py": main_py("1 / 0"),
        "aaa.py": main_py("1 / 0"),
    },
    "only_move": {"src/snake.py": main_py().replace("def ", "def _", 3)},
    "asynchronous": {"main.py": main_py().replace("def move", "async def move")},
    "windows": {"Main.py": "\ufeff" + main_py().replace("\n", "\r\n")},
    "notebook": {
        "bot.ipynb": json.dumps(
            {"cells": [{"cell_type": "code", "source": code} for code in (main_py(), "move({})")]}
        )
    },
}


def test_a_class_of_every_style_plays_without_flask(tmp_path):
    for name, files in STYLES.items():
        write(tmp_path / name, files)
    write(
        tmp_path,
        {"broken/main.py": main_py("if"), "no_argument/main.py": "def info(): 0\ndef move(): 0"},
    )
    players = by_name(snakery.run("battlesnake", [tmp_path], games=1, max_ticks=8, map="empty"))
    assert [players.pop(name).faults[0].line for name in ("broken", "no_argument")] == [7, 2]
    assert {name: (one.moves, one.faults) for name, one in players.items()} == dict.fromkeys(
        STYLES, (8, [])
    )
    for name in ("logic_apart", "with_drafts"):
        assert list(by_name(snakery.run("battlesnake", [tmp_path / name], games=1))) == [name]


def test_a_bot_is_confined(tmp_path):
    if missing_guards():
        pytest.skip("this system lacks a guard")
    secret = write(tmp_path, {"secret.txt": "x"}) / "secret.txt"
    bot, *_ = alone(tmp_path, main_py(f"open({str(secret)!r}).read()"))
    assert bot.faults[0].kind == "forbidden"


@pytest.mark.parametrize("library", ["json", "numpy"])
def test_nothing_that_a_bot_does_lasts_into_its_next_game(tmp_path, library):
    top = f"import helper, logging, os, random, {library} as library; calls = []"
    lines = [
        "calls.append(0); helper.calls.append(0); logging.root.addHandler(logging.NullHandler())",
        "os.environ['N'] = os.environ.get('N', '') + 'x'",
        "library.count = getattr(library, 'count', 0) + 1",
        "counts = len(calls + helper.calls), len(logging.root.handlers), library.count",
        "print(*counts, os.environ['N'], os.listdir(os.environ['HOME']), random.random())",
        "open(os.environ['HOME'] + '/x', 'w')",
    ]
    write(tmp_path / "ada", {"main.py": main_py(*lines, top=top), "helper.py": "calls = []"})
    options = {"games": 4, "seed": 3, "max_ticks": 1}
    one, two = (snakery.run("battlesnake", [tmp_path], jobs=jobs, **options) for jobs in (1, 2))
    assert [line[:11] for line in one.output["ada"].splitlines()[::2]] == ["2 1 1 x [] "] * 4
    assert one.output == two.output and one.repeatable


def test_a_bot_takes_no_seat_only_if_it_misses_move_after_move(tmp_path):
    write(tmp_path, {"typo/main.py": main_py("mvoe"), "shaky/main.py": main_py("1 / turn")})
    players = by_name(snakery.run("battlesnake", [tmp_path, "greedy"], games=1, max_ticks=3))
    assert [(players[one].games, players[one].faults[0].line) for one in ("typo", "shaky")] == [
        (0, 7),
        (1, 7),
    ]


def test_a_class_from_python_plays():
    class Circler(snakery.WebBot):
        def move(self, game_state):
            return {"move": circling(game_state["turn"])}

    (bot,) = snakery.run("battlesnake", [Circler], games=1, **ALONE).players
    assert (bot.ends, bot.mean["score"], bot.missed_moves) == ({"out-of-health": 1}, 100, 0)


def test_the_starter_repeats_from_the_seed_and_plays_the_same_as_a_server(tmp_path):
    assert command("new", tmp_path / "mine", "--game", "battlesnake").returncode == 0
    field = [tmp_path / "mine", *["greedy"] * 7]
    one, two = (snakery.run("battlesnake", field, games=3, seed=1, jobs=jobs) for jobs in (1, 2))
    assert plain(one) == plain(two) and one.seats == 4 and one.repeatable

    line, environment = (
        [sys.executable, "-u", tmp_path / "mine/main.py"],
        os.environ | {"PORT": "0"},
    )
    with subprocess.Popen(line, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[-1]
            (served,) = snakery.run(
                "battlesnake", [url], games=1, max_ticks=20, timeout=9000
            ).players
        finally:
            server.kill()
    assert served.moves > 5 and not served.faults


def test_a_project_whose_logic_is_several_imports_away_is_one_bot(tmp_path):
    files = {
        "bot/main.py": "from api import info, start, move, end",
        "bot/asgi.py": "from api import info, start, move, end",
        "bot/wsgi.py": "from api import info, start, move, end",
        "bot/api.py": "from wrapper import info, start, move, end",
        "bot/wrapper.py": "from logic import info, start, move, end",
        "bot/logic.py": main_py(),
    }
    write(tmp_path, files)
    results = snakery.run("battlesnake", [tmp_path / "bot"], games=1, max_ticks=3, **ALONE)
    assert [(one.name, one.moves, one.faults) for one in results.players] == [("bot", 3, [])]
