"""`snakery serve`, as a real process on loopback."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import psutil
import pytest
from battlesnakes import call, main_py, request, serving
from support import ROOT, by_name, command, write

import snakery
from snakery.parallel import usable_cores
from snakery.serve.sessions import GAMES_A_CORE, MAX_GAMES

CORNERED = request([(0, 0), (0, 1), (0, 2)], [(5, 5)])
"""Only "right" is safe."""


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


def test_a_silent_game_is_dropped_and_its_process_ends(tmp_path):
    bot = main_py("return {'move': 'up', 'shout': str(os.getpid())}", top="import os")
    write(tmp_path, {"main.py": bot})
    with serving(tmp_path, "sessions.IDLE_SECONDS = -8") as server:
        games = [{"id": str(game), "timeout": 9000} for game in range(3)]
        pids = [call(server, "/move", CORNERED | {"game": game})["shout"] for game in games]
        assert len(set(pids)) == 3
        _, running = psutil.wait_procs([psutil.Process(int(pid)) for pid in pids], 30)
        assert not running


def test_a_full_server_turns_new_games_away_and_plays_on():
    def ask(path, game, timeout=60_000):
        return call(server, path, CORNERED | {"game": {"id": game, "timeout": timeout}})

    changes = "sessions.MAX_GAMES = 2", "sessions.IDLE_SECONDS_IF_FULL = 0"
    with serving("floodfill", *changes) as server:
        assert [ask("/start", game) for game in "abc"] == [{}, {}, 503]
        assert [ask("/move", game) for game in "cab"] == [503, *[{"move": "right"}] * 2]
        assert ask("/end", "a") == ask("/start", "overdue", timeout=1) == {}
        time.sleep(0.05)
        assert [ask("/start", game) for game in "ca"] == [{}, 503]


def test_slow_clients_time_out_while_others_are_answered():
    head = b"POST /move HTTP/1.1\r\nHost: snake\r\nContent-Length: 9999\r\n\r\n"
    answered = b"GET / HTTP/1.1\r\nHost: snake\r\n\r\n"
    openings = [head[:-2] + b"X: ", head, head.replace(b"move", b"none"), answered + b"GET /"]
    with serving("floodfill", "server.REQUEST_SECONDS = 1") as server, ExitStack() as stack:
        address = urlsplit(server.url).hostname, urlsplit(server.url).port
        silent, *slow = (stack.enter_context(socket.create_connection(address)) for _ in range(41))
        for client, opening in zip(slow, openings * 10, strict=True):
            client.sendall(opening)
        give_up = time.monotonic() + 30
        while slow and time.monotonic() < give_up:
            assert call(server, "/move", CORNERED) == {"move": "right"}
            slow = [client for client in slow if takes_a_byte(client)]
            time.sleep(0.1)
        silent.settimeout(30)
        assert not slow and silent.recv(99).startswith(b"HTTP/1.1 408")


def takes_a_byte(client):
    with suppress(ConnectionError):
        return client.send(b"x")


def test_a_player_that_cannot_play_is_refused_before_listening(tmp_path):
    write(tmp_path, {"main.py": main_py("if")})
    for player, words in [("perfect", "plays only classic"), (tmp_path, "main.py:7")]:
        done = command("serve", player, "--port", 0)
        assert (done.returncode, done.stdout) == (2, "") and words in done.stderr


def test_a_brain_is_served():
    with serving(ROOT / "tests" / "stored" / "general-v1.brain") as server:
        assert call(server, "/move", CORNERED) == {"move": "right"}
