"""`snakery serve`, as a real process on loopback."""

import http.client
import json
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import pytest
from battlesnakes import main_py, request
from support import ROOT, SNAKERY, by_name, command, write

import snakery
from snakery.parallel import usable_cores
from snakery.serve.sessions import GAMES_A_CORE, MAX_GAMES

CORNERED = request([(0, 0), (0, 1), (0, 2)], [(5, 5)])
"""Only "right" is safe."""


@contextmanager
def serving(player):
    line = [*SNAKERY, "serve", str(player), "--port", "0"]
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            server.url = server.stdout.readline().strip()
            yield server
        finally:
            server.send_signal(signal.SIGINT)
            server.printed, server.said = server.communicate(timeout=60)
    assert "Traceback" not in server.said


def call(server, path, body=None, **options):
    with closing(http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=60)) as connection:
        sent = json.dumps(body) if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", path, sent, **options)
        reply = connection.getresponse()
        return json.load(reply) if reply.status == 200 else reply.status


@pytest.fixture(scope="module")
def floodfill():
    with serving("floodfill") as server:
        yield server


def test_an_agent_plays_several_games_at_once_on_loopback(floodfill):
    assert (
        floodfill.url.startswith("http://127.0.0.1:") and call(floodfill, "/")["apiversion"] == "1"
    )
    players = {"a": floodfill.url, "b": floodfill.url, "random": "random"}
    options = {"games": 4, "jobs": 2, "ruleset": "royale", "timeout": 20_000, "seed": 0}
    bots = by_name(snakery.run("battlesnake", players, **options))
    assert bots["a"].moves > 100 and not (bots["a"].faults or bots["b"].faults)


def test_a_contest_against_a_served_agent_is_resumed(floodfill, tmp_path):
    options = {"max_ticks": 3, "timeout": 9000, "seed": 0, "out": tmp_path}
    for games in (1, 2):
        results = snakery.run("battlesnake", [floodfill.url, "random"], games=games, **options)
    assert results.games == 2
    with serving("greedy") as other:
        assert call(other, "/")["version"] != call(floodfill, "/")["version"]


def test_any_turn_is_answered_without_a_start(floodfill):
    assert call(floodfill, "/move", CORNERED | {"turn": 77}) == {"move": "right"}
    wrapped = request([(0, 0), (0, 1), (1, 1), (1, 0), (1, 6), (0, 6), (0, 5)], [(5, 5)])
    assert call(floodfill, "/move", wrapped | {"game": {"ruleset": {"name": "wrapped"}}}) == {
        "move": "left"
    }
    assert call(floodfill, "/end", CORNERED) == {}


@pytest.mark.parametrize("path", ["/start", "/move"])
def test_a_bad_request_gets_a_4xx(floodfill, path):
    call(floodfill, "/start", CORNERED)
    for bad in [
        b"",
        b"\xff{",
        b"[" * 500_000,
        CORNERED | {"you": None},
        CORNERED | {"you": {"id": "nobody", "body": [{"x": 0, "y": 0}]}},
        CORNERED | {"turn": 2**70},
        request([(0, 0), (0, 1)], [(500, 5)]),
        request([(0, 0), (0, 1)], [(0, 1)]),
        request([(0, 0), (3, 3)], [(5, 5)]),
        request([(0, 0)], [(5, 5)], food=[(-1, 0)]),
        request([(0, 0)], size=(10**6, 7)),
        request(*[[(n % 7, n // 7)] for n in range(17)]),
    ]:
        assert call(floodfill, path, bad) == 400
    assert call(floodfill, path, b"", headers={"Content-Length": "9999999999"}) == 413
    assert call(floodfill, "/move", CORNERED) == {"move": "right"}


def test_a_bot_is_given_the_request_and_a_safe_move_covers_for_it(tmp_path):
    lines = [
        "if turn == 1: 1 / 0",
        "if turn == 2: time.sleep(3)",
        "print('thinking')",
        "return {'move': 'up', 'shout': game_state['extra']}",
    ]
    write(tmp_path, {"main.py": main_py(*lines, top="import time")})

    def answer(turn):
        game = {"id": str(turn), "timeout": 400 if turn == 2 else 9000}
        return call(server, "/move", CORNERED | {"turn": turn, "game": game, "extra": "hello"})

    with serving(tmp_path) as server, ThreadPoolExecutor() as threads:
        assert call(server, "/")["color"] == "#ff0080"
        answers = list(threads.map(answer, range(3)))
    assert answers == [{"move": "up", "shout": "hello"}, {"move": "right"}, {"move": "right"}]
    assert "main.py:7" in server.said and "was late in turn 2" in server.said
    assert "thinking" in server.printed


def test_a_bots_prints_are_shown_move_by_move_and_once_each(tmp_path):
    write(
        tmp_path, {"main.py": main_py("print('turn', turn, 'x' * 5000)", "return {'move': 'up'}")}
    )
    with serving(tmp_path) as server:
        for turn in range(0, 300, 3):
            call(server, "/move", CORNERED | {"turn": turn, "game": {"timeout": 9000}})
            assert server.stdout.readline() == f"turn {turn} {'x' * 5000}\n"
    assert not server.printed


def test_many_games_share_out_the_time_to_think(tmp_path):
    source = """import snakery
class Timed(snakery.Agent):
    def allow(self, seconds):
        self.seconds = seconds
    def move(self, game, seat=0):
        print(self.seconds)
        return "right"
"""
    write(tmp_path, {"timed.py": source})
    with serving(f"{tmp_path}/timed.py:Timed") as server:
        for game in range(MAX_GAMES):
            call(server, "/move", CORNERED | {"game": {"id": str(game), "timeout": 9000}})
    allowed = [float(line) for line in server.said.splitlines()[-MAX_GAMES:]]
    assert max(allowed) > 4 and allowed[-1] < 9 * GAMES_A_CORE * usable_cores() / 16


def test_a_player_that_cannot_play_is_refused_before_listening(tmp_path):
    write(tmp_path, {"main.py": main_py("if")})
    for player, words in [("perfect", "plays only classic"), (tmp_path, "main.py:7")]:
        done = command("serve", player, "--port", 0)
        assert (done.returncode, done.stdout) == (2, "") and words in done.stderr


def test_a_brain_is_served():
    with serving(ROOT / "tests" / "stored" / "general-v1.brain") as server:
        assert call(server, "/move", CORNERED) == {"move": "right"}
